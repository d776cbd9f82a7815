// The second division does not run if the first arm's test returns.
// keep: 2 OpUDiv
void main() {
    uint a = src.u[0].x, b = src.u[0].y;
    if (a > 2) { if (b == 0) return; dst.u[0].x = a / b; }
    dst.u[1].x = a / b;
}
