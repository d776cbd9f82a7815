//! Checks the calls of a module, and removes recursion that nothing reaches.

use crate::analysis::CallGraph;
use crate::error::{Result, bail, ensure};
use crate::ir::{GlobalMap, Module, Value};
use spirv::Decoration;

pub fn check_calls(module: &mut Module) -> Result {
    let calls = CallGraph::of(module);
    let is_entry_point = |&callee: &usize| module.is_entry_point(module.functions[callee].handle);
    let calls_entry_point = calls.callees.iter().flatten().any(is_entry_point);
    ensure!(!calls_entry_point, "an entry point is called");
    match calls.callees_first() {
        finite if finite.len() == module.functions.len() => Ok(()),
        finite => keep_only(module, &finite),
    }
}

/// The other functions call themselves, or call one that does.
fn keep_only(module: &mut Module, finite: &[usize]) -> Result {
    const RECURSION: &str = "a function calls itself, directly or through others";
    let globals = &module.globals;
    let mut goes = GlobalMap::default();
    for func in &module.functions {
        goes[func.handle] = true;
    }
    for &index in finite {
        goes[module.functions[index].handle] = false;
    }
    let is_entered = (module.entry_points.iter()).any(|entry| goes[entry.function]);
    ensure!(!is_entered || !globals.target.is_shader(), "{RECURSION}");

    let names_one = |args: &[Value]| args.iter().any(|&arg| goes[arg]);
    let is_exported = |handle| globals.is_decorated(handle, Decoration::LinkageAttributes);
    let is_needed = module.functions.iter().any(|func| match goes[func.handle] {
        true => is_exported(func.handle),
        false => (func.possible_calls().iter()).any(|&call| names_one(func.args(call))),
    });
    let is_strong = |&&global: &&Value| globals.debug_number(&globals[global]).is_none();
    let mut users = module.kept.iter().filter(is_strong).chain(&module.epilogue);
    let is_named = users.any(|&global| names_one(globals.args(global)));
    if is_entered || is_needed || is_named {
        bail!(Unsupported, "{RECURSION}");
    }
    module.retain_functions(|handle| !goes[handle]);
    Ok(())
}
