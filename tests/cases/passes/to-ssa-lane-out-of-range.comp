// The index becomes a constant while the vector is promoted, in a branch that is never taken.
// never: OpVariable .* Function
// run: on the driver
void main() {
    uvec4 v = src.u[1];
    int lane = 4;
    if (src.u[0].x > 1000) v[lane] += 1;
    dst.u[0] = v;
}
