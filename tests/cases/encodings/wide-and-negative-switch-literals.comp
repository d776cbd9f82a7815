// keep: 1 OpSwitch .* -5 %
// keep: 1 OpSwitch .* 2147483647 %
void main() {
    switch (int(src.u[0].x & 7) - 5) {
        case -5: dst.u[0].x = 1; break;
        case 2147483647: dst.u[1].x = 2; break;
        case 1: dst.u[2].x = 3;
    }
}
