//! The language in which the algebraic rules are written.

use crate::analysis::float_to_bits;
use crate::ir::{Op, Scalar, TypeInfo, Value};

#[derive(Clone, Copy, Debug)]
pub enum Term {
    /// Any value, but the same one wherever the slot recurs.
    Any(usize),
    /// Likewise, any constant.
    Constant(usize),
    /// This number in every lane, as an integer, a float or a boolean.
    Number(f64),
    Apply(Op, &'static [Term]),
}

pub const SLOTS: usize = 6;

/// The value that each slot has matched.
pub type Slots = [Value; SLOTS];

/// The bits of a number in one lane of a type.
pub fn number_bits(number: f64, info: &TypeInfo) -> Option<u64> {
    match info.scalar {
        Scalar::Float => float_to_bits(number, info.width),
        Scalar::Other => None,
        _ => Some(number as i64 as u64 & u64::MAX >> (64 - info.width)),
    }
}
