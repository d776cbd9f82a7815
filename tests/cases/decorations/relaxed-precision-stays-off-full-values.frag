// Twins merge at full precision, an identity moves no decoration, and the rest stays relaxed.
// view: decorated
// most: 1 OpFMul
// never: (OpFMul|OpFSub).*RelaxedPrecision
// keep: 1 OpFAdd.*RelaxedPrecision
#version 450
layout(location = 0) in highp vec2 wide;
layout(location = 0) out mediump vec3 coarse;
layout(location = 1) out highp vec2 fine;
void main() {
    mediump float x = wide.x, y = wide.y, one = 1.0;
    mediump float product = x * y;
    highp float difference = wide.x - wide.y;
    mediump float narrowed = difference;
    coarse = vec3(product, narrowed * one, x + y);
    fine = vec2(wide.x * wide.y, difference);
}
