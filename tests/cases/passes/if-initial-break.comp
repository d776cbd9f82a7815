// The loop is a single block.
// most: 3 OpLabel
void main() { for (uint i = 0; i < 16; i++) dst.u[i] = src.u[i]; }
