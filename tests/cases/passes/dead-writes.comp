// The first store is dead. The second may be read, through the dynamic index.
// never: Sin
// keep: 1 Floor
void main() {
    dst.f[0] = sin(src.f[0]);
    dst.f[0] = floor(src.f[0]);
    dst.f[1] = dst.f[src.u[0].x & 1];
    dst.f[0] = src.f[2];
}
