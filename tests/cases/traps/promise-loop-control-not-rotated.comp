// MinIterations and its like count the trips as they are cut, so such a loop is not peeled or rotated.
// env: vulkan1.2
// keep: 1 MinIterations 4
// keep: 1 OpPhi %bool
// view: friendly
#version 450
#extension GL_EXT_control_flow_attributes2 : require
#extension GL_EXT_control_flow_attributes : require
layout(local_size_x = 1) in;
layout(set = 0, binding = 0, std430) buffer Dst { uint n, a, b, r[64]; } dst;
void main() {
    bool is_first = true;
    uint i = 0u;
    [[min_iterations(4)]] do {
        if (is_first) dst.a += 1u; else dst.b += 2u;
        is_first = false;
        dst.r[i] = i;
    } while (++i < dst.n + 4u);
}
