// The constant dimension splits, and the row that is never read dies.
// view: friendly
// never: Sin|_arr__arr_
void main() {
    float a[2][4];
    for (uint i = 0; i <= (src.u[0].x & 3); i++) { a[0][i] = src.f[i].x; a[1][i] = sin(src.f[i].y); }
    dst.f[0].x = a[0][src.u[0].x & 3];
}
