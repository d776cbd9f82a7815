// view: friendly
// never: OpFMul %v3float|OpFAdd %v3float
void main() { dst.f[0].x = length(vec3(src.f[0].x) * vec3(src.f[0].y) + vec3(src.f[0].z)); }
