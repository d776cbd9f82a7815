// view: friendly
// needs: remove-unused
// never: %unused|%Unused
// keep: 1 %unwritten = OpVariable
#version 450
layout(location = 0) in vec4 position;
layout(location = 1) in vec4 unused_input;
layout(location = 0) out vec4 unwritten;
layout(binding = 0) uniform Unused { vec4 scale; } unused_block;
void main() { vec4 dead = unused_input * unused_block.scale; gl_Position = position; }
