// keep: 2 OpFDiv
void main() {
    vec4 v = src.f[0];
    dst.f[0].x = v.x > 0 ? v.y / 3.0 : v.y / 7.0;
}
