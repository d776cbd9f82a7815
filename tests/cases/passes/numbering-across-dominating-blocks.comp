// most: 1 OpIMul
void main() {
    uvec2 v = src.u[0].xy;
    dst.u[0].x = v.x * v.y;
    if (v.x > 3) dst.u[1].x = v.y * v.x;
}
