// What feeds the position keeps its rounding, the condition included. The other output is folded.
// view: friendly
// needs: mark-exact
// keep: 2 OpFMul .* %float_(3|5)$
// keep: 2 OpFMul .* %float_(7|11)$
// keep: 1 OpFMul .* %float_221$
#version 450
layout(location = 0) in vec4 position;
layout(location = 0) out float other;
invariant gl_Position;
float kept[2];
void scale(inout float x) { x = x * 3.0 * 5.0; }
void main() {
    kept[gl_VertexIndex & 1] = position.x;
    scale(kept[gl_VertexIndex & 1]);
    if (position.y * 7.0 * 11.0 > 1.0) gl_Position = vec4(kept[gl_VertexIndex & 1]);
    other = position.z * 13.0 * 17.0;
}
