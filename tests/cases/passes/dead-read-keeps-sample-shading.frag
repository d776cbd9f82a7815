// keep: 1 BuiltIn SampleId
// keep: 1 OpLoad
#version 450
layout(location = 0) out vec4 color;
void main() { int dead = gl_SampleID; color = vec4(1.0); }
