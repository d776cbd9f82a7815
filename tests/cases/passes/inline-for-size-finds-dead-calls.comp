// Inlining looks hopeless, but shows that no call reaches `churn`.
// never: OpFunctionCall
// run: on the driver
#define FOUR_TIMES(f, a) f(f(f(f(a))))
uint stir(uint a) { return (a * a + 3u) ^ (a >> 7) ^ (a << 9) ^ (a / 5u) ^ (a % 11u); }
uint whisk(uint a) { return FOUR_TIMES(stir, a); }
uint churn(uint a) { return FOUR_TIMES(whisk, a); }
uint apply(uint mode, uint a) {
    if (mode > 5u) a = FOUR_TIMES(churn, a);
    return a + mode;
}
void main() { dst.u[0] = uvec4(apply(1, src.u[0].x), apply(2, src.u[0].y), apply(3, src.u[0].z), 0); }
