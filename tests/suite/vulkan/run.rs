//! Dispatches and draws.

use super::memory::{Image, LAYOUT, square};
use super::{Binding, Device};
use crate::tools::{VULKAN, bytes, compile, words};
use ash::vk::{self, PipelineBindPoint, ShaderStageFlags};
use std::sync::LazyLock;

/// The side of the image that `draw` renders.
const IMAGE_SIDE: u32 = 32;
/// What every device offers.
const PUSH_CONSTANT_BYTES: u32 = 128;

/// A vertex shader whose one triangle covers the image.
static COVER: LazyLock<Vec<u32>> = LazyLock::new(|| {
    let source = "#version 450
        void main() { gl_Position = vec4(ivec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 5 - 1, 0, 1); }";
    words(&compile(source, "vert", VULKAN, &[]))
});

/// How often a single shader runs.
#[derive(Clone, Copy, PartialEq)]
pub enum Work {
    Workgroups(u32),
    Vertices(u32),
    Pixels { side: u32 },
}

/// How a shader reaches its buffers, which are given by index, and what else it reads.
#[derive(Default)]
pub struct Inputs<'a> {
    /// Those of set 0, in order.
    pub bindings: &'a [Binding<'a>],
    /// The values of the specialization constants, by id.
    pub constants: &'a [u32],
    /// The buffers whose addresses open the push constants.
    pub addresses: &'a [usize],
    /// The push constants after those.
    pub push_constants: &'a [u32],
}

impl Device {
    /// Binding `n` of set 0 is the storage buffer `buffers[bindings[n]]`, and the specialization
    /// constant with id `n` is `constants[n]`.
    pub fn dispatch(
        &self,
        module: &[u32],
        work: Work,
        buffers: &mut [Vec<u32>],
        bindings: &[usize],
        constants: &[u32],
    ) {
        let storage = |buffer| Binding(vk::DescriptorType::STORAGE_BUFFER, buffer);
        let inputs = Inputs {
            bindings: &bindings.chunks(1).map(storage).collect::<Vec<_>>(),
            constants,
            ..Inputs::default()
        };
        self.run(module, work, buffers, &inputs);
    }

    /// Updates the buffers, and returns the bits of the RGBA pixels if the work has any.
    pub fn run(
        &self,
        module: &[u32],
        work: Work,
        buffers: &mut [Vec<u32>],
        inputs: &Inputs,
    ) -> Vec<u32> {
        let (stage, point) = match work {
            Work::Workgroups(_) => (ShaderStageFlags::COMPUTE, PipelineBindPoint::COMPUTE),
            Work::Vertices(_) => (ShaderStageFlags::VERTEX, PipelineBindPoint::GRAPHICS),
            Work::Pixels { .. } => (ShaderStageFlags::FRAGMENT, PipelineBindPoint::GRAPHICS),
        };
        let device = &self.device;
        unsafe {
            let memory: Vec<_> = buffers.iter().map(|words| self.buffer(words)).collect();
            let descriptors = self.descriptors(inputs.bindings, &memory, stage);
            let address = |&buffer: &usize| self.address(&memory[buffer]).to_le_bytes();
            let mut pushed: Vec<_> = inputs.addresses.iter().flat_map(address).collect();
            pushed.extend(bytes(inputs.push_constants));
            pushed.resize(PUSH_CONSTANT_BYTES as usize, 0);

            let set_layouts = [descriptors.layout];
            let ranges = [vk::PushConstantRange::default()
                .stage_flags(stage)
                .size(PUSH_CONSTANT_BYTES)];
            let info = vk::PipelineLayoutCreateInfo::default()
                .set_layouts(&set_layouts)
                .push_constant_ranges(&ranges);
            let layout = device.create_pipeline_layout(&info, None).unwrap();
            let pipeline = self.pipeline(module, work, layout, inputs.constants);

            let pixels = self.perform(work, &descriptors.images, |commands| {
                device.cmd_bind_pipeline(commands, point, pipeline);
                device.cmd_bind_descriptor_sets(
                    commands,
                    point,
                    layout,
                    0,
                    &[descriptors.set],
                    &[],
                );
                device.cmd_push_constants(commands, layout, stage, 0, &pushed);
                match work {
                    Work::Workgroups(count) => device.cmd_dispatch(commands, count, 1, 1),
                    Work::Vertices(count) => device.cmd_draw(commands, count, 1, 0, 0),
                    Work::Pixels { .. } => device.cmd_draw(commands, 3, 1, 0, 0),
                }
            });
            device.destroy_pipeline(pipeline, None);
            device.destroy_pipeline_layout(layout, None);
            self.destroy_descriptors(descriptors);
            for (contents, buffer) in buffers.iter_mut().zip(memory) {
                *contents = self.read_and_destroy(buffer);
            }
            pixels
        }
    }

    /// Draws two triangles without vertex buffers, and returns the RGBA image.
    pub fn draw(&self, stages: &[(ShaderStageFlags, &[u32])]) -> Vec<f32> {
        let device = &self.device;
        unsafe {
            let layout = device
                .create_pipeline_layout(&Default::default(), None)
                .unwrap();
            let pipeline = self.graphics_pipeline(stages, IMAGE_SIDE, layout, &Default::default());
            let pixels = self.perform(Work::Pixels { side: IMAGE_SIDE }, &[], |commands| {
                device.cmd_bind_pipeline(commands, PipelineBindPoint::GRAPHICS, pipeline);
                device.cmd_draw(commands, 6, 1, 0, 0);
            });
            device.destroy_pipeline(pipeline, None);
            device.destroy_pipeline_layout(layout, None);
            pixels.into_iter().map(f32::from_bits).collect()
        }
    }

    unsafe fn pipeline(
        &self,
        module: &[u32],
        work: Work,
        layout: vk::PipelineLayout,
        constants: &[u32],
    ) -> vk::Pipeline {
        let entry = |id| vk::SpecializationMapEntry {
            constant_id: id,
            offset: id * 4,
            size: 4,
        };
        let entries: Vec<_> = (0..constants.len() as u32).map(entry).collect();
        let data = bytes(constants);
        let values = vk::SpecializationInfo::default()
            .map_entries(&entries)
            .data(&data);
        let (vertex, fragment) = (ShaderStageFlags::VERTEX, ShaderStageFlags::FRAGMENT);
        unsafe {
            match work {
                Work::Workgroups(_) => self.compute_pipeline(module, layout, &values),
                Work::Vertices(_) => {
                    self.graphics_pipeline(&[(vertex, module)], 1, layout, &values)
                }
                Work::Pixels { side } => {
                    let stages = [(vertex, &COVER[..]), (fragment, module)];
                    self.graphics_pipeline(&stages, side, layout, &values)
                }
            }
        }
    }

    /// Submits what `record` records, inside a render pass if the work needs one. Returns the pixels.
    unsafe fn perform(
        &self,
        work: Work,
        images: &[Image],
        record: impl FnOnce(vk::CommandBuffer),
    ) -> Vec<u32> {
        let side = match work {
            Work::Pixels { side } => Some(side),
            _ => None,
        };
        unsafe {
            let pixels = side.map(|side| self.buffer(&vec![0; (side * side * 4) as usize]));
            let target = pixels
                .as_ref()
                .map(|pixels| self.image(pixels, vk::ImageUsageFlags::COLOR_ATTACHMENT));
            let attachment = target.as_ref().map(|target| {
                vk::RenderingAttachmentInfo::default()
                    .image_view(target.view)
                    .image_layout(LAYOUT)
            });
            let rendering = vk::RenderingInfo::default()
                .render_area(square(side.unwrap_or(1)).into())
                .layer_count(1)
                .color_attachments(attachment.as_slice());
            let images = || images.iter().chain(&target);
            self.submit(|commands| {
                images().for_each(|image| self.upload(commands, image));
                if let Work::Workgroups(_) = work {
                    record(commands);
                } else {
                    self.device.cmd_begin_rendering(commands, &rendering);
                    record(commands);
                    self.device.cmd_end_rendering(commands);
                }
                images().for_each(|image| self.download(commands, image));
            });
            target.iter().for_each(|target| self.destroy_image(target));
            pixels.map_or(Vec::new(), |pixels| self.read_and_destroy(pixels))
        }
    }
}
