//! Global-to-local demotion: turns `Private` variables into locals where only entry points use
//! them.
//!
//! An entry point runs once and nothing calls it, so the two kinds live equally long there.

use crate::analysis::{ComplexUseOptions, has_free_layout, module_variable_uses};
use crate::ir::{Builder, Class, Code, GlobalMap, Inst, Module, Op, Value};
use crate::passes::Options;

#[derive(Clone, Copy, Default, PartialEq)]
enum Users {
    #[default]
    None,
    EntryPoints,
    Others,
}

pub fn run(module: &mut Module, _: &Options) -> bool {
    let is_candidate = |code: Code, variable| {
        code.info(variable).class == Class::PRIVATE && has_free_layout(code, variable)
    };
    let mut users = GlobalMap::default();
    module_variable_uses(module, is_candidate, |code, variable, _, role| {
        let is_local = module.is_entry_point(code.func.handle)
            && !role.is_complex(ComplexUseOptions::default());
        users[variable] = match is_local && users[variable] != Users::Others {
            true => Users::EntryPoints,
            false => Users::Others,
        };
    });
    let is_demoted = |&global: &Value| users[global] == Users::EntryPoints;
    let any = module.kept.iter().any(is_demoted);
    let mut changed = false;
    for index in module.trees().into_iter().filter(|_| any) {
        changed |= module.is_entry_point(module.functions[index].handle)
            && module.edit(index, |b| localize(b, &users));
    }
    changed
}

fn localize(b: &mut Builder, users: &GlobalMap<Users>) -> bool {
    let mut locals: GlobalMap<Value> = GlobalMap::default();
    let mut initializers = Vec::new();
    let before = b.func.variables.len();
    let takes_pointer = |op| matches!(op, Op::Load | Op::Store | Op::AccessChain);
    b.rewrite_each(takes_pointer, |b, value| {
        b.place(value);
        let pointer = b.func[value].args[0];
        if pointer.is_global() && users[pointer] == Users::EntryPoints {
            if locals[pointer].is_none() {
                let (local, global) = (b.variable(b.code().pointee(pointer)), b.globals[pointer]);
                initializers.extend(global.args[1].some().map(|value| (local, value)));
                let Inst { ty, args, .. } = b.func[local];
                b.func[local] = Inst { ty, args, ..global };
                locals[pointer] = local;
            }
            b.func.set_arg(value, 0, locals[pointer]);
        }
        b.follow_base_class(value);
    });
    b.prepend(|b| {
        for (local, initializer) in initializers {
            b.store(local, initializer);
        }
    });
    b.func.variables.len() > before
}
