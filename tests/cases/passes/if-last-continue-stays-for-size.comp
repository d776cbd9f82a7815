// The code after the continue has an if of its own.
// flags: -Os
// most: 1 OpSelectionMerge
void main() {
    for (uint i = 0; i < 16; i++) {
        if (src.u[i].x > 5) continue;
        if (src.u[i].y > 5) dst.u[i].y = 1;
        dst.u[i].x = 2;
    }
}
