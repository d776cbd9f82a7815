// Workgroup blocks overlay each other, so the member that looks unread stays.
// env: vulkan1.2
// keep: 1 Sin
// keep: 2 OpAtomicIAdd
#extension GL_EXT_shared_memory_block : require
shared First { uint total; float unread; } first;
shared Second { uint words[2]; } second;
void main() {
    first.unread = sin(src.f[0].x);
    dst.u[0].x = atomicAdd(first.total, 1);
    barrier();
    dst.u[0].y = atomicAdd(second.words[1], 1);
}
