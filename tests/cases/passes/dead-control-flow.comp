// needs: dead-code
// never: OpLoopMerge|OpSelectionMerge|Sin
void main() {
    int mode = 2;
    float unused = 0.0;
    for (uint i = 0; i < (src.u[0].x & 7); i++) unused += sin(src.f[i].x);
    switch (mode) {
        case 1: dst.f[0].x = sin(src.f[0].x);
        case 2: dst.u[0].x = 2;
        case 3: dst.u[1].x = 3; break;
        default: dst.f[0].x = unused;
    }
}
