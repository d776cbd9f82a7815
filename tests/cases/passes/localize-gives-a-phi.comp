// A Private variable that a loop changes becomes a local, and then a phi.
// needs: localize
// never: Private|OpVariable .* Function
uint state = 7;
void main() {
    for (uint i = 0; i < src.u[0].x; i++) state = state * 5 + src.u[i & 15].y;
    dst.u[0].x = state;
}
