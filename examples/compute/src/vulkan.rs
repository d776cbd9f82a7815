//! The least Vulkan that runs a compute shader once. The end of the process frees what it makes.

use ash::vk;
use std::error::Error;

/// Runs one workgroup for each number, with the numbers at binding 0.
pub fn run(code: &[u32], numbers: &mut [u32]) -> Result<(), Box<dyn Error>> {
    let (storage, compute) = (
        vk::DescriptorType::STORAGE_BUFFER,
        vk::PipelineBindPoint::COMPUTE,
    );
    // SAFETY: each handle is used with the device that made it, and the mapping holds the buffer.
    unsafe {
        let entry = std::env::var_os("SPV_VULKAN_LOADER")
            .map_or_else(|| ash::Entry::load(), |path| ash::Entry::load_from(path))?;
        let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_1);
        let instance = entry.create_instance(
            &vk::InstanceCreateInfo::default().application_info(&application),
            None,
        )?;
        let physical = *instance
            .enumerate_physical_devices()?
            .first()
            .ok_or("there is no Vulkan device")?;
        let families = instance.get_physical_device_queue_family_properties(physical);
        let family = families
            .iter()
            .position(|family| family.queue_flags.contains(vk::QueueFlags::COMPUTE));
        let family = family.ok_or("the device cannot compute")? as u32;
        let queues = [vk::DeviceQueueCreateInfo::default()
            .queue_family_index(family)
            .queue_priorities(&[1.0])];
        let device = instance.create_device(
            physical,
            &vk::DeviceCreateInfo::default().queue_create_infos(&queues),
            None,
        )?;

        let info = vk::BufferCreateInfo::default()
            .size(size_of_val(numbers) as u64)
            .usage(vk::BufferUsageFlags::STORAGE_BUFFER);
        let buffer = device.create_buffer(&info, None)?;
        let needs = device.get_buffer_memory_requirements(buffer);
        let visible =
            vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
        let types = instance
            .get_physical_device_memory_properties(physical)
            .memory_types;
        let fits = |&index: &u32| {
            needs.memory_type_bits >> index & 1 != 0
                && types[index as usize].property_flags.contains(visible)
        };
        let info = vk::MemoryAllocateInfo::default()
            .allocation_size(needs.size)
            .memory_type_index((0..32).find(fits).ok_or("no memory is visible")?);
        let memory = device.allocate_memory(&info, None)?;
        device.bind_buffer_memory(buffer, memory, 0)?;
        let mapped: *mut u32 = device
            .map_memory(memory, 0, vk::WHOLE_SIZE, Default::default())?
            .cast();
        mapped.copy_from(numbers.as_ptr(), numbers.len());

        let bindings = [vk::DescriptorSetLayoutBinding::default()
            .descriptor_type(storage)
            .descriptor_count(1)
            .stage_flags(vk::ShaderStageFlags::COMPUTE)];
        let set_layouts = [device.create_descriptor_set_layout(
            &vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings),
            None,
        )?];
        let layout = device.create_pipeline_layout(
            &vk::PipelineLayoutCreateInfo::default().set_layouts(&set_layouts),
            None,
        )?;
        let module =
            device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(code), None)?;
        let stage = vk::PipelineShaderStageCreateInfo::default()
            .stage(vk::ShaderStageFlags::COMPUTE)
            .module(module)
            .name(c"main");
        let info = vk::ComputePipelineCreateInfo::default()
            .stage(stage)
            .layout(layout);
        let pipeline = device
            .create_compute_pipelines(vk::PipelineCache::null(), &[info], None)
            .map_err(|(_, error)| error)?[0];

        let sizes = [vk::DescriptorPoolSize::default()
            .ty(storage)
            .descriptor_count(1)];
        let pool = device.create_descriptor_pool(
            &vk::DescriptorPoolCreateInfo::default()
                .max_sets(1)
                .pool_sizes(&sizes),
            None,
        )?;
        let sets = device.allocate_descriptor_sets(
            &vk::DescriptorSetAllocateInfo::default()
                .descriptor_pool(pool)
                .set_layouts(&set_layouts),
        )?;
        let whole = [vk::DescriptorBufferInfo::default()
            .buffer(buffer)
            .range(vk::WHOLE_SIZE)];
        device.update_descriptor_sets(
            &[vk::WriteDescriptorSet::default()
                .dst_set(sets[0])
                .descriptor_type(storage)
                .buffer_info(&whole)],
            &[],
        );

        let pool = device.create_command_pool(
            &vk::CommandPoolCreateInfo::default().queue_family_index(family),
            None,
        )?;
        let commands = device.allocate_command_buffers(
            &vk::CommandBufferAllocateInfo::default()
                .command_pool(pool)
                .command_buffer_count(1),
        )?;
        device.begin_command_buffer(commands[0], &Default::default())?;
        device.cmd_bind_pipeline(commands[0], compute, pipeline);
        device.cmd_bind_descriptor_sets(commands[0], compute, layout, 0, &sets, &[]);
        device.cmd_dispatch(commands[0], numbers.len() as u32, 1, 1);
        let to_host = vk::MemoryBarrier::default()
            .src_access_mask(vk::AccessFlags::SHADER_WRITE)
            .dst_access_mask(vk::AccessFlags::HOST_READ);
        device.cmd_pipeline_barrier(
            commands[0],
            vk::PipelineStageFlags::COMPUTE_SHADER,
            vk::PipelineStageFlags::HOST,
            Default::default(),
            &[to_host],
            &[],
            &[],
        );
        device.end_command_buffer(commands[0])?;
        let queue = device.get_device_queue(family, 0);
        device.queue_submit(
            queue,
            &[vk::SubmitInfo::default().command_buffers(&commands)],
            vk::Fence::null(),
        )?;
        device.queue_wait_idle(queue)?;
        mapped.copy_to(numbers.as_mut_ptr(), numbers.len());
        // The driver's threads outlive this function, so its code must stay loaded.
        std::mem::forget(entry);
    }
    Ok(())
}
