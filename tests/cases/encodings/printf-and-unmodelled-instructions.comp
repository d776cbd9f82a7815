// Instructions that no pass knows stay, and the code around them is optimized.
// env: vulkan1.2
// keep: 1 OpExtInst .* 1 %
// keep: 2 OpReadClockKHR
// never: OpVariable .* Function|OpIMul
#version 450
#extension GL_EXT_debug_printf : require
#extension GL_ARB_shader_clock : require
void main() {
    uint one = 1;
    uvec2 start = clock2x32ARB();
    debugPrintfEXT("%u", (clock2x32ARB().x - start.x) * one);
}
