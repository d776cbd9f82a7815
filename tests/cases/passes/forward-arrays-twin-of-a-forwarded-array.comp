// The first copy is read from the buffer and goes, so the second cannot be read from the first.
// env: vulkan1.2
// flags: --passes infer-read-only,copy-propagation,dead-code,forward-arrays -O0
// run: on the driver
#version 450
struct Pair { uint a, b; };
layout(std140, binding = 0) readonly restrict buffer In { Pair pairs[4]; } src;
layout(std430, binding = 1) restrict buffer Out { uint u[2]; } dst;
void main() {
    Pair first[4] = src.pairs, second[4] = first;
    uint i = first[0].a & 3;
    Pair whole = second[i];
    dst.u[0] = first[i].b + 100;
    dst.u[1] = whole.a * 16 + whole.b;
}
