// The atomic reads and writes element 3, so four elements stay and the sine dies.
// view: friendly
// keep: 1 OpTypeArray %uint %uint_4
// never: Sin
// flags: --skip-pass split-globals
shared uint t[9];
void main() {
    if (gl_LocalInvocationIndex == 0) { t[0] = 1; t[3] = 2; t[5] = uint(sin(src.f[0].x)); }
    barrier();
    atomicAdd(t[3], 1);
    dst.u[0].x = t[0];
}
