// run: on the driver
// needs: join-conditions
// most: 3 OpSelectionMerge
void main() {
    uint i = gl_LocalInvocationIndex, a = src.u[i].x, b = src.u[i].y, r = 7, s = 1;
    if (a > 2) { if (b + 1 > 3) r = dst.u[i].x; }
    if (a > 4) {} else { s = 2; if (b > 5) s = dst.u[i].y; }
    if (a > 1) {} else { if (b > 2) {} else dst.u[i].w = 5; }
    dst.u[i].z = r * 64 + s;
}
