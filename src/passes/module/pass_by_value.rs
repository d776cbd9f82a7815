//! Argument promotion: passes a value where a function took a pointer to its caller's variable.
//! GLSL front ends pass every argument that way, which keeps both sides out of SSA.
//!
//! ```text
//! t = a; f(&t)             →   f(a)
//! t = a; g(&t); use(t)     →   use(g(a))      if g returned nothing
//! ```

use crate::analysis::{
    CallGraph, CallSite, Use, call_sites, may_replace_parameter, root_of, variable_uses,
};
use crate::ir::{
    Builder, Class, Code, Flags, Inst, Kind, Label, Module, Op, Traits, Type, Value, ValueMap,
};
use crate::passes::Options;
use rustc_hash::FxHashSet;
use std::cell::OnceCell;

/// The positions of the parameters that become values, and of the one that also becomes the result.
#[derive(Clone, Default)]
struct Plan {
    promoted: Vec<usize>,
    returned: Option<usize>,
}

pub fn run(module: &mut Module, _: &Options) -> bool {
    let sites = call_sites(module);
    // A kernel can reach a variable through pointers that it keeps in memory.
    if sites.iter().all(Vec::is_empty) || !module.globals.target.is_shader() {
        return false;
    }
    // A caller has not been rewritten yet when its callees ask.
    let temporaries = vec![OnceCell::new(); sites.len()];
    let graph = CallGraph::of(module);
    let mut plans = vec![Plan::default(); sites.len()];
    // Once a callee takes values, its caller no longer passes its own parameters on.
    for index in graph.callees_first() {
        let takes_values = |&callee: &usize| !plans[callee].promoted.is_empty();
        if graph.callees[index].iter().any(takes_values) {
            module.edit(index, |b| rewrite_calls(b, &plans));
        }
        plans[index] = Plan::of(module, index, &sites[index], &temporaries);
        module.edit(index, |b| plans[index].rewrite_callee(b));
    }
    plans.iter().any(|plan| !plan.promoted.is_empty())
}

/// The variables that are set just before a call and that only this call reads.
fn temporaries(code: Code) -> FxHashSet<Value> {
    let (mut found, mut reads) = (FxHashSet::default(), ValueMap::<u32>::default());
    stored_arguments(code, Label::BODY, &mut ValueMap::default(), &mut found);
    if !found.is_empty() {
        variable_uses(code, |variable, _, role| {
            if variable.is_local() {
                reads[variable] += u32::from(role != Use::Store);
            }
        });
    }
    found.retain(|&variable| reads[variable] == 1);
    found
}

/// Finds the pointers that a call gets after their latest whole store, in that store's arm.
fn stored_arguments(
    code: Code,
    arm: Label,
    stored_in: &mut ValueMap<Option<Label>>,
    found: &mut FxHashSet<Value>,
) {
    for &value in &code.func[arm].insts {
        match (code.func[value].op, code.func.args(value)) {
            (Op::Store, &[pointer, _, Inst::WHOLE]) if pointer.is_local() => {
                stored_in[pointer] = Some(arm)
            }
            (Op::FunctionCall, args) => {
                found.extend(args.iter().filter(|&&arg| stored_in[arg] == Some(arm)))
            }
            _ => {}
        }
        for &inner in code.func.arms(value) {
            stored_arguments(code, inner, stored_in, found);
        }
    }
}

#[derive(Clone, Copy, Default)]
struct Access {
    is_written: bool,
    needs_memory: bool,
}

fn accesses(code: Code) -> ValueMap<Access> {
    let mut accesses = ValueMap::<Access>::default();
    code.func.walk_with_phis(Label::BODY, &mut |_, inst| {
        if inst.op.is_numeric() || inst.op.is_debug() {
            return;
        }
        for (index, &arg) in code.args_of(inst).iter().enumerate() {
            let root = root_of(code, arg);
            if code.func.op(root) != Op::FunctionParameter {
                continue;
            }
            let access = &mut accesses[root];
            if inst.op == Op::AccessChain {
                access.needs_memory |= !code.globals.is_constant(inst.args[1])
                    && code.globals.info(code.pointee(arg)).kind != Kind::Vector;
            } else {
                let role = Use::of(inst, index);
                access.is_written |= role != Use::Load;
                access.needs_memory |= !matches!(role, Use::Load | Use::Store);
            }
        }
    });
    accesses
}

impl Plan {
    fn of(
        module: &Module,
        index: usize,
        sites: &[CallSite],
        known: &[OnceCell<FxHashSet<Value>>],
    ) -> Self {
        let (code, mut plan) = (module.code(index), Self::default());
        let params = &code.func.params;
        let is_pointer = |&position: &usize| code.info(params[position]).class == Class::FUNCTION;
        let pointers: Vec<usize> = (0..params.len()).filter(is_pointer).collect();
        if sites.is_empty() || pointers.is_empty() {
            return plan;
        }
        let accesses = accesses(code);
        let argument = |site: &CallSite, position: usize| {
            module.functions[site.caller].args(site.call)[1 + position]
        };
        for &position in &pointers {
            let (param, access) = (params[position], accesses[params[position]]);
            let pointee = code.globals.info(code.pointee(param));
            let conflicts = |&other: &usize| {
                other != position
                    && (access.is_written || accesses[params[other]].is_written)
                    && sites.iter().any(|site| {
                        let pair = [position, other].map(|own| argument(site, own));
                        may_alias(module.code(site.caller), pair)
                    })
            };
            // That rules out matrices too, which crash an Adreno driver when passed by value.
            let is_value = !matches!(pointee.kind, Kind::None | Kind::Opaque)
                && (pointee.traits - Traits::INVARIANT).is_empty();
            if access.needs_memory
                || !is_value
                || !may_replace_parameter(code, param, Flags::empty())
                || pointers.iter().any(conflicts)
            {
                continue;
            }
            let is_temporary = |site: &CallSite| {
                let find = || temporaries(module.code(site.caller));
                known[site.caller]
                    .get_or_init(find)
                    .contains(&argument(site, position))
            };
            if access.is_written && !sites.iter().all(is_temporary) {
                if plan.returned.is_some() || code.info(code.func.handle).kind != Kind::Void {
                    continue;
                }
                plan.returned = Some(position);
            }
            plan.promoted.push(position);
        }
        plan
    }

    fn rewrite_callee(&self, b: &mut Builder) -> bool {
        if self.promoted.is_empty() {
            return false;
        }
        let (mut copies, mut result) = (Vec::new(), b.ty(b.func.handle));
        for &position in &self.promoted {
            let pointer = b.func.params[position];
            let ty = b.code().pointee(pointer);
            let Inst { name, flags, .. } = b.func[pointer];
            let param = b.func.add(Inst {
                name,
                flags: flags & Flags::RELAXED,
                ..Inst::new(Op::FunctionParameter, ty, [])
            });
            let variable = b.variable(ty);
            b.func.params[position] = param;
            b.func.replace(pointer, variable);
            copies.push((variable, param));
            if self.returned == Some(position) {
                return_contents(b, variable);
                result = ty;
            }
        }
        b.prepend(|b| {
            for (variable, param) in copies {
                b.store(variable, param);
            }
        });
        b.retype(result);
        true
    }
}

fn may_alias(code: Code, pointers: [Value; 2]) -> bool {
    let roots = pointers.map(|pointer| root_of(code, pointer));
    let are_apart = matches!(
        roots.map(|root| code.inst(root).op),
        [Op::Variable, Op::Variable | Op::FunctionParameter]
            | [Op::FunctionParameter, Op::Variable]
    );
    roots[0] == roots[1] || !are_apart
}

fn return_contents(b: &mut Builder, variable: Value) {
    b.rewrite_op(Op::Return, |b, _| {
        let contents = b.load(variable);
        b.emit(Op::ReturnValue, Type::NONE, &[contents]);
    });
}

fn rewrite_calls(b: &mut Builder, plans: &[Plan]) -> bool {
    b.rewrite_each(Op::is_call, |b, call| {
        let inst = &b.func[call];
        let Some(callee) = b.globals.function_index(inst.args[0]) else {
            return b.place(call);
        };
        let (plan, pointers) = (&plans[callee], b.func.copy_args(call));
        for &position in &plan.promoted {
            let value = b.load(pointers[1 + position]);
            b.func.set_arg(call, 1 + position, value);
        }
        b.place(call);
        if let Some(position) = plan.returned {
            b.func[call].ty = b.ty(pointers[0]);
            b.store(pointers[1 + position], call);
        }
    });
    true
}
