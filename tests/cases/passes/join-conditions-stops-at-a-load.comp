// keep: 2 OpSelectionMerge
void main() {
    uint i = src.u[0].x;
    if (i < 16) { if (src.u[i].y > 3) dst.u[0].x = 1; }
}
