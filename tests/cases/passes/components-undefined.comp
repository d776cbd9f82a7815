// most: 1 OpStore
// never: OpSelect %
void main() {
    vec4 nothing;
    dst.f[0] = vec4(nothing.yx, nothing.zw);
    dst.f[1].x = mix(nothing.x, src.f[1].x, src.u[0].y > 2);
}
