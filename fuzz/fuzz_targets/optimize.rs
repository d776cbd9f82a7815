//! Whatever lift accepts, the passes, the verifier and lowering must survive.
#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};
use spv_nir_opt::{CounterBindings, Level, Optimizer};

fuzz_target!(|bytes: &[u8]| {
    // The generator's word means nothing to the optimizer, so it can choose the options.
    let [choice, more] = [8, 9].map(|at| bytes.get(at).copied().unwrap_or_default());
    let level = [Level::Speed, Level::Size, Level::Speed, Level::None][usize::from(choice % 4)];
    let mut optimizer = Optimizer::new()
        .level(level)
        .lower_64bit_phis(choice & 4 != 0)
        .freeze_spec_constants(more & 1 != 0)
        .strip_debug(more & 2 != 0)
        .canonicalize_ids(more & 4 != 0)
        .legalize_hlsl(more & 24 == 24);
    if choice & 24 == 24 {
        optimizer = optimizer.lower_atomic_counters(CounterBindings::by_binding(1, 0));
    }
    let _ = optimizer.optimize_bytes(bytes);
});

// Most changes of single bytes break the framing. Copying a word keeps it, and reaches the passes.
fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let words = size / 4;
    if words < 8 || seed.is_multiple_of(4) {
        return fuzzer_mutate(data, size, max_size) / 4 * 4;
    }
    let to = (seed >> 2) as usize % words;
    let from = (to + words - 1 - (seed >> 24) as usize % words.min(48)) % words;
    data.copy_within(from * 4..from * 4 + 4, to * 4);
    size
});
