// Three lanes of shared memory stay three stores. Those of private memory become one.
// view: friendly
// keep: 4 OpAccessChain %_ptr_Workgroup_float
// never: OpAccessChain %_ptr_Function_float
shared vec4 cell;
void main() {
    cell.w = 1.0;
    barrier();
    vec4 t[2] = vec4[](src.f[1], src.f[2]);
    if (gl_LocalInvocationIndex == 0) cell.xyz = src.f[0].zyx;
    barrier();
    t[src.u[0].x & 1].xyz = cell.wzy + cell.x;
    dst.f[0] = t[src.u[0].y & 1];
}
