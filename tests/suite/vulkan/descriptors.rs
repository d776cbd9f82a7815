//! The one descriptor set of a run.

use super::Device;
use super::memory::{Buffer, Image, LAYOUT};
use ash::vk::{self, DescriptorType};

/// A descriptor or an array of them, each given by the index of the buffer with its contents.
/// Samplers have no contents: all take the nearest texel, and repeat.
#[derive(Clone, Copy)]
pub struct Binding<'a>(pub DescriptorType, pub &'a [usize]);

pub struct Descriptors {
    pub layout: vk::DescriptorSetLayout,
    pub set: vk::DescriptorSet,
    pub images: Vec<Image>,
    pool: vk::DescriptorPool,
    sampler: vk::Sampler,
}

impl Device {
    pub(super) unsafe fn descriptors(
        &self,
        bindings: &[Binding],
        buffers: &[Buffer],
        stage: vk::ShaderStageFlags,
    ) -> Descriptors {
        let (mut slots, mut sizes) = (Vec::new(), Vec::new());
        for (&Binding(ty, elements), number) in bindings.iter().zip(0..) {
            let descriptor_count = elements.len() as u32;
            slots.push(
                vk::DescriptorSetLayoutBinding::default()
                    .binding(number)
                    .descriptor_type(ty)
                    .descriptor_count(descriptor_count)
                    .stage_flags(stage),
            );
            sizes.push(vk::DescriptorPoolSize {
                ty,
                descriptor_count,
            });
        }
        let device = &self.device;
        unsafe {
            let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&slots);
            let layouts = [device.create_descriptor_set_layout(&info, None).unwrap()];
            let info = vk::DescriptorPoolCreateInfo::default()
                .max_sets(1)
                .pool_sizes(&sizes);
            let pool = device.create_descriptor_pool(&info, None).unwrap();
            let info = vk::DescriptorSetAllocateInfo::default()
                .descriptor_pool(pool)
                .set_layouts(&layouts);
            let mut descriptors = Descriptors {
                layout: layouts[0],
                set: device.allocate_descriptor_sets(&info).unwrap()[0],
                images: Vec::new(),
                pool,
                sampler: device.create_sampler(&Default::default(), None).unwrap(),
            };
            for (&Binding(ty, elements), number) in bindings.iter().zip(0..) {
                for (&buffer, element) in elements.iter().zip(0..) {
                    let write = vk::WriteDescriptorSet::default()
                        .dst_set(descriptors.set)
                        .dst_binding(number)
                        .dst_array_element(element)
                        .descriptor_type(ty);
                    self.write(write, &buffers[buffer], &mut descriptors);
                }
            }
            descriptors
        }
    }

    unsafe fn write(
        &self,
        write: vk::WriteDescriptorSet,
        contents: &Buffer,
        descriptors: &mut Descriptors,
    ) {
        let image_usage = match write.descriptor_type {
            DescriptorType::STORAGE_IMAGE => Some(vk::ImageUsageFlags::STORAGE),
            DescriptorType::SAMPLED_IMAGE | DescriptorType::COMBINED_IMAGE_SAMPLER => {
                Some(vk::ImageUsageFlags::SAMPLED)
            }
            _ => None,
        };
        let image = image_usage.map(|usage| unsafe { self.image(contents, usage) });
        let as_image = [vk::DescriptorImageInfo {
            sampler: descriptors.sampler,
            image_view: image.as_ref().map(|image| image.view).unwrap_or_default(),
            image_layout: LAYOUT,
        }];
        let as_buffer = [vk::DescriptorBufferInfo::default()
            .buffer(contents.handle)
            .range(vk::WHOLE_SIZE)];
        // The descriptor's type says which of the two counts.
        let write = write.image_info(&as_image).buffer_info(&as_buffer);
        unsafe { self.device.update_descriptor_sets(&[write], &[]) };
        descriptors.images.extend(image);
    }

    pub(super) unsafe fn destroy_descriptors(&self, descriptors: Descriptors) {
        let device = &self.device;
        unsafe {
            device.destroy_descriptor_pool(descriptors.pool, None);
            device.destroy_descriptor_set_layout(descriptors.layout, None);
            device.destroy_sampler(descriptors.sampler, None);
            for image in &descriptors.images {
                self.destroy_image(image);
            }
        }
    }
}
