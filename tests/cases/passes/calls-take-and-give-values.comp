// flags: -O --skip-pass inline
// run: on the driver
// needs: pass-by-value
// needs: arguments
// never: OpVariable.* Function
// most: 2 OpFunctionParameter
void bump(inout uint total, uint amount, uint scale, uint unused) { amount += scale; if (amount > 9) return; total += amount; }
void main() {
    uvec4 v = src.u[gl_LocalInvocationIndex];
    uint total = v.x;
    bump(total, v.y, 3, v.x);
    bump(total, v.z, 3, v.w);
    dst.u[gl_LocalInvocationIndex].x = total;
}
