// keep: 2 OpSelect %
void main() {
    bool a = src.u[0].x > 3, b = src.u[0].y > 3;
    if (a || b) dst.u[0].xy = uvec2(a, b);
}
