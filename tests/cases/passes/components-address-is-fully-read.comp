// The vector is the data of a one-channel write, but also its coordinate.
// keep: 1 OpIMul
// never: OpBitwiseXor
layout(binding = 2, r32i) uniform iimage3D volume;
void main() {
    ivec4 s = ivec4(src.u[0]);
    ivec4 v = ivec4(s.x, s.y, s.z * s.z, s.w ^ s.x);
    imageStore(volume, v.xyz, v);
}
