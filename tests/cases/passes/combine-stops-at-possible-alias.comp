// The middle store may be to the same vector, so the first cannot wait for the last.
// keep: 3 OpStore
void main() {
    uvec2 a[2] = uvec2[](uvec2(0), uvec2(0));
    uint i = src.u[0].x & 1, j = src.u[0].y & 1;
    a[i].x = 1; a[j].x = 2; a[i].y = 3;
    dst.u[0].x = a[src.u[0].z & 1].x;
}
