//! Who calls whom.

use crate::ir::{Label, Module, Op};

/// Functions are named by their index in the module.
pub struct CallGraph {
    /// What each function calls, once for each call.
    pub callees: Vec<Vec<usize>>,
}

impl CallGraph {
    pub fn of(module: &Module) -> Self {
        let mut callees = vec![Vec::new(); module.functions.len()];
        for (func, callees) in module.functions.iter().zip(&mut callees) {
            func.walk(Label::BODY, &mut |_, inst| {
                if inst.op == Op::FunctionCall {
                    callees.extend(module.globals.function_index(inst.args[0]));
                }
            });
        }
        Self { callees }
    }

    /// All functions, each after those that it calls. `None` if one is recursive.
    pub fn callees_first(&self) -> Option<Vec<usize>> {
        let count = self.callees.len();
        let mut callers = vec![Vec::new(); count];
        for (caller, callees) in self.callees.iter().enumerate() {
            callees
                .iter()
                .for_each(|&callee| callers[callee].push(caller));
        }
        let mut waiting: Vec<usize> = self.callees.iter().map(Vec::len).collect();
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
}
