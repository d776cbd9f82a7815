// keep: 2 OpLoad
void main() {
    uint n = src.u[0].x & 3;
    dst.u[0].x = 1;
    for (uint i = 0; i < n; i++) dst.u[i].x = dst.u[0].x * 3;
}
