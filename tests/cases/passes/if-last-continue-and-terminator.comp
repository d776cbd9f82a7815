// The continue becomes an if, which then becomes a select. The else of the break moves out.
// never: OpSelectionMerge
void main() {
    uint sum = 0;
    for (uint i = 0; i < 16; i++) {
        uint x = src.u[i].x;
        if (x == 99) break; else sum ^= x;
        if (x > 5) continue;
        sum += x;
    }
    dst.u[0].x = sum;
}
