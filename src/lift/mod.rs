//! SPIR-V to IR.
//!
//! This is the trust boundary: it checks ids, operand counts, types, dominance and nesting, so
//! that passes can index without doubt.

mod annotations;
mod body;
mod cfg;
mod declarations;
mod escapes;
mod function;
mod lines;
mod preamble;
mod structure;
mod symbols;
mod unstructured;

use crate::analysis::CallGraph;
use crate::error::{Result, ensure};
use crate::ir::{Globals, Module, Op, Target, Value};
use crate::spv::Binary;
use symbols::Symbols;

/// Lifts a module whose control flow nests at most `max_depth` deep. `target` has the user's part.
pub fn lift(binary: &Binary, target: Target, max_depth: usize) -> Result<Module> {
    binary.check_known()?;
    let target = Target {
        version: binary.version(),
        ..target
    };
    let mut lifter = Lifter {
        symbols: Symbols::new(binary)?,
        module: Module {
            generator: binary.generator(),
            globals: Globals::new(target, binary.first_function()),
            functions: Vec::new(),
            entry_points: Vec::new(),
            preamble: Vec::new(),
            kept: Vec::new(),
            epilogue: Vec::new(),
        },
        binary,
        max_depth,
    };
    let declarations = lifter.preamble()?;
    let functions = lifter.declarations(declarations)?;
    let functions = lifter.function_headers(functions)?;
    lifter.entry_points(declarations)?;
    lifter.function_bodies(&functions)?;

    let module = lifter.module;
    let is_defined = |index| module.globals[Value::global(index)].op != Op::Forward;
    ensure!(
        (0..module.globals.len()).all(is_defined),
        "a declaration refers to an id that is never declared"
    );
    let calls = CallGraph::of(&module);
    ensure!(
        !calls.is_recursive(),
        "a function calls itself, directly or through others"
    );
    let is_entry_point = |&callee: &usize| module.is_entry_point(module.functions[callee].handle);
    ensure!(
        !calls.callees.iter().flatten().any(is_entry_point),
        "an entry point is called"
    );
    Ok(module)
}

struct Lifter<'a> {
    binary: &'a Binary<'a>,
    symbols: Symbols<'a>,
    module: Module,
    max_depth: usize,
}
