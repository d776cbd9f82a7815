@group(0) @binding(0) var<storage, read_write> numbers: array<u32>;

fn steps_to_one(start: u32) -> u32 {
    var steps = 0u;
    for (var n = start; n > 1u; steps++) {
        n = select(3u * n + 1u, n / 2u, n % 2u == 0u);
    }
    return steps;
}

@compute @workgroup_size(1)
fn main(@builtin(global_invocation_id) id: vec3u) {
    numbers[id.x] = steps_to_one(numbers[id.x]);
}
