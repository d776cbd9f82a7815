// Only x is ever written, so the other lanes go although they are read.
// view: friendly
// never: _arr_v4float_uint_4
void main() {
    vec4 t[4];
    for (uint i = 0; i < 4; i++) t[i] = vec4(src.f[i].x, t[i].yzw);
    vec4 v = t[src.u[0].x & 3];
    dst.f[0].x = v.x;
    if (src.u[1].x == 12345) dst.f[1] = v;
}
