//! Passes that work across functions.

pub mod arguments;
pub mod entry_point;
pub mod inline;
pub mod merge_functions;
pub mod pass_by_value;
pub mod pure_calls;
pub mod remove_members;
pub mod remove_unused;
pub mod spec_values;
pub mod specialize;
pub mod strip;
pub mod trim_capabilities;
