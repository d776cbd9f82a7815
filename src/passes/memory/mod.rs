//! Passes over the loads and stores that stay.

pub mod copy_propagation;
pub mod dead_writes;

/// How many accesses a pass keeps in mind, which keeps it linear.
const WINDOW: usize = 48;
