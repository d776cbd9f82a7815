//! Passes that replace what a target lacks.

pub mod atomic_counters;
pub mod continues;
pub mod far_jumps;
pub mod hlsl;
pub mod masked_stores;
pub mod wide_phis;
