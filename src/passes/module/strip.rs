//! Removes what only describes the code.

use crate::ir::{Globals, Label, Module, Op, Value};

fn is_debug_info(globals: &Globals, global: Value) -> bool {
    globals.debug_number(&globals[global]).is_some()
}

pub fn has_debug_info(module: &Module) -> bool {
    let globals = &module.globals;
    (0..globals.len())
        .map(Value::global)
        .any(|global| globals[global].op == Op::Location || is_debug_info(globals, global))
}

/// Removes lines, scopes and the descriptions of variables and types. Names stay.
pub fn debug_info(module: &mut Module) {
    let globals = &mut module.globals;
    for list in [&mut module.kept, &mut module.epilogue] {
        list.retain(|&global| !is_debug_info(globals, global));
    }
    for global in (1..globals.len()).map(Value::global) {
        globals[global].loc = Value::NONE;
    }
    for func in &mut module.functions {
        func.debug_definition = None;
        for value in (0..func.value_count()).map(Value::local) {
            func[value].loc = Value::NONE;
        }
    }
    for index in module.trees() {
        module.edit(index, |b| {
            b.rewrite_tree(Label::BODY, &mut |b, value| {
                if !b.func[value].op.is_debug() {
                    b.place(value);
                }
            });
            false
        });
    }
}
