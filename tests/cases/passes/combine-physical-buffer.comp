// A physical buffer is a buffer: its stores combine, with the first one's alignment, but not
// across a buffer barrier.
// env: vulkan1.2
// needs: combine-stores
// keep: 3 OpStore
// most: 3 OpStore
// keep: 3 OpStore .* Aligned
#version 450
#extension GL_EXT_buffer_reference : require
layout(buffer_reference, buffer_reference_align = 8) buffer Pairs { vec2 a; vec2 b; };
layout(push_constant) uniform Constants { Pairs pairs; float x; };
void main() {
    Pairs p = pairs;
    p.a.y = x;
    p.a.x = 1.0;
    p.b.x = x;
    memoryBarrierBuffer();
    p.b.y = 2.0;
}
