// Combining stores reaches vectors only, so this overwritten store is left to dead-writes.
// needs: dead-writes
// never: Sin
// keep: 1 Floor
layout(std430, binding = 2) restrict buffer Total { float total; };
void main() {
    total = sin(src.f[0].x);
    dst.f[0] = src.f[1];
    total = floor(src.f[0].x);
}
