// most: 2 OpBranchConditional
void main() {
    for (uint i = 0; i < 16; i++) {
        uvec4 v = src.u[i];
        if (v.x == 7) break;
        if (v.y + 1 == v.z) break;
        dst.u[i] = v;
    }
}
