//! A SPIR-V optimizer built on an SSA IR in the style of Mesa's NIR.
//!
//! ```no_run
//! use spv_nir_opt::{Level, Optimizer};
//!
//! let input = std::fs::read("shader.spv")?;
//! let output = Optimizer::new().level(Level::Size).optimize_bytes(&input)?;
//! std::fs::write("shader.opt.spv", output.to_bytes())?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

mod analysis;
mod counters;
mod error;
mod ir;
mod lift;
mod lower;
mod optimizer;
mod output;
mod passes;
mod pipeline;
mod spv;

pub use counters::{CounterBindings, CounterBuffer};
pub use error::{Cause, Error};
pub use optimizer::Optimizer;
pub use output::{Output, Size, Warning};
pub use pipeline::{Level, Pass};
