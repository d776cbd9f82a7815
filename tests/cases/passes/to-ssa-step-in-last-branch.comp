// The counter is stepped in the if that ends the loop, and is read only in the next trip.
// keep: 2 OpPhi
void main() {
    uint i = 0;
    while (i < (src.u[0].x & 15)) {
        if (src.u[i].y > 5) { dst.u[i].x = 1; i += 2; } else { i += 1; }
    }
}
