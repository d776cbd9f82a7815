// env: vulkan1.2
// run: on the driver
// keep: 1 OpVariable.* Function
void main() {
    if (gl_LocalInvocationIndex > 0) return;
    uvec4 copy[16] = dst.u;
    uint i = src.u[0].x & 15;
    dst.u[i].x = 77;
    dst.f[0].x = copy[i].x;
}
