// never: OpPhi
void main() {
    bool taken = false;
    if (src.u[0].x > 3) { dst.u[0].x = 1; taken = true; }
    dst.u[1].x = uint(taken);
}
