// view: friendly
// never: OpExtInst |OpMatrixTimesVector|OpDot
// keep: 1 OpConstantComposite %v4float %float_5 %float_8 %float_39 %float_0_5
void main() {
    vec2 v = vec2(3.0, 4.0);
    mat2 m = mat2(1.0, 2.0, 3.0, 6.0);
    float two = 2.0;
    dst.f[0] = vec4(length(v), pow(two, v.x), dot(m * v, vec2(0.6, 1.0)), smoothstep(1.0, 3.0, two));
}
