// Zero equals minus zero, so x is not known.
// keep: 1 OpBitcast
void main() { float x = src.f[0].x; if (x == 0.0) dst.u[0].x = floatBitsToUint(x); }
