// flags: -O
// never: OpLoopMerge
// The first exit comes too late to pay, but the second is taken sooner.
void main() {
    float sum = src.f[0].x;
    for (int i = 0; i < 50; i++) {
        if (i == 2) break;
        sum += src.f[i].y;
    }
    dst.f[0].x = sum;
}
