// run: on the driver
// needs: twin-constructs
// most: 2 OpLoopMerge
uint walk(uint a, uint b) { for (uint i = 0; i < a; i++) b = b * 3 + i; return b; }
void main() {
    uint a = src.u[0].x, b = src.u[0].y;
    dst.u[0].x = walk(a, b);
    dst.u[1].x = walk(a, b + 1);
    dst.u[2].x = walk(a, b);
}
