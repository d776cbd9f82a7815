// view: friendly
// needs: narrow-loads
// never: OpImageSparse|OpLoad %v4uint
// keep: 1 OpImageFetch
#extension GL_ARB_sparse_texture2 : require
layout(binding = 2) uniform sampler2D map;
void main() {
    uvec4 whole = src.u[3];
    vec4 texel;
    sparseTexelFetchARB(map, ivec2(whole.y), 0, texel);
    dst.f[0] = texel;
}
