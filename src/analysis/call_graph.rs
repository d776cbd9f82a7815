//! Who calls whom.

use crate::ir::{Code, Label, Module, Op};

/// The functions that one calls, by index, once for each call.
pub fn callees(code: Code) -> Vec<usize> {
    let mut callees = Vec::new();
    code.func.walk(Label::BODY, &mut |_, inst| {
        if inst.op == Op::FunctionCall {
            callees.extend(code.globals.function_index(inst.args[0]));
        }
    });
    callees
}

/// All functions, each after those that it calls. `None` if one is recursive.
pub fn callees_first(module: &Module) -> Option<Vec<usize>> {
    let count = module.functions.len();
    let mut callers = vec![Vec::new(); count];
    let mut waiting = vec![0; count];
    for (caller, waiting) in waiting.iter_mut().enumerate() {
        for callee in callees(module.code(caller)) {
            callers[callee].push(caller);
            *waiting += 1;
        }
    }
    let mut order: Vec<usize> = (0..count).filter(|&index| waiting[index] == 0).collect();
    let mut done = 0;
    while let Some(&callee) = order.get(done) {
        done += 1;
        for &caller in &callers[callee] {
            waiting[caller] -= 1;
            if waiting[caller] == 0 {
                order.push(caller);
            }
        }
    }
    (order.len() == count).then_some(order)
}
