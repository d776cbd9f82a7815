// The early return becomes a break, and the loop's two values each reach their own phi.
// run: on the driver
// needs: scopes
// never: OpSwitch
uint scan(inout uint mixed, uint count) {
    uint sum = 1;
    for (uint i = 0; i < count; i++) {
        if (src.u[i].x == 3) return 7;
        sum += src.u[i].y;
        mixed = mixed * 5 + sum;
    }
    return sum;
}
void main() {
    uint id = gl_LocalInvocationIndex, mixed = id;
    dst.u[id].x = scan(mixed, id);
    dst.u[id].y = mixed;
}
