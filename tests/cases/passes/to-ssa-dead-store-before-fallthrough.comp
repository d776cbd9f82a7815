// The last store to x is in a nested if, and its value must not reach the next case's phi.
// never: OpVariable .* Function
void main() {
    uint x = src.u[0].x;
    switch (src.u[0].y & 1) {
        case 0: dst.u[0].x = x; if (src.u[0].z > 2) x = src.u[1].x;
        case 1: dst.u[1].x = 1;
    }
}
