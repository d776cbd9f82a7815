//! Runs shaders on a Vulkan device: lavapipe, or the one whose name contains `$SPV_DEVICE`.
//!
//! Each run makes its objects, waits for the device, and destroys them.

use ash::vk;
use std::sync::{LazyLock, Mutex, MutexGuard};

/// The side of the image that `draw` renders.
pub const IMAGE_SIZE: u32 = 32;
const FORMAT: vk::Format = vk::Format::R32G32B32A32_SFLOAT;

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

/// How often a shader that only writes buffers runs.
#[derive(Clone, Copy, PartialEq)]
pub enum Work {
    Workgroups(u32),
    Vertices(u32),
}

struct Buffer {
    handle: vk::Buffer,
    memory: vk::DeviceMemory,
    words: *mut [u32],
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
            let features = instance.get_physical_device_features(physical);
            let mut newer = vk::PhysicalDeviceVulkan13Features::default().dynamic_rendering(true);
            let info = vk::DeviceCreateInfo::default()
                .queue_create_infos(&queues)
                .enabled_features(&features)
                .push_next(&mut newer);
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

    unsafe fn allocate(
        &self,
        needs: vk::MemoryRequirements,
        flags: vk::MemoryPropertyFlags,
    ) -> vk::DeviceMemory {
        let fits = |&index: &u32| {
            needs.memory_type_bits >> index & 1 != 0
                && self.memory.memory_types[index as usize]
                    .property_flags
                    .contains(flags)
        };
        let index = (0..self.memory.memory_type_count).find(fits).unwrap();
        let info = vk::MemoryAllocateInfo::default()
            .allocation_size(needs.size)
            .memory_type_index(index);
        unsafe { self.device.allocate_memory(&info, None).unwrap() }
    }

    unsafe fn buffer(&self, contents: &[u32]) -> Buffer {
        let usage = vk::BufferUsageFlags::STORAGE_BUFFER | vk::BufferUsageFlags::TRANSFER_DST;
        let visible =
            vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
        unsafe {
            let info = vk::BufferCreateInfo::default()
                .size(size_of_val(contents) as u64)
                .usage(usage);
            let handle = self.device.create_buffer(&info, None).unwrap();
            let memory = self.allocate(self.device.get_buffer_memory_requirements(handle), visible);
            self.device.bind_buffer_memory(handle, memory, 0).unwrap();
            let start = self
                .device
                .map_memory(memory, 0, vk::WHOLE_SIZE, Default::default())
                .unwrap();
            let words = std::ptr::slice_from_raw_parts_mut(start.cast(), contents.len());
            (*words).copy_from_slice(contents);
            Buffer {
                handle,
                memory,
                words,
            }
        }
    }

    unsafe fn read_and_destroy(&self, buffer: Buffer) -> Vec<u32> {
        unsafe {
            let contents = (*buffer.words).to_vec();
            self.device.destroy_buffer(buffer.handle, None);
            self.device.free_memory(buffer.memory, None);
            contents
        }
    }

    unsafe fn shader(&self, words: &[u32]) -> vk::ShaderModule {
        unsafe {
            self.device
                .create_shader_module(&vk::ShaderModuleCreateInfo::default().code(words), None)
                .unwrap()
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

    /// Binding `n` of set 0 is `buffers[bindings[n]]`, and the specialization
    /// constant with id `n` is `constants[n]`.
    pub fn dispatch(
        &self,
        module: &[u32],
        work: Work,
        buffers: &mut [Vec<u32>],
        bindings: &[usize],
        constants: &[u32],
    ) {
        let (device, storage) = (&self.device, vk::DescriptorType::STORAGE_BUFFER);
        let (stage, point) = match work {
            Work::Workgroups(_) => (
                vk::ShaderStageFlags::COMPUTE,
                vk::PipelineBindPoint::COMPUTE,
            ),
            Work::Vertices(_) => (
                vk::ShaderStageFlags::VERTEX,
                vk::PipelineBindPoint::GRAPHICS,
            ),
        };
        let slot = |index| {
            vk::DescriptorSetLayoutBinding::default()
                .binding(index)
                .descriptor_type(storage)
                .descriptor_count(1)
                .stage_flags(stage)
        };
        let slots: Vec<_> = (0..bindings.len() as u32).map(slot).collect();
        let entries: Vec<_> = (0..constants.len() as u32)
            .map(|id| vk::SpecializationMapEntry {
                constant_id: id,
                offset: id * 4,
                size: 4,
            })
            .collect();
        let data = crate::tools::bytes(constants);
        let specialization = vk::SpecializationInfo::default()
            .map_entries(&entries)
            .data(&data);
        unsafe {
            let set_layouts = [device
                .create_descriptor_set_layout(
                    &vk::DescriptorSetLayoutCreateInfo::default().bindings(&slots),
                    None,
                )
                .unwrap()];
            let layout = device
                .create_pipeline_layout(
                    &vk::PipelineLayoutCreateInfo::default().set_layouts(&set_layouts),
                    None,
                )
                .unwrap();
            let pipeline = match work {
                Work::Workgroups(_) => self.compute_pipeline(module, layout, &specialization),
                Work::Vertices(_) => {
                    self.graphics_pipeline(&[(stage, module)], layout, &specialization)
                }
            };

            let sizes = [vk::DescriptorPoolSize {
                ty: storage,
                descriptor_count: slots.len() as u32,
            }];
            let pool = device
                .create_descriptor_pool(
                    &vk::DescriptorPoolCreateInfo::default()
                        .max_sets(1)
                        .pool_sizes(&sizes),
                    None,
                )
                .unwrap();
            let sets = device
                .allocate_descriptor_sets(
                    &vk::DescriptorSetAllocateInfo::default()
                        .descriptor_pool(pool)
                        .set_layouts(&set_layouts),
                )
                .unwrap();
            let memory: Vec<Buffer> = buffers
                .iter()
                .map(|contents| self.buffer(contents))
                .collect();
            for (&buffer, binding) in bindings.iter().zip(0..) {
                let info = [vk::DescriptorBufferInfo::default()
                    .buffer(memory[buffer].handle)
                    .range(vk::WHOLE_SIZE)];
                let write = vk::WriteDescriptorSet::default()
                    .dst_set(sets[0])
                    .dst_binding(binding)
                    .descriptor_type(storage)
                    .buffer_info(&info);
                device.update_descriptor_sets(&[write], &[]);
            }
            self.submit(|commands| {
                device.cmd_bind_pipeline(commands, point, pipeline);
                device.cmd_bind_descriptor_sets(commands, point, layout, 0, &sets, &[]);
                match work {
                    Work::Workgroups(count) => device.cmd_dispatch(commands, count, 1, 1),
                    Work::Vertices(count) => {
                        let area = vk::Extent2D {
                            width: 1,
                            height: 1,
                        };
                        let info = vk::RenderingInfo::default()
                            .render_area(area.into())
                            .layer_count(1);
                        device.cmd_begin_rendering(commands, &info);
                        device.cmd_draw(commands, count, 1, 0, 0);
                        device.cmd_end_rendering(commands);
                    }
                }
            });
            buffers
                .iter_mut()
                .zip(memory)
                .for_each(|(contents, buffer)| *contents = self.read_and_destroy(buffer));

            device.destroy_descriptor_pool(pool, None);
            device.destroy_pipeline(pipeline, None);
            device.destroy_pipeline_layout(layout, None);
            device.destroy_descriptor_set_layout(set_layouts[0], None);
        }
    }

    unsafe fn compute_pipeline(
        &self,
        module: &[u32],
        layout: vk::PipelineLayout,
        specialization: &vk::SpecializationInfo,
    ) -> vk::Pipeline {
        unsafe {
            let stage = vk::PipelineShaderStageCreateInfo::default()
                .stage(vk::ShaderStageFlags::COMPUTE)
                .module(self.shader(module))
                .name(c"main")
                .specialization_info(specialization);
            let info = vk::ComputePipelineCreateInfo::default()
                .stage(stage)
                .layout(layout);
            let pipelines =
                self.device
                    .create_compute_pipelines(vk::PipelineCache::null(), &[info], None);
            self.device.destroy_shader_module(stage.module, None);
            pipelines.unwrap()[0]
        }
    }

    /// Without a fragment stage, it takes points and discards them.
    unsafe fn graphics_pipeline(
        &self,
        stages: &[(vk::ShaderStageFlags, &[u32])],
        layout: vk::PipelineLayout,
        specialization: &vk::SpecializationInfo,
    ) -> vk::Pipeline {
        let has = |wanted| stages.iter().any(|&(stage, _)| stage == wanted);
        let discards = !has(vk::ShaderStageFlags::FRAGMENT);
        let topology = if has(vk::ShaderStageFlags::TESSELLATION_CONTROL) {
            vk::PrimitiveTopology::PATCH_LIST
        } else if discards {
            vk::PrimitiveTopology::POINT_LIST
        } else {
            vk::PrimitiveTopology::TRIANGLE_LIST
        };
        let size = IMAGE_SIZE as f32;
        let viewports = [vk::Viewport {
            x: 0.0,
            y: 0.0,
            width: size,
            height: size,
            min_depth: 0.0,
            max_depth: 1.0,
        }];
        let scissors = [vk::Extent2D {
            width: IMAGE_SIZE,
            height: IMAGE_SIZE,
        }
        .into()];
        let attachments = [vk::PipelineColorBlendAttachmentState::default()
            .color_write_mask(vk::ColorComponentFlags::RGBA)];
        let vertices = vk::PipelineVertexInputStateCreateInfo::default();
        let assembly = vk::PipelineInputAssemblyStateCreateInfo::default().topology(topology);
        let tessellation =
            vk::PipelineTessellationStateCreateInfo::default().patch_control_points(3);
        let viewport = vk::PipelineViewportStateCreateInfo::default()
            .viewports(&viewports)
            .scissors(&scissors);
        let rasterization = vk::PipelineRasterizationStateCreateInfo::default()
            .line_width(1.0)
            .rasterizer_discard_enable(discards);
        let samples = vk::PipelineMultisampleStateCreateInfo::default()
            .rasterization_samples(vk::SampleCountFlags::TYPE_1);
        let blending = vk::PipelineColorBlendStateCreateInfo::default().attachments(&attachments);
        let mut rendering = vk::PipelineRenderingCreateInfo::default()
            .color_attachment_formats(if discards { &[] } else { &[FORMAT] });
        unsafe {
            let stage = |&(stage, words)| {
                vk::PipelineShaderStageCreateInfo::default()
                    .stage(stage)
                    .module(self.shader(words))
                    .name(c"main")
                    .specialization_info(specialization)
            };
            let stages: Vec<_> = stages.iter().map(stage).collect();
            let info = vk::GraphicsPipelineCreateInfo::default()
                .stages(&stages)
                .vertex_input_state(&vertices)
                .input_assembly_state(&assembly)
                .tessellation_state(&tessellation)
                .viewport_state(&viewport)
                .rasterization_state(&rasterization)
                .multisample_state(&samples)
                .color_blend_state(&blending)
                .layout(layout)
                .push_next(&mut rendering);
            let pipeline = self
                .device
                .create_graphics_pipelines(vk::PipelineCache::null(), &[info], None)
                .unwrap()[0];
            stages
                .iter()
                .for_each(|stage| self.device.destroy_shader_module(stage.module, None));
            pipeline
        }
    }

    /// Draws two triangles without vertex buffers, and returns the RGBA image.
    pub fn draw(&self, stages: &[(vk::ShaderStageFlags, &[u32])]) -> Vec<f32> {
        let (device, general) = (&self.device, vk::ImageLayout::GENERAL);
        let extent = vk::Extent2D {
            width: IMAGE_SIZE,
            height: IMAGE_SIZE,
        };
        let color = vk::ImageAspectFlags::COLOR;
        let whole = vk::ImageSubresourceRange::default()
            .aspect_mask(color)
            .level_count(1)
            .layer_count(1);
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(FORMAT)
            .extent(extent.into())
            .mip_levels(1)
            .array_layers(1)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(vk::ImageUsageFlags::COLOR_ATTACHMENT | vk::ImageUsageFlags::TRANSFER_SRC);
        unsafe {
            let image = device.create_image(&info, None).unwrap();
            let memory = self.allocate(
                device.get_image_memory_requirements(image),
                Default::default(),
            );
            device.bind_image_memory(image, memory, 0).unwrap();
            let info = vk::ImageViewCreateInfo::default()
                .image(image)
                .view_type(vk::ImageViewType::TYPE_2D)
                .format(FORMAT)
                .subresource_range(whole);
            let view = device.create_image_view(&info, None).unwrap();
            let layout = device
                .create_pipeline_layout(&Default::default(), None)
                .unwrap();
            let pipeline = self.graphics_pipeline(stages, layout, &Default::default());
            let pixels = self.buffer(&vec![0; (IMAGE_SIZE * IMAGE_SIZE * 4) as usize]);
            self.submit(|commands| {
                self.barrier(
                    commands,
                    &[vk::ImageMemoryBarrier::default()
                        .image(image)
                        .new_layout(general)
                        .subresource_range(whole)],
                );
                let targets = [vk::RenderingAttachmentInfo::default()
                    .image_view(view)
                    .image_layout(general)
                    .load_op(vk::AttachmentLoadOp::CLEAR)];
                device.cmd_begin_rendering(
                    commands,
                    &vk::RenderingInfo::default()
                        .render_area(extent.into())
                        .layer_count(1)
                        .color_attachments(&targets),
                );
                device.cmd_bind_pipeline(commands, vk::PipelineBindPoint::GRAPHICS, pipeline);
                device.cmd_draw(commands, 6, 1, 0, 0);
                device.cmd_end_rendering(commands);
                self.barrier(commands, &[]);
                let layers = vk::ImageSubresourceLayers::default()
                    .aspect_mask(color)
                    .layer_count(1);
                let copy = vk::BufferImageCopy::default()
                    .image_subresource(layers)
                    .image_extent(extent.into());
                device.cmd_copy_image_to_buffer(commands, image, general, pixels.handle, &[copy]);
            });
            device.destroy_pipeline(pipeline, None);
            device.destroy_pipeline_layout(layout, None);
            device.destroy_image_view(view, None);
            device.destroy_image(image, None);
            device.free_memory(memory, None);
            self.read_and_destroy(pixels)
                .into_iter()
                .map(f32::from_bits)
                .collect()
        }
    }
}
