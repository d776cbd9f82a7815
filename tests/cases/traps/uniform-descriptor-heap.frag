// The index into a descriptor heap is uniform within each arm only. The untyped access chain that
// picks the descriptor stays there.
// env: vulkan1.3
// view: friendly
// keep: 2 OpUntypedAccessChainKHR .* %resource_heap
#version 460
#extension GL_EXT_descriptor_heap : enable
#extension GL_EXT_nonuniform_qualifier : enable
layout(descriptor_heap) uniform Tint { vec4 color; } tints[];
layout(location = 0) flat in int side;
layout(location = 0) out vec4 color;
void main() {
    int index = side & 1;
    if (index < 1) color = sin(tints[index].color); else color = cos(tints[index].color);
}
