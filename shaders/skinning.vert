#version 450
// Linear blend skinning with four joints a vertex.

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 texture_coordinate;
layout(location = 3) in uvec4 joints;
layout(location = 4) in vec4 weights;
layout(location = 0) out vec3 world_position;
layout(location = 1) out vec3 world_normal;
layout(location = 2) out vec2 uv;
invariant gl_Position;

layout(push_constant) uniform Camera { mat4 view_projection; } camera;
layout(std430, binding = 4) readonly buffer Pose { mat4 joints[]; } pose;

struct Vertex {
    vec3 position;
    vec3 normal;
};

Vertex transformed(Vertex vertex, mat4 transform) {
    Vertex result;
    result.position = (transform * vec4(vertex.position, 1.0)).xyz;
    result.normal = (transform * vec4(vertex.normal, 0.0)).xyz;
    return result;
}

void accumulate(inout Vertex sum, Vertex vertex, float weight) {
    sum.position += vertex.position * weight;
    sum.normal += vertex.normal * weight;
}

void main() {
    Vertex rest = Vertex(position, normal);
    Vertex skinned = Vertex(vec3(0.0), vec3(0.0));
    for (int i = 0; i < 4; i++) {
        if (weights[i] == 0.0) break;
        accumulate(skinned, transformed(rest, pose.joints[joints[i]]), weights[i]);
    }
    world_position = skinned.position;
    world_normal = normalize(skinned.normal);
    uv = texture_coordinate;
    gl_Position = camera.view_projection * vec4(skinned.position, 1.0);
}
