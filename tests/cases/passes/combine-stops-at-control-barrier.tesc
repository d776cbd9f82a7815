// order: OpStore.*%float_1 OpControlBarrier
// view: friendly
// never: OpLoad %v2float
#version 450
layout(vertices = 2) out;
layout(location = 0) out vec2 pair[];
void main() { pair[gl_InvocationID].x = 1.0; barrier(); pair[gl_InvocationID].y = pair[0].x; }
