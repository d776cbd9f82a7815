// view: friendly
// never: OpPhi %bool|OpSelect %
void main() {
    bool first = true;
    uint previous = 0;
    for (uint i = 0; ; i++) {
        dst.u[i].x = first ? 9 : previous;
        if (i >= (src.u[0].x & 7)) break;
        previous = src.u[i].y;
        first = false;
    }
}
