// `modf` writes through a pointer into the variable, which therefore keeps its shape.
// flags: --passes split-locals,to-ssa
// view: friendly
// keep: 1 %p = OpVariable %_ptr_Function_Pair
#extension GL_EXT_spirv_intrinsics : require
spirv_instruction(set = "GLSL.std.450", id = 35) float split(float x, spirv_by_reference float whole);
struct Pair { float a, b; };
void main() {
    Pair p;
    p.a = src.f[0].x;
    dst.f[0].x = split(p.a, p.b) + p.b;
}
