#version 450
// One direction of an edge-preserving blur, through a tile in shared memory.

const int TILE = 64;
const int RADIUS = 3;
layout(local_size_x = TILE) in;
layout(constant_id = 0) const bool VERTICAL = false;

layout(binding = 0, rgba16f) readonly uniform image2D source;
layout(binding = 1, rgba16f) writeonly uniform image2D target;
layout(push_constant) uniform Settings { float sharpness; } settings;

shared vec4 tile[TILE + 2 * RADIUS];

ivec2 pixel(int along) {
    ivec2 position = ivec2(int(gl_WorkGroupID.x) * TILE + along, gl_WorkGroupID.y);
    return VERTICAL ? position.yx : position;
}

vec4 fetch(int along) {
    return imageLoad(source, clamp(pixel(along), ivec2(0), imageSize(source) - 1));
}

float luminance(vec3 color) { return dot(color, vec3(0.2126, 0.7152, 0.0722)); }

float weight(int offset, vec3 center, vec3 neighbour) {
    float sigma = float(RADIUS) * 0.5;
    float difference = abs(luminance(center) - luminance(neighbour));
    return exp(-float(offset * offset) / (2.0 * sigma * sigma) - difference * settings.sharpness);
}

void main() {
    int index = int(gl_LocalInvocationID.x);
    tile[index] = fetch(index - RADIUS);
    if (index < 2 * RADIUS) tile[index + TILE] = fetch(index + TILE - RADIUS);
    barrier();

    vec4 center = tile[index + RADIUS];
    vec4 sum = vec4(0.0);
    for (int offset = -RADIUS; offset <= RADIUS; offset++) {
        vec3 neighbour = tile[index + RADIUS + offset].rgb;
        sum += vec4(neighbour, 1.0) * weight(offset, center.rgb, neighbour);
    }
    if (any(greaterThanEqual(pixel(index), imageSize(target)))) return;
    imageStore(target, pixel(index), vec4(sum.rgb / sum.a, center.a));
}
