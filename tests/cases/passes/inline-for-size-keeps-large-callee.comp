// flags: -Os
// keep: 3 OpFunctionCall
float wave(float x) { return sin(x) * cos(x * 3.0) + exp(x) * tan(x - 1.0) - sqrt(abs(x)) / (x * x + 2.0); }
void main() { dst.f[0].xyz = vec3(wave(src.f[0].x), wave(src.f[0].y), wave(src.f[0].z)); }
