// disassembly: OpMember|OpTypeStruct|OpAccessChain
layout(binding = 0) uniform U { float first, second, last; };
void main() { x = second; }

/* before
OpMemberName %U 0 "first"
OpMemberName %U 1 "second"
OpMemberName %U 2 "last"
OpMemberDecorate %U 0 Offset 0
OpMemberDecorate %U 1 Offset 4
OpMemberDecorate %U 2 Offset 8
%U = OpTypeStruct %float %float %float
%0 = OpAccessChain %_ptr_Uniform_float %_ %int_1
*/

/* after
OpMemberName %U 0 "second"
OpMemberName %U 1 "last"
OpMemberDecorate %U 0 Offset 4
OpMemberDecorate %U 1 Offset 8
%U = OpTypeStruct %float %float
%0 = OpAccessChain %_ptr_Uniform_float %_ %int_0
*/
