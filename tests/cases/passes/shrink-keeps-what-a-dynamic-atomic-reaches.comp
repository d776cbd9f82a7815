// view: friendly
// keep: 1 OpTypeArray %v2uint %uint_9
shared uvec4 t[9];
void main() {
    if (gl_LocalInvocationIndex == 0) t[0] = src.u[0];
    barrier();
    uint slot = src.u[1].x % 9;
    atomicAdd(t[slot].w, 1);
    dst.u[0].x = t[0].x;
}
