// keep: 2 OpStore
#version 450
#extension GL_EXT_demote_to_helper_invocation : require
layout(binding = 0) buffer Out { vec2 pair; };
void main() { pair.x = 1.0; demote; pair.y = 2.0; }
