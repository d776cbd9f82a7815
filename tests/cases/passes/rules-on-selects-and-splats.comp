// most: 1 OpSelect
// never: OpFAdd|OpFMul|OpCompositeConstruct
// most: 2 OpLoad
void main() {
    vec4 v = src.f[0];
    dst.f[0].x = (src.f[0].x > 0 ? 1.0 : 2.0) + 3.0;
    dst.f[1] = v * vec4(src.f[1].x);
}
