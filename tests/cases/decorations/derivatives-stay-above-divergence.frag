// Only the branch and the code after the discard use them, yet they are computed before both.
// order: OpDPdx OpBranchConditional
// order: OpImageSampleImplicitLod OpBranchConditional
#version 450
layout(binding = 0) uniform sampler2D map;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;
void main() {
    float slope = dFdx(uv.x);
    vec4 texel = texture(map, uv);
    if (uv.y < 0.0) discard;
    color = vec4(0.0);
    if (uv.x > 0.5) color = texel * slope;
}
