// Under the comparison, the product can use the broadcast, and so is the same as the one before.
// needs: opt-if
// most: 1 OpIMul
#extension GL_KHR_shader_subgroup_ballot : require
void main() {
    uint x = src.u[gl_LocalInvocationIndex].x;
    uint first = subgroupBroadcastFirst(x);
    dst.u[1].x = first * 3;
    if (x != first) return;
    dst.u[0].x = x * 3;
}
