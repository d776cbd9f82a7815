// env: vulkan1.2
// run: on the driver
// needs: forward-arrays
// never: OpVariable.* Function
void main() {
    uvec4 copy[16] = src.u;
    dst.u[gl_LocalInvocationIndex] = copy[src.u[gl_LocalInvocationIndex].x & 15];
}
