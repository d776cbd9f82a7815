// Even costly work moves, since every path does it.
// run: on the driver
// needs: hoist
// most: 1 OpUDiv
void main() {
    uint a = src.u[0].x, b = src.u[0].y + 1;
    if (a > 2) { dst.u[0].x = a / b; dst.u[2] = src.u[3]; } else { dst.u[1].y = a / b + 1; }
}
