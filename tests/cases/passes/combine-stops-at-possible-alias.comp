// The middle store may be to the same vector, so the first cannot wait for the last.
// keep: 3 OpStore
void main() {
    uint i = src.u[0].x & 1, j = src.u[0].y & 1;
    dst.u[i] = uvec4(1);
    dst.u[j].x = 2;
    dst.u[i].y = 3;
}
