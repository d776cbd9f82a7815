// needs: split-locals
// never: OpVariable .* Function|Cos
struct Pair { float a[2]; vec2 b; };
void main() {
    Pair p;
    p.a[0] = src.f[0].x;
    p.a[1] = cos(src.f[0].y);
    p.b = vec2(1.0);
    if (src.f[1].x > 0.0) p.b.y = src.f[2].x;
    dst.f[0] = vec4(p.a[0], p.b, 0.0);
}
