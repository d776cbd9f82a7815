// SPIRV-Cross must still take this once the selector is no longer a parameter.
// keep: 1 OpSpecConstantOp
// keep: 1 OpCopyObject
// run: on the driver
layout(constant_id = 0) const uint sources = 2;
void put(uint slot) {
    switch (slot) {
        case 1: dst.u[0].x = src.u[0].x; break;
        case 3: dst.u[1].y = src.u[2].y + 1; break;
        default: dst.u[2].z = 7;
    }
}
void main() { put(sources + 1); }
