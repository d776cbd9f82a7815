//! Compiles modules to pipelines.

use super::Device;
use super::memory::{COLORS, square};
use ash::vk;

impl Device {
    unsafe fn shader(&self, words: &[u32]) -> vk::ShaderModule {
        unsafe {
            self.device
                .create_shader_module(&vk::ShaderModuleCreateInfo::default().code(words), None)
                .unwrap()
        }
    }

    pub(super) unsafe fn compute_pipeline(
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
    pub(super) unsafe fn graphics_pipeline(
        &self,
        stages: &[(vk::ShaderStageFlags, &[u32])],
        side: u32,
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
        let size = side as f32;
        let viewports = [vk::Viewport {
            x: 0.0,
            y: 0.0,
            width: size,
            height: size,
            min_depth: 0.0,
            max_depth: 1.0,
        }];
        let scissors = [square(side).into()];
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
            .color_attachment_formats(if discards { &[] } else { &[COLORS] });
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
}
