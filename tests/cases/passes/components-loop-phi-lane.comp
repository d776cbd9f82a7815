// The second lane only feeds itself, so the loop works on a scalar.
// view: friendly
// needs: shrink-vectors
// never: OpPhi %v2float|Sin
void main() {
    vec2 v = vec2(0.0);
    for (uint i = 0; i < (src.u[0].x & 7); i++) v = v * 0.5 + vec2(src.f[i].x, sin(src.f[i].y));
    dst.f[0].x = v.x;
}
