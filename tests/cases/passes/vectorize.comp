// run: on the driver
// needs: vectorize
// most: 2 OpConvertUToF
// keep: 1 OpAll
// keep: 1 OpDot
void main() {
    uint i = gl_LocalInvocationIndex;
    uvec4 v = src.u[i];
    vec4 f = vec4(float(v.x) * 2, 3 * float(v.y), float(v.z) * 5, float(v.w) * 7);
    dst.f[i] = f;
    vec4 g = vec4(src.u[i + 1].wzyx);
    dst.u[i].x = uint(g.x < 9 && g.y < 2 && g.z < 3);
    dst.f[i + 8].y = g.x * g.z + g.y * g.w;
}
