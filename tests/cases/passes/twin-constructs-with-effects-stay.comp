// flags: -O
// run: on the driver
// keep: 2 OpLoopMerge
uint walk(uint a) { uint b = 0; for (uint i = 0; i < a; i++) b += dst.u[i & 1].x; return b; }
void main() {
    if (gl_LocalInvocationIndex > 0) return;
    uint a = src.u[0].x + 2;
    dst.u[0].x = walk(a);
    dst.u[1].x = walk(a);
}
