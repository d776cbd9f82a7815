// most: 1 OpStore
#extension GL_KHR_memory_scope_semantics : require
void main() {
    dst.f[0].xy = src.f[0].zw;
    memoryBarrier(gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsAcquire);
    dst.f[0].zw = src.f[1].xy;
}
