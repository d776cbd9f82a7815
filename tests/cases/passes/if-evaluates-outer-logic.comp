// never: OpLogicalOr|OpSelect %|Sin
void main() {
    bool a = src.u[0].x > 3, b = src.u[0].y > 3;
    uint picked = a ? 5u : 6u;
    bool either = a || b;
    if (a && b) { dst.u[0].x = picked; if (!either) dst.f[0].x = sin(src.f[0].x); }
}
