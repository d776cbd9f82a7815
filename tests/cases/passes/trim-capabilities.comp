// flags: -Os
// needs: trim-capabilities
// never: Int64|Float16|16Bit|GroupNonUniformVote|OpExtension
// keep: 1 OpCapability Int16
// keep: 1 OpCapability GroupNonUniform$
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_KHR_shader_subgroup_vote : require
layout(std430, binding = 0) buffer Out { uint u; } dst;
void main() {
    uint64_t wide = uint64_t(dst.u);
    float16_t narrow = float16_t(dst.u);
    bool all_set = subgroupAll(dst.u > 0);
    dst.u = uint(uint16_t(dst.u) * 3us) + gl_SubgroupSize;
}
