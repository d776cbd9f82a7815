//! Passes over SSA values.

pub mod dead_code;
pub mod mark_exact;
pub mod simplify;
