// The index is uniform in each branch, but not before them.
// keep: 2 OpImageFetch
#version 450
layout(local_size_x = 8) in;
layout(binding = 0) uniform sampler2D images[2];
layout(std430, binding = 1) buffer Out { vec4 f[2]; } dst;
void main() {
    uint i = gl_LocalInvocationIndex & 1;
    if (i < 1) dst.f[0] = texelFetch(images[i], ivec2(0), 0);
    else dst.f[1] += texelFetch(images[i], ivec2(0), 0);
}
