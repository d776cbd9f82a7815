// Early returns become plain branches, with no switch and no flag.
// needs: inline
// never: OpFunctionCall|OpSwitch|OpVariable .* Function
uint pick(uint x) {
    if (x > 9) { dst.u[1].x = x; return 9; }
    if (x == 2) return src.u[2].x;
    return x;
}
void main() { dst.u[0].x = pick(src.u[0].x & 15) + 1; }
