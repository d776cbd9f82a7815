//! Invariance propagation: marks all that feeds an `Invariant` output as exact, and so frees the
//! other code for inexact float rules. Two shaders that compute a position alike must still agree
//! on it.
//!
//! Whatever leaves a function through memory, a call or a return may reach such an output. Only
//! stores to other outputs are known not to.

use crate::analysis::{Liveness, Use, root_of, variable_uses};
use crate::ir::{Class, Flags, Inst, Label, Module, Op};
use crate::passes::Options;

pub fn run(module: &mut Module, _: &Options) -> bool {
    if !std::mem::take(&mut module.globals.target.awaits_exact_marks) {
        return false;
    }
    let mut reads_outputs = false;
    for index in 0..module.functions.len() {
        let code = module.code(index);
        variable_uses(code, |variable, _, role| {
            reads_outputs |= role != Use::Store && code.info(variable).class == Class::OUTPUT;
        });
    }
    module.edit_trees(|b| {
        let code = b.code();
        let is_other_output = |store: &Inst| {
            let root = root_of(code, store.args[0]);
            root.is_global()
                && code.info(root).class == Class::OUTPUT
                && !code.globals.is_invariant_output(root)
        };
        let needed = Liveness::new(code, |inst| {
            inst.op != Op::Store || reads_outputs || !is_other_output(inst)
        });
        let mut exact = Vec::new();
        code.func.walk(Label::BODY, &mut |value, _| {
            exact.extend(needed.is_live(value).then_some(value))
        });
        exact
            .into_iter()
            .for_each(|value| b.func[value].flags |= Flags::EXACT);
        true
    });
    module.touch_all();
    true
}
