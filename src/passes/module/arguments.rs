//! Dead argument elimination and interprocedural constant propagation: drops the arguments that a
//! function does not use or always gets the same constant for, and a result that no caller uses or
//! that is always the same constant.

use crate::analysis::{CallSite, call_sites, may_replace_parameter, qualifiers};
use crate::ir::{Builder, Inst, Kind, Label, Module, Op, Value, ValueMap};
use crate::passes::Options;
use rustc_hash::FxHashSet;

pub fn run(module: &mut Module, _: &Options) -> bool {
    let sites = call_sites(module);
    if sites.iter().all(Vec::is_empty) {
        return false;
    }
    let uses = Vec::from_iter(module.functions.iter().map(|func| func.uses().clone()));
    let mut changed = false;
    for (index, sites) in sites.iter().enumerate().filter(|(_, own)| !own.is_empty()) {
        changed |= drop_parameters(module, index, sites, &uses[index]);
        let is_used = sites.iter().any(|site| uses[site.caller][site.call] > 0);
        changed |= drop_result(module, index, sites, is_used);
    }
    changed
}

/// The global that all the values are equal to, if there is one.
fn common_global(mut values: impl Iterator<Item = Value>) -> Option<Value> {
    let first = values.next()?;
    (first.is_global() && values.all(|value| value == first)).then_some(first)
}

fn drop_parameters(
    module: &mut Module,
    index: usize,
    sites: &[CallSite],
    uses: &ValueMap<u32>,
) -> bool {
    let mut changed = false;
    let params = module.functions[index].params.clone();
    for (position, param) in params.into_iter().enumerate().rev() {
        let argument = |site: &CallSite| module.code(site.caller).args(site.call)[1 + position];
        let code = module.code(index);
        let constant = common_global(sites.iter().map(argument))
            .filter(|&global| may_replace_parameter(code, param, qualifiers(code, global)));
        if constant.is_none() && uses[param] > 0 {
            continue;
        }
        for site in sites {
            let caller = &mut module.functions[site.caller];
            caller.retain_args(site.call, |_, own| own != 1 + position);
            caller.note_change();
        }
        changed = module.edit(index, |b| {
            b.func.params.remove(position);
            match constant {
                Some(constant) => b.replace(param, constant),
                None => drop_records(b, param),
            }
            b.retype(b.ty(b.func.handle));
            true
        });
    }
    changed
}

fn drop_records(b: &mut Builder, subject: Value) {
    b.rewrite_all(|b, value| {
        if !b.func.args(value).contains(&subject) {
            b.place(value);
        }
    });
}

fn drop_result(module: &mut Module, index: usize, sites: &[CallSite], is_used: bool) -> bool {
    let func = &module.functions[index];
    let ty = module.globals[func.handle].ty;
    let info = module.globals.info(ty);
    let returns = func.all(Op::ReturnValue);
    let constant = common_global(returns.iter().map(|&value| func[value].args[0]));
    if info.kind == Kind::Void || !info.is_plain_data() || is_used && constant.is_none() {
        return false;
    }
    let result = constant.unwrap_or_else(|| module.globals.undef(ty));
    let void = module.globals.void_type();
    for sites in sites.chunk_by(|a, b| a.caller == b.caller) {
        module.edit(sites[0].caller, |b| {
            let calls: FxHashSet<Value> = sites.iter().map(|site| site.call).collect();
            let replacement = |value| calls.contains(&value).then_some(result);
            b.func.substitute(Label::BODY, replacement);
            for site in sites {
                let call = &mut b.func[site.call];
                *call = Inst {
                    loc: call.loc,
                    args: call.args,
                    ..Inst::new(call.op, void, [])
                };
            }
            true
        });
    }
    module.edit(index, |b| {
        for value in returns {
            b.func[value].op = Op::Return;
            b.func.set_args(value, &[]);
        }
        b.retype(void);
        true
    })
}
