// The cheap if goes. The one that guards a division stays.
// needs: if-to-select
// keep: 1 OpSelect %
// keep: 1 OpSelectionMerge
// most: 1 OpSelectionMerge
void main() {
    uvec4 v = src.u[0] & 7;
    uint x = v.x;
    if (v.y > 2) x += 5; else x ^= v.z;
    if (v.w != 0) x /= v.w;
    dst.u[0].x = x;
}
