// most: 1 OpGroupNonUniformIAdd
#extension GL_KHR_shader_subgroup_arithmetic : require
void main() {
    bool started = false;
    for (uint i = 0; ; i++) {
        uint sum = subgroupAdd(i);
        if (started) dst.u[i].y = sum;
        started = true;
        if (i >= (src.u[gl_LocalInvocationIndex].x & 7)) break;
    }
}
