#version 450
// A histogram of brightness for automatic exposure, gathered in shared memory first.

const uint BINS = 64;
layout(local_size_x = BINS) in;

layout(std430, binding = 0) readonly buffer Pixels { uint rgba[]; } pixels;
layout(std430, binding = 1) buffer Histogram { uint brightest; uint bins[BINS]; } histogram;

struct Tally {
    uint brightest;
    uint bins[BINS];
};
shared Tally tally;

uint channel(uint rgba, uint index) { return rgba >> 8u * index & 255u; }

uint brightness(uint rgba) {
    uint weights[3] = uint[](54u, 183u, 19u);
    uint sum = 0u;
    for (uint i = 0u; i < 3u; i++) sum += channel(rgba, i) * weights[i];
    return sum >> 8;
}

bool is_counted(uint index, out uint rgba) {
    rgba = 0u;
    if (index >= pixels.rgba.length()) return false;
    rgba = pixels.rgba[index];
    return channel(rgba, 3u) != 0u;
}

void main() {
    uint own = gl_LocalInvocationIndex;
    tally.bins[own] = 0u;
    if (own == 0u) tally.brightest = 0u;
    barrier();

    uint rgba;
    if (is_counted(gl_GlobalInvocationID.x, rgba)) {
        uint level = brightness(rgba);
        atomicAdd(tally.bins[level * BINS / 256u], 1u);
        atomicMax(tally.brightest, level);
    }
    barrier();

    atomicAdd(histogram.bins[own], tally.bins[own]);
    if (own == 0u) atomicMax(histogram.brightest, tally.brightest);
}
