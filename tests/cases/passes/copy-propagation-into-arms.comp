// A store in one arm does not hide what is known from the other.
// needs: copy-propagation
// most: 2 OpLoad
void main() {
    dst.u[0].x = src.u[0].x;
    if (src.u[1].x > 4) dst.u[0].x += 1; else dst.u[1].x = dst.u[0].x;
}
