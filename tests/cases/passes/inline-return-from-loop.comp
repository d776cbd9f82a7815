// A return from the loop that ends a function is a break.
// never: OpFunctionCall|OpSwitch
// most: 2 OpPhi
uint search(uint key) {
    for (uint i = 0; i < (src.u[0].y & 15); i++) if (src.u[i].x == key) return i;
    return 99;
}
void main() { dst.u[0].x = search(src.u[3].x) * 3; }
