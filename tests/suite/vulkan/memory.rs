//! Buffers that the host can read, and images that mirror them.

use super::Device;
use ash::vk;

/// The format of textures and of rendered images.
pub const COLORS: vk::Format = vk::Format::R32G32B32A32_SFLOAT;
pub const LAYOUT: vk::ImageLayout = vk::ImageLayout::GENERAL;

pub struct Buffer {
    pub handle: vk::Buffer,
    memory: vk::DeviceMemory,
    words: *mut [u32],
}

/// A square image, which takes its texels from a buffer and gives them back.
pub struct Image {
    handle: vk::Image,
    memory: vk::DeviceMemory,
    pub view: vk::ImageView,
    texels: vk::Buffer,
    side: u32,
}

pub fn square(side: u32) -> vk::Extent2D {
    vk::Extent2D::default().width(side).height(side)
}

fn whole_image() -> vk::ImageSubresourceRange {
    vk::ImageSubresourceRange::default()
        .aspect_mask(vk::ImageAspectFlags::COLOR)
        .level_count(1)
        .layer_count(1)
}

impl Image {
    fn all_texels(&self) -> [vk::BufferImageCopy; 1] {
        let layers = vk::ImageSubresourceLayers::default()
            .aspect_mask(vk::ImageAspectFlags::COLOR)
            .layer_count(1);
        [vk::BufferImageCopy::default()
            .image_subresource(layers)
            .image_extent(square(self.side).into())]
    }
}

impl Device {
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
        let mut addressable =
            vk::MemoryAllocateFlagsInfo::default().flags(vk::MemoryAllocateFlags::DEVICE_ADDRESS);
        let info = vk::MemoryAllocateInfo::default()
            .allocation_size(needs.size)
            .memory_type_index(index)
            .push_next(&mut addressable);
        unsafe { self.device.allocate_memory(&info, None).unwrap() }
    }

    pub(super) unsafe fn buffer(&self, contents: &[u32]) -> Buffer {
        let usage = vk::BufferUsageFlags::STORAGE_BUFFER
            | vk::BufferUsageFlags::UNIFORM_BUFFER
            | vk::BufferUsageFlags::SHADER_DEVICE_ADDRESS
            | vk::BufferUsageFlags::TRANSFER_SRC
            | vk::BufferUsageFlags::TRANSFER_DST;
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

    pub(super) unsafe fn address(&self, buffer: &Buffer) -> u64 {
        let info = vk::BufferDeviceAddressInfo::default().buffer(buffer.handle);
        unsafe { self.device.get_buffer_device_address(&info) }
    }

    pub(super) unsafe fn read_and_destroy(&self, buffer: Buffer) -> Vec<u32> {
        unsafe {
            let contents = (*buffer.words).to_vec();
            self.device.destroy_buffer(buffer.handle, None);
            self.device.free_memory(buffer.memory, None);
            contents
        }
    }

    /// A texel of a storage image is one `uint`, and any other is four floats.
    pub(super) unsafe fn image(&self, texels: &Buffer, usage: vk::ImageUsageFlags) -> Image {
        let (format, words_per_texel) = match usage {
            vk::ImageUsageFlags::STORAGE => (vk::Format::R32_UINT, 1),
            _ => (COLORS, 4),
        };
        let side = (texels.words.len() / words_per_texel).isqrt() as u32;
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(format)
            .extent(square(side).into())
            .mip_levels(1)
            .array_layers(1)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(usage | vk::ImageUsageFlags::TRANSFER_SRC | vk::ImageUsageFlags::TRANSFER_DST);
        unsafe {
            let handle = self.device.create_image(&info, None).unwrap();
            let needs = self.device.get_image_memory_requirements(handle);
            let memory = self.allocate(needs, Default::default());
            self.device.bind_image_memory(handle, memory, 0).unwrap();
            let info = vk::ImageViewCreateInfo::default()
                .image(handle)
                .view_type(vk::ImageViewType::TYPE_2D)
                .format(format)
                .subresource_range(whole_image());
            Image {
                handle,
                memory,
                view: self.device.create_image_view(&info, None).unwrap(),
                texels: texels.handle,
                side,
            }
        }
    }

    pub(super) unsafe fn upload(&self, commands: vk::CommandBuffer, image: &Image) {
        let first_use = vk::ImageMemoryBarrier::default()
            .image(image.handle)
            .new_layout(LAYOUT)
            .dst_access_mask(vk::AccessFlags::MEMORY_WRITE)
            .subresource_range(whole_image());
        let (from, to) = (image.texels, image.handle);
        unsafe {
            self.barrier(commands, &[first_use]);
            self.device
                .cmd_copy_buffer_to_image(commands, from, to, LAYOUT, &image.all_texels());
            self.barrier(commands, &[]);
        }
    }

    pub(super) unsafe fn download(&self, commands: vk::CommandBuffer, image: &Image) {
        let (from, to) = (image.handle, image.texels);
        unsafe {
            self.barrier(commands, &[]);
            self.device
                .cmd_copy_image_to_buffer(commands, from, LAYOUT, to, &image.all_texels());
        }
    }

    pub(super) unsafe fn destroy_image(&self, image: &Image) {
        unsafe {
            self.device.destroy_image_view(image.view, None);
            self.device.destroy_image(image.handle, None);
            self.device.free_memory(image.memory, None);
        }
    }
}
