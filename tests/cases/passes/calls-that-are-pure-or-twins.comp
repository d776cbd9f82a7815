// `again` is `walk`, whose second call repeats the first and whose third is unused.
// flags: -O --skip-pass inline
// run: on the driver
// needs: pure-calls
// needs: merge-functions
// most: 1 OpLoopMerge
// most: 4 OpFunctionCall
// keep: 4 OpFunctionCall
uint walk(uint a) { uint b = 1; for (uint i = 0; i < a; i++) b = b * 3 + i; return b; }
uint again(uint n) { uint r = 1; for (uint j = 0; j < n; j++) r = r * 3 + j; return r; }
uint count() { return dst.u[gl_LocalInvocationIndex].w++; }
void main() {
    uvec4 v = src.u[gl_LocalInvocationIndex];
    walk(v.z);
    dst.u[gl_LocalInvocationIndex].xyz = uvec3(walk(v.x) + walk(v.x), again(v.y), count() * count());
}
