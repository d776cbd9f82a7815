//! Passes that work across functions.

pub mod inline;
pub mod remove_unused;
