//! Passes that replace what a target lacks.

pub mod atomic_counters;
pub mod hlsl;
pub mod masked_stores;
pub mod wide_phis;
