// After inlining and beside a uniform twin, the sampled image still has the decoration.
// env: vulkan1.2
// view: decorated
// keep: 1 OpAccessChain.*NonUniform
// keep: 1 OpLoad.*NonUniform
// keep: 2 OpImageSampleImplicitLod
#version 450
#extension GL_EXT_nonuniform_qualifier : require
layout(binding = 0) uniform sampler2D maps[];
layout(location = 0) flat in int index;
layout(location = 0) out vec4 color;
vec4 varied(int i) { return texture(maps[nonuniformEXT(i)], vec2(0.5)); }
void main() { color = texture(maps[index], vec2(0.5)) + varied(index); }
