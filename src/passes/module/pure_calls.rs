//! Purity inference: marks the calls of functions whose result depends on their arguments alone,
//! and that do nothing else. Such a call is numbered, hoisted and removed like arithmetic.

use crate::analysis::{CallGraph, may_leave_arm, memory_flags, root_of};
use crate::ir::{Code, Effect, Flags, Inst, Label, Module, Op, Value};
use crate::passes::Options;

pub fn run(module: &mut Module, _: &Options) -> bool {
    if module.functions.len() < 2 {
        return false;
    }
    let mut is_pure = vec![false; module.functions.len()];
    let mut changed = false;
    for index in CallGraph::of(module).callees_first() {
        let code = module.code(index);
        if !code.func.is_tree() {
            continue;
        }
        let calls_pure = |inst: &Inst| {
            let callee = || code.globals.function_index(inst.args[0]);
            inst.op == Op::FunctionCall && callee().is_some_and(|at| is_pure[at])
        };
        let possible = code.func.possible_calls().iter().copied();
        let calls = Vec::from_iter(possible.filter(|&call| calls_pure(&code.func[call])));
        let handle = code.func.handle;
        let mut has_no_effect = code.info(handle).is_plain_data() && !module.is_entry_point(handle);
        if has_no_effect {
            code.func.walk(Label::BODY, &mut |_, inst| {
                has_no_effect = has_no_effect && (calls_pure(inst) || stays_inside(code, inst));
            });
        }
        // A handle may be uniform only where the call is, and a pointer may be to anything.
        let is_plain = |&param: &Value| code.info(param).is_plain_data();
        is_pure[index] = has_no_effect && code.func.params.iter().all(is_plain);
        changed |= module.edit(index, |b| {
            calls
                .iter()
                .for_each(|&call| b.func[call].op = Op::PureCall);
            !calls.is_empty()
        });
    }
    changed
}

fn stays_inside(code: Code, inst: &Inst) -> bool {
    match inst.op.effect() {
        Effect::Construct | Effect::Debug => true,
        Effect::Terminator => {
            [Op::Jump, Op::Return, Op::ReturnValue, Op::Unreachable].contains(&inst.op)
        }
        Effect::Load | Effect::Store => {
            let root = root_of(code, inst.args[0]);
            let is_own = root.is_local() && code.func[root].op == Op::Variable;
            !memory_flags(code, inst).intersects(Flags::VOLATILE | Flags::OBSERVED)
                && (is_own || may_leave_arm(code, inst))
        }
        _ => {
            !(Op::InterpolateAtCentroid.0..=Op::InterpolateAtOffset.0).contains(&inst.op.0)
                && may_leave_arm(code, inst)
        }
    }
}
