// run: on the driver
// never: OpUMod|OpULessThan|OpSelect|OpBitcast
// most: 1 OpBitwiseAnd
// most: 1 OpUDiv
void main() {
    uint i = gl_LocalInvocationIndex, a = src.u[i].x, low = a & 7;
    dst.u[i] = uvec4(low % 8, (low * 2 < 16 ? a : 0) / 3 / 5, (low << 2) & 255, src.u[int(low)].y);
}
