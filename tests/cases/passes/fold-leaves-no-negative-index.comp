// The index folds to -1, in a branch that is never taken. The validator refuses that if it is signed.
// keep: 1 OpConstant %\d+ 4294967295
// run: on the driver
uint before(int i) { return src.u[i - 1].x; }
void main() {
    dst.u[0].x = 77;
    if (src.u[0].x > 1000) dst.u[1].x = before(0);
}
