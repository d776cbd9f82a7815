//! A SPIR-V optimizer built on an SSA IR in the style of Mesa's NIR.
//!
//! An [`Optimizer`] holds the options. It can be shared between threads, prints nothing, and gives
//! an [`Error`] for a bad module.
//!
//! ```
//! use spv_nir_opt::{Level, Optimizer};
//!
//! let input = std::fs::read("shaders/lighting.frag.spv")?;
//! let output = Optimizer::new().level(Level::Size).optimize_bytes(&input)?;
//! assert!(output.size().bytes < output.input_size().bytes);
//! let code: &[u32] = output.words();
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | Feature | Adds |
//! |---|---|
//! | `build` | `Build`, which optimizes a folder from `build.rs` |
//! | `source` | WGSL and GLSL input, through naga |
//! | `rspirv-0_13` | That version's `dr::Module` as an [`Interchange`], and the crate as `rspirv_0_13` |
//! | `cli` | The `spv-nir-opt` program |
//!
//! All are on by default. Without them the library needs neither clap, rayon nor naga.

#![forbid(unsafe_code)]

mod analysis;
#[cfg(feature = "build")]
mod build_script;
mod counters;
mod error;
#[cfg(any(feature = "build", feature = "cli"))]
#[doc(hidden)]
pub mod folder;
mod include;
mod interchange;
mod ir;
mod language;
mod lift;
mod linker;
mod lower;
mod optimizer;
mod options;
mod output;
mod passes;
mod pipeline;
mod prepared;
#[cfg(feature = "source")]
mod source;
mod specialization;
mod spv;
mod stack;
mod text;
mod validator;

#[cfg(feature = "build")]
pub use build_script::Build;
pub use counters::{CounterBindings, CounterBuffer};
pub use error::{Cause, Error};
pub use interchange::Interchange;
pub use language::Language;
pub use options::Optimizer;
pub use output::{Output, Size, Warning};
pub use pipeline::{Level, Pass};
pub use prepared::Prepared;
#[cfg(feature = "rspirv-0_13")]
pub use rspirv as rspirv_0_13;
#[cfg(feature = "source")]
pub use source::{BoundsChecks, SourceOptions};
pub use specialization::{SpecValue, Specialization};
pub use validator::Validator;
