//! Keeps one entry point. The others become ordinary functions, which nothing calls.

use crate::error::{Result, bail};
use crate::ir::{EntryPoint, Module, Op};

pub fn keep(module: &mut Module, name: &str) -> Result {
    let name_of = |entry: &EntryPoint| module.globals.text(entry.name);
    let names: Vec<String> = module.entry_points.iter().map(name_of).collect();
    module.entry_points.retain(|entry| name_of(entry) == name);
    let function = match &module.entry_points[..] {
        [entry] => entry.function,
        [] => bail!(
            Options,
            "there is no entry point {name:?}; the module has {names:?}"
        ),
        several => bail!(Options, "{} entry points are named {name:?}", several.len()),
    };
    module.preamble.retain(|inst| {
        !matches!(inst.op, Op::ExecutionMode | Op::ExecutionModeId) || inst.args[0] == function
    });
    Ok(())
}
