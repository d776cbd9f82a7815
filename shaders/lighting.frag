#version 450
// Forward shading of one material with a few lights, a shadow map and fog.

layout(location = 0) in vec3 world_position;
layout(location = 1) in vec3 world_normal;
layout(location = 2) in vec2 uv;
layout(location = 0) out vec4 color;

const int MAX_LIGHTS = 8;
const float PI = 3.14159265;

struct Light {
    vec4 position; // w is 0 for a sun, whose position is a direction
    vec3 radiance;
    float range;
};

layout(binding = 0) uniform Scene {
    mat4 shadow_transform;
    vec3 eye;
    int light_count;
    vec4 fog; // color and density
    Light lights[MAX_LIGHTS];
} scene;
layout(binding = 1) uniform sampler2D albedo_map;
layout(binding = 2) uniform sampler2D material_map;
layout(binding = 3) uniform sampler2DShadow shadow_map;

struct Surface {
    vec3 albedo;
    vec3 normal;
    vec3 to_eye;
    float roughness;
    float metalness;
};

float saturate(float x) { return clamp(x, 0.0, 1.0); }
float square(float x) { return x * x; }

float falloff(Light light, float distance) {
    if (light.position.w == 0.0) return 1.0;
    if (distance >= light.range) return 0.0;
    return square(saturate(1.0 - square(square(distance / light.range)))) / (1.0 + square(distance));
}

float sunlight() {
    vec4 projected = scene.shadow_transform * vec4(world_position, 1.0);
    vec3 coordinate = projected.xyz / projected.w;
    if (coordinate.z > 1.0) return 1.0;
    float lit = 0.0;
    for (int tap = 0; tap < 4; tap++) {
        vec2 offset = (vec2(tap & 1, tap >> 1) - 0.5) / 2048.0;
        lit += textureLod(shadow_map, vec3(coordinate.xy + offset, coordinate.z), 0.0);
    }
    return lit / 4.0;
}

vec3 reflected(Surface surface, vec3 to_light) {
    vec3 halfway = normalize(surface.to_eye + to_light);
    float facing = saturate(dot(surface.normal, to_light));
    float alpha2 = square(square(surface.roughness));
    float lobe = alpha2 / (PI * square(square(saturate(dot(surface.normal, halfway))) * (alpha2 - 1.0) + 1.0));
    vec3 head_on = mix(vec3(0.04), surface.albedo, surface.metalness);
    vec3 fresnel = head_on + (1.0 - head_on) * pow(1.0 - saturate(dot(surface.to_eye, halfway)), 5.0);
    vec3 diffuse = surface.albedo * (1.0 - surface.metalness) / PI;
    return (diffuse + fresnel * lobe * 0.25) * facing;
}

void main() {
    vec4 base = texture(albedo_map, uv);
    vec2 material = texture(material_map, uv).xy;
    if (base.a < 0.5) discard;

    Surface surface;
    surface.albedo = base.rgb;
    surface.normal = normalize(world_normal);
    surface.to_eye = normalize(scene.eye - world_position);
    surface.roughness = max(material.x, 0.05);
    surface.metalness = material.y;

    vec3 total = vec3(0.0);
    for (int i = 0; i < min(scene.light_count, MAX_LIGHTS); i++) {
        Light light = scene.lights[i];
        vec3 to_light = light.position.xyz - world_position * light.position.w;
        float strength = falloff(light, length(to_light));
        if (strength == 0.0) continue;
        if (i == 0) strength *= sunlight();
        total += reflected(surface, normalize(to_light)) * light.radiance * strength;
    }
    float clear = exp(-scene.fog.w * length(scene.eye - world_position));
    color = vec4(mix(scene.fog.rgb, total, saturate(clear)), 1.0);
}
