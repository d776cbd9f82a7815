// flags: --passes remove-members
// view: friendly
// run: on the driver
// needs: remove-members
// never: "unused"
// keep: 1 OpMemberDecorate %In 0 Offset 16
// keep: 1 OpMemberName %In 1 "last"
// keep: 1 OpArrayLength %uint %dst 0
#version 450
layout(std430, binding = 0) buffer In { uvec4 unused; uint used; uint spare; uint last; } src;
layout(std430, binding = 1) buffer Out { uint unused; uint u[]; } dst;
void main() { dst.u[1] = src.used + dst.u.length(); }
