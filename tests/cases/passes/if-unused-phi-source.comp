// The sine only reaches the second if on the side that does not read it.
// never: Sin
void main() {
    bool c = src.u[0].x > 3;
    float x = sin(src.f[0].x);
    if (c) { dst.u[0].x = 1; x = src.f[1].x; }
    dst.u[1].x = 2;
    if (c) dst.f[0].x = x;
}
