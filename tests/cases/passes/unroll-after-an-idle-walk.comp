// Making `table` local sends the function through a walk that changes nothing. Loops are weighed after it.
// never: OpLoopMerge
// run: on the driver
uint table[4] = uint[](3u, 1u, 4u, 1u);
uint sum(int count) {
    uint total = 0u;
    for (int i = 3; i < count; i++) total += src.u[i].x * total + 5u;
    return total;
}
void main() {
    table[src.u[0].x & 3u] = 9u;
    dst.u[0].x = sum(3) + table[src.u[0].y & 3u];
}
