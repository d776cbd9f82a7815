// order: OpBranchConditional OpDPdx
#version 450
layout(push_constant) uniform Settings { float on; } settings;
layout(location = 0) in float x;
layout(location = 0) out float slope;
void main() { slope = settings.on > 0.0 ? dFdx(x) : 0.0; }
