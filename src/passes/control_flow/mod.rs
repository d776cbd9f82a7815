//! Passes that reshape the tree.

pub mod if_to_select;
pub mod opt_if;
pub mod scopes;
pub mod unroll;
