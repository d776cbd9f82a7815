//! Dead store elimination (DSE): removes a store that is overwritten before anything can read it.

use super::WINDOW;
use crate::analysis::{Overlap, Path, memory_flags};
use crate::ir::{Builder, Code, Effect, Flags, Label, Value};
use crate::passes::Options;

pub fn run(b: &mut Builder, _: &Options) -> bool {
    let mut dead = Vec::new();
    find_dead(b.code(), Label::BODY, &mut Vec::new(), &mut dead);
    for &(arm, store) in &dead {
        b.func[arm].insts[store] = Value::NONE;
    }
    dead.dedup_by_key(|&mut (arm, _)| arm);
    for &(arm, _) in &dead {
        b.func[arm].insts.retain(|value| value.is_some());
    }
    !dead.is_empty()
}

/// Walks backwards. `overwritten` is the memory that is stored to next, before any read.
fn find_dead(code: Code, arm: Label, overwritten: &mut Vec<Path>, dead: &mut Vec<(Label, usize)>) {
    overwritten.clear();
    for (position, &value) in code.func[arm].insts.iter().enumerate().rev() {
        let inst = &code.func[value];
        match code.effect(inst) {
            Effect::Store
                if !memory_flags(code, inst).intersects(Flags::VOLATILE | Flags::COHERENT) =>
            {
                let path = Path::of(code, inst.pointer());
                let covers = |later: &Path| {
                    matches!(
                        later.overlap(&path, code),
                        Overlap::Equal | Overlap::Contains
                    )
                };
                if overwritten.iter().any(covers) {
                    dead.push((arm, position));
                } else if inst.as_store().is_whole() && code.pointee(inst.args[0]).is_some() {
                    overwritten.drain(..overwritten.len().saturating_sub(WINDOW));
                    overwritten.push(path);
                }
            }
            Effect::Load if !overwritten.is_empty() => {
                let read = Path::of(code, inst.pointer());
                overwritten.retain(|path| path.overlap(&read, code) == Overlap::Disjoint);
            }
            Effect::Load
            | Effect::Pure
            | Effect::Guarded
            | Effect::Derivative
            | Effect::Subgroup
            | Effect::Debug => {}
            Effect::Barrier | Effect::Signal | Effect::ImageWrite | Effect::Store => {
                overwritten.retain(|path| path.class.is_private())
            }
            _ => {
                for &inner in code.func.arms(value) {
                    find_dead(code, inner, overwritten, dead);
                }
                overwritten.clear();
            }
        }
    }
}
