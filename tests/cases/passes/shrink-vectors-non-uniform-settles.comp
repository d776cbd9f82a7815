#version 450
// The lanes that are widened again keep `NonUniform` without a copy, which would be narrowed next.
// never: OpIAdd %v4uint
// view: friendly
#extension GL_EXT_nonuniform_qualifier : require
layout(binding = 0) buffer Bank { uvec4 v; } banks[2];
layout(binding = 1) buffer Out { uvec4 v; uint x; } dst;
void main() {
    uvec4 sum = nonuniformEXT(uvec4(dst.x, 1, 2, 3) + uvec4(gl_LocalInvocationIndex));
    dst.x = banks[nonuniformEXT(uvec4(dst.v.x) + sum).x].v.y;
}
