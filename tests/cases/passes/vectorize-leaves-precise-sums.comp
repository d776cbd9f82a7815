// never: OpDot
void main() {
    vec4 f = src.f[0];
    precise float sum = f.x * f.z + f.y * f.w;
    dst.f[0].x = sum;
}
