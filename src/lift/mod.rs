//! SPIR-V to IR.
//!
//! This is the trust boundary: it checks ids, operand counts, types, dominance and nesting, so
//! that passes can index without doubt.

mod annotations;
mod body;
mod cfg;
mod common;
mod declarations;
mod escapes;
mod function;
mod lines;
mod nesting;
mod placement;
mod preamble;
mod recursion;
mod structure;
mod symbols;
mod unmodelled;
mod unstructured;

use crate::error::{Result, bail};
use crate::ir::{Globals, Module, Op, Target, Value};
use crate::spv::Binary;
use symbols::Symbols;

/// Lifts a module whose control flow nests at most `max_depth` deep. `target` has the user's part.
pub fn lift(binary: &Binary, target: Target, max_depth: usize) -> Result<Module> {
    binary.check_known()?;
    unmodelled::check_modelled(binary)?;
    let target = Target {
        version: binary.version(),
        ..target
    };
    let lifter = Lifter {
        symbols: Symbols::new(binary)?,
        module: Module {
            generator: binary.generator(),
            globals: Globals::new(target, binary.first_function()),
            functions: Vec::new(),
            entry_points: Vec::new(),
            preamble: Vec::new(),
            kept: Vec::with_capacity(binary.first_function()),
            epilogue: Vec::new(),
        },
        binary,
        max_depth,
    };
    (lifter.finish()).map_err(|error| unmodelled::give_benefit_of_doubt(binary, error))
}

struct Lifter<'a> {
    binary: &'a Binary<'a>,
    symbols: Symbols<'a>,
    module: Module,
    max_depth: usize,
}

impl Lifter<'_> {
    fn finish(mut self) -> Result<Module> {
        let declarations = self.preamble()?;
        let functions = self.declarations(declarations)?;
        let functions = self.function_headers(functions)?;
        self.entry_points(declarations)?;
        self.function_bodies(&functions)?;

        let mut module = self.module;
        let is_defined = |index| module.globals[Value::global(index)].op != Op::Forward;
        if !(0..module.globals.len()).all(is_defined) {
            bail!(
                Unsupported,
                "a declaration refers to an id inside a function"
            );
        }
        recursion::check_calls(&mut module)?;
        Ok(module)
    }
}
