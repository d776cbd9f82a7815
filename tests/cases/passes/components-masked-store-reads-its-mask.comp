// The store keeps z and w as they are, so it reads only x and y of the product.
// never: Sin
void main() {
    vec4 t[4] = vec4[](src.f[0], src.f[1], src.f[2], src.f[3]);
    uint i = src.u[0].x & 3;
    vec4 v = vec4(src.f[4].xy, sin(src.f[4].z), 1.0) * src.f[5];
    t[i] = vec4(v.xy, t[i].zw);
    dst.f[0] = t[src.u[0].y & 3];
}
