// flags: -O
// view: friendly
// keep: 1 OpPhi %uint %uint_4
void main() {
    uint last = 0;
    for (uint i = 0; ; i++) {
        dst.u[i].x = last + 4;
        if (i >= (src.u[0].x & 7)) break;
        last = src.u[i].y;
    }
}
