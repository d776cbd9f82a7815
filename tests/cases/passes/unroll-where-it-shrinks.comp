// needs: unroll
// most: 1 OpLoopMerge
// keep: 1 OpLoopMerge
void main() {
    uint sum = 0;
    for (uint i = 1; i < 40; i *= 3) sum += i;
    for (uint i = 0; i < 16; i++) dst.u[i].x = src.u[i].x * sum;
}
