//! Passes over SSA values.

pub mod dead_code;
pub mod mark_exact;
pub mod shrink_vectors;
pub mod simplify;
