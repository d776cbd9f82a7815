//! Runs shaders on a Vulkan device: lavapipe, or the one whose name contains `$SPV_DEVICE`.
//!
//! Each run makes its objects, waits for the device, and destroys them.

mod descriptors;
mod memory;
mod pipelines;
mod run;

pub use descriptors::Binding;
pub use run::{Inputs, Work};

use ash::vk;
use std::sync::{LazyLock, Mutex, MutexGuard};

pub struct Device {
    _entry: ash::Entry,
    device: ash::Device,
    memory: vk::PhysicalDeviceMemoryProperties,
    queue: vk::Queue,
    commands: vk::CommandPool,
}

pub fn device() -> MutexGuard<'static, Device> {
    static DEVICE: LazyLock<Mutex<Device>> =
        LazyLock::new(|| Mutex::new(unsafe { Device::open() }));
    DEVICE
        .lock()
        .unwrap_or_else(|poisoned| poisoned.into_inner())
}

impl Device {
    unsafe fn open() -> Self {
        let wanted = std::env::var("SPV_DEVICE").unwrap_or("llvmpipe".into());
        unsafe {
            let entry = match std::env::var_os("SPV_VULKAN_LOADER") {
                Some(path) => ash::Entry::load_from(path),
                None => ash::Entry::load(),
            };
            let entry = entry.expect("a Vulkan loader is installed; tools/test provides one");
            let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
            let instance = entry.create_instance(
                &vk::InstanceCreateInfo::default().application_info(&application),
                None,
            );
            let instance = instance.expect("a Vulkan driver is installed; tools/test provides one");
            let name = |&device: &vk::PhysicalDevice| {
                instance
                    .get_physical_device_properties(device)
                    .device_name_as_c_str()
                    .unwrap()
                    .to_string_lossy()
                    .into_owned()
            };
            let devices = instance.enumerate_physical_devices().unwrap();
            let names: Vec<_> = devices.iter().map(name).collect();
            let found = names.iter().position(|name| name.contains(&wanted));
            let physical =
                devices[found.unwrap_or_else(|| panic!("no {wanted:?} among {names:?}"))];
            let families = instance.get_physical_device_queue_family_properties(physical);
            let family = families.iter().position(|family| {
                family
                    .queue_flags
                    .contains(vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE)
            });
            let family = family.unwrap() as u32;
            let queues = [vk::DeviceQueueCreateInfo::default()
                .queue_family_index(family)
                .queue_priorities(&[1.0])];
            // All that the device has is enabled.
            let mut of_1_1 = vk::PhysicalDeviceVulkan11Features::default();
            let mut of_1_2 = vk::PhysicalDeviceVulkan12Features::default();
            let mut of_1_3 = vk::PhysicalDeviceVulkan13Features::default();
            let mut features = vk::PhysicalDeviceFeatures2::default()
                .push_next(&mut of_1_1)
                .push_next(&mut of_1_2)
                .push_next(&mut of_1_3);
            instance.get_physical_device_features2(physical, &mut features);
            let mut info = vk::DeviceCreateInfo::default().queue_create_infos(&queues);
            info.p_next = (&raw const features).cast();
            let device = instance.create_device(physical, &info, None).unwrap();
            Self {
                memory: instance.get_physical_device_memory_properties(physical),
                queue: device.get_device_queue(family, 0),
                commands: device
                    .create_command_pool(
                        &vk::CommandPoolCreateInfo::default().queue_family_index(family),
                        None,
                    )
                    .unwrap(),
                device,
                _entry: entry,
            }
        }
    }

    /// Makes all that has been written so far visible to all that follows, the host included.
    unsafe fn barrier(&self, commands: vk::CommandBuffer, images: &[vk::ImageMemoryBarrier]) {
        let memory = vk::MemoryBarrier::default()
            .src_access_mask(vk::AccessFlags::MEMORY_WRITE)
            .dst_access_mask(
                vk::AccessFlags::MEMORY_READ
                    | vk::AccessFlags::MEMORY_WRITE
                    | vk::AccessFlags::HOST_READ,
            );
        let all = vk::PipelineStageFlags::ALL_COMMANDS;
        unsafe {
            self.device.cmd_pipeline_barrier(
                commands,
                all,
                all | vk::PipelineStageFlags::HOST,
                Default::default(),
                &[memory],
                &[],
                images,
            )
        }
    }

    unsafe fn submit(&self, record: impl FnOnce(vk::CommandBuffer)) {
        unsafe {
            let info = vk::CommandBufferAllocateInfo::default()
                .command_pool(self.commands)
                .command_buffer_count(1);
            let commands = self.device.allocate_command_buffers(&info).unwrap();
            self.device
                .begin_command_buffer(commands[0], &Default::default())
                .unwrap();
            record(commands[0]);
            self.barrier(commands[0], &[]);
            self.device.end_command_buffer(commands[0]).unwrap();
            self.device
                .queue_submit(
                    self.queue,
                    &[vk::SubmitInfo::default().command_buffers(&commands)],
                    vk::Fence::null(),
                )
                .unwrap();
            self.device.queue_wait_idle(self.queue).unwrap();
            self.device.free_command_buffers(self.commands, &commands);
        }
    }
}
