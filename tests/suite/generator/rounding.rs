//! Adds `FPRoundingMode`, which GLSL cannot express. Results stay the same, since all are exact.

use crate::tools::find;
use spirv::{Decoration, FPRoundingMode, Op};

/// Decorates each conversion to a half that is stored. glslang gives such a value no other user.
pub fn round_stored_halves(module: &[u32]) -> Vec<u32> {
    let operands_of = |op| find(module, op).into_iter().map(|at| &module[at + 1..]);
    let is_half = |ty| operands_of(Op::TypeFloat).any(|float| float[..2] == [ty, 16]);
    let is_stored = |value| operands_of(Op::Store).any(|store| store[1] == value);
    let decorations = operands_of(Op::FConvert)
        .filter(|conversion| is_half(conversion[0]) && is_stored(conversion[1]))
        .flat_map(|conversion| {
            [
                4 << 16 | Op::Decorate as u32,
                conversion[1],
                Decoration::FPRoundingMode as u32,
                FPRoundingMode::RTZ as u32,
            ]
        });
    let (before, after) = module.split_at(find(module, Op::Decorate)[0]);
    [before, &Vec::from_iter(decorations), after].concat()
}
