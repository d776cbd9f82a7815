// keep: 4 OpStore
#version 450
layout(points) in;
layout(points, max_vertices = 2) out;
layout(location = 0) out vec2 pair;
layout(location = 1) out vec2 other;
void main() { pair.x = 1.0; other.x = 2.0; EmitVertex(); pair.y = 3.0; other = vec2(4.0); EmitVertex(); }
