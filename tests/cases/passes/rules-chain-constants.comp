// view: friendly
// needs: simplify
// most: 1 OpIAdd|OpISub
// never: OpIMul|OpFMul|OpBitwiseXor
void main() {
    uint one = 1, x = src.u[0].x;
    float unit = 1.0;
    dst.u[0].x = ((x * one + 3) - 1 + 8) ^ (x ^ x);
    dst.f[0].x = src.f[0].x * unit;
}
