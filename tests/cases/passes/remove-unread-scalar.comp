// A scalar has no elements for shrink-variables to drop.
// needs: remove-unread
// never: Workgroup$|Sin
shared float unread;
void main() {
    if (gl_LocalInvocationIndex == 0) unread = sin(src.f[0].x);
    dst.f[0].x = 1.0;
}
