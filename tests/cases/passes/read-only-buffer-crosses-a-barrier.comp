// One load of the restricted buffer, two of the one that may alias the output.
// needs: infer-read-only
// most: 3 OpLoad
// keep: 3 OpLoad
#version 450
layout(local_size_x = 8) in;
layout(std430, binding = 0) readonly restrict buffer A { uint u; } a;
layout(std430, binding = 1) readonly buffer B { uint u; } b;
layout(std430, binding = 2) buffer Out { uint u[2]; } dst;
void main() {
    dst.u[0] = a.u + b.u;
    memoryBarrierBuffer();
    barrier();
    dst.u[1] = a.u * b.u;
}
