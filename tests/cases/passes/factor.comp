// run: on the driver
// needs: factor
// most: 1 OpBitwiseXor
// most: 1 OpIMul
// most: 2 OpStore
void main() {
    uint i = gl_LocalInvocationIndex;
    uvec4 v = src.u[i];
    uint r;
    if (v.x > 3) r = src.u[v.y & 7].x * v.z; else r = v.z * src.u[v.w & 7].y;
    if (v.y > 4) dst.u[i].x = v.w ^ v.x; else dst.u[i].x = v.z ^ v.w;
    dst.u[i + 8].x = r;
}
