// flags: --exact-float
// keep: 2 OpFMul
// keep: 1 OpFAdd
// keep: 1 Sin
void main() {
    float zero = 0.0, x = src.f[0].x;
    dst.f[0].xyz = vec3(x * 0.1 * 0.7, x + zero, sin(zero));
}
