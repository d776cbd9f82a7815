// run: on the driver
// most: 1 OpBitwiseXor
// keep: 2 OpUDiv
void main() {
    uint a = src.u[0].x, b = src.u[0].y;
    if (b == 3 || b == 7) dst.u[0].xy = uvec2(a / b, a ^ b);
    if (b == 5 || b == 9) dst.u[1].xy = uvec2(a / b, a ^ b);
    dst.u[2].x = 99;
}
