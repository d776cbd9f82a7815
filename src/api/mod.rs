//! The public interface: an optimizer, what it does, and what it gives back.

pub mod interchange;
mod linker;
mod optimizer;
pub mod options;
pub mod output;
pub mod prepared;
pub mod validator;
