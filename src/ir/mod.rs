//! The intermediate representation: SSA values in a tree of structured control flow.
//!
//! `docs/architecture.md` explains the design, and `verify.rs` lists the invariants.

mod builder;
mod census;
mod clone;
mod code;
mod constants;
mod decorations;
mod effects;
mod function;
mod globals;
mod inst;
mod location;
mod module;
mod print;
mod replace;
mod rewrite;
mod target;
mod typecheck;
mod types;
mod value;
mod verify;

pub use crate::spv::Op;
pub use builder::Builder;
pub use clone::Cloner;
pub use code::Code;
pub use decorations::{Annotation, Decorations};
pub use effects::Effect;
pub use function::{Function, Label, LabelMap, Place};
pub use globals::{Data, Globals};
pub use inst::{Args, Flags, Inst};
pub use location::Location;
pub use module::{EntryPoint, Module};
pub use rewrite::Stop;
pub use target::Target;
pub use typecheck::typecheck;
pub use types::{Class, Kind, Scalar, Traits, Type, TypeInfo};
pub use value::{Value, ValueMap, ValueSet};
pub use verify::verify;
