// The indices fold to constants out of range, in a branch that is never taken. The validator refuses
// a negative one, and naga all of them.
// keep: 3 OpBitwiseOr
// run: on the driver
shared uint table[4];
uint before(int i) { return src.u[i - 1].x; }
uint after(int i) { return table[i + 1] + src.u[0][i + 1]; }
void main() {
    table[src.u[1].x & 3] = 5;
    dst.u[0].x = 77;
    if (src.u[0].x > 1000) dst.u[1].x = before(0) + after(3);
}
