//! Removes the stores to `Private` and `Workgroup` variables that nothing reads.

use super::split::has_free_layout;
use crate::analysis::{Use, module_variable_uses, root_of};
use crate::ir::{Label, Module, Op, ValueMap};
use crate::passes::Options;

pub fn run(module: &mut Module, _: &Options) -> bool {
    let mut is_needed = ValueMap::default();
    let mut stored = Vec::new();
    module_variable_uses(module, |code, variable, _, role| match role {
        Use::Store if has_free_layout(code, variable) => stored.push(variable),
        _ => is_needed[variable] = true,
    });
    if stored.iter().all(|&variable| is_needed[variable]) {
        return false;
    }
    for index in module.trees() {
        module.edit(index, |b| {
            let mut changed = false;
            b.rewrite_tree(Label::BODY, &mut |b, value| {
                let inst = &b.func[value];
                let root = (inst.op == Op::Store).then(|| root_of(b.code(), inst.args[0]));
                match root
                    .is_some_and(|root| b.globals[root].op == Op::Variable && !is_needed[root])
                {
                    true => changed = true,
                    false => b.place(value),
                }
            });
            changed
        });
    }
    true
}
