//! Mod/ref analysis: marks the storage buffers that cannot change while the shader runs. Their
//! loads are then numbered and moved like arithmetic, across stores, barriers and calls.
//!
//! `NonWritable` is not enough, since another binding may be the same memory. A buffer must be
//! `Restrict`, or the module must write to no buffer at all.

use crate::analysis::{Footprint, Memories, Use, module_variable_uses, root_of};
use crate::ir::{Code, Effect, Flags, GlobalMap, Inst, Label, Module, Op, Value};
use crate::passes::Options;
use spirv::Capability;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Writes {
    Nothing,
    BufferVariables,
    Anything,
}

pub fn run(module: &mut Module, _: &Options) -> bool {
    let is_candidate = |code: Code, variable: Value| {
        code.info(variable).class.is_buffer()
            && !code.inst(variable).flags.contains(Flags::READ_ONLY)
    };
    let is_global_candidate = |&variable: &Value| is_candidate(module.globals.code(), variable);
    let mut candidates: Vec<Value> = module.variables().filter(is_global_candidate).collect();
    if candidates.is_empty() || module.globals.target.has(Capability::Linkage) {
        return false;
    }
    let mut writes = Writes::Nothing;
    for code in (0..module.functions.len()).map(|index| module.code(index)) {
        code.func.walk(Label::BODY, &mut |_, inst| {
            if inst.op.effect().may_write() {
                writes = writes.max(writes_of(code, inst));
            }
        });
    }
    candidates.retain(|&variable| match writes {
        Writes::BufferVariables => module.globals[variable].flags.contains(Flags::RESTRICT),
        writes => writes == Writes::Nothing,
    });
    if candidates.is_empty() {
        return false;
    }
    let mut is_written: GlobalMap<bool> = GlobalMap::default();
    module_variable_uses(module, is_candidate, |_, variable, user, role| {
        is_written[variable] |= role != Use::Load && user.op != Op::ArrayLength;
    });
    candidates.retain(|&variable| !is_written[variable]);
    for &variable in &candidates {
        module.globals[variable].flags |= Flags::READ_ONLY;
    }
    if !candidates.is_empty() {
        module.touch_all();
    }
    !candidates.is_empty()
}

fn writes_of(code: Code, inst: &Inst) -> Writes {
    match code.effect(inst) {
        Effect::Store | Effect::Atomic => {
            let root = root_of(code, inst.pointer());
            let memories = Memories::of(code.info(root).class);
            match memories.intersects(Memories::BUFFERS | Memories::OTHER) {
                false => Writes::Nothing,
                true if code.inst(root).op == Op::Variable => Writes::BufferVariables,
                true => Writes::Anything,
            }
        }
        _ if inst.op == Op::FunctionCall => Writes::Nothing,
        _ if Footprint::of(code, inst).writes.is_empty() => Writes::Nothing,
        _ => Writes::Anything,
    }
}
