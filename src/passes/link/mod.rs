//! Optimizes what one stage of a pipeline passes to the next.
//!
//! Varyings are matched scalar by scalar, by location and component, so the two sides may group
//! them differently. Built-ins do not count as varyings, and never change.

pub mod propagate;
pub mod reads;
pub mod stages;
pub mod trim;
pub mod varyings;
mod writes;
