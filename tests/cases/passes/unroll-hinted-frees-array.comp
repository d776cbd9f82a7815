// flags: -O
// needs: unroll-hinted
// never: OpLoopMerge|OpVariable .* Function
void main() {
    float a[6];
    [[unroll]] for (int i = 0; i < 6; i++) a[i] = src.f[i].x * src.f[i].y + 1.0;
    [[unroll]] for (int i = 0; i < 6; i++) dst.f[i].x = a[5 - i] * a[i];
}
