// never: Workgroup$|Sin
shared float unread[8];
void main() {
    unread[gl_LocalInvocationIndex] = sin(src.f[0].x);
    dst.f[0].x = 1.0;
}
