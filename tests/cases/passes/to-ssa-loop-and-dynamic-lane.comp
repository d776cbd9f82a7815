// needs: to-ssa
// never: OpVariable .* Function
// keep: 1 OpVectorInsertDynamic
void main() {
    uvec4 v = uvec4(0);
    for (uint i = 0; i < (src.u[0].x & 7); i++) v[src.u[i].y & 3] += i;
    dst.u[0] = v;
}
