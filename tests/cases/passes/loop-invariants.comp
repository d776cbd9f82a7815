// flags: -O
// run: on the driver
// needs: loop-invariants
// order: OpBitwiseXor OpLoopMerge
// order: OpLoopMerge OpUDiv
void main() {
    uvec4 v = src.u[gl_LocalInvocationIndex];
    uint a = v.x, b = v.y, c = v.z, d = v.w, sum = 0;
    for (uint i = 0; i < d; i++) sum = sum * 3 + (a ^ b) + c / d;
    dst.u[gl_LocalInvocationIndex].x = sum;
}
