// After a barrier, shared memory is loaded again.
// view: friendly
// keep: 2 OpLoad %uint %cell
shared uint cell;
void main() {
    uint i = gl_LocalInvocationIndex, before = 0;
    if (i == 0) { cell = src.u[0].x; }
    barrier();
    before = cell;
    barrier();
    dst.u[i].xy = uvec2(before, cell);
}
