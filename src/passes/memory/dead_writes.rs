//! Dead store elimination (DSE): removes a store that is overwritten before anything can read it.

use super::WINDOW;
use crate::analysis::{Footprint, Memories, Overlap, Path, memory_flags};
use crate::ir::{Builder, Code, Effect, Flags, Label, Status, Value};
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
        b.func.set_status(b.func.terminator(arm), Status::Edited);
    }
    !dead.is_empty()
}

/// Walks backwards. `overwritten` is the memory that is stored to next, before any read.
fn find_dead(code: Code, arm: Label, overwritten: &mut Vec<Path>, dead: &mut Vec<(Label, usize)>) {
    overwritten.clear();
    for (position, &value) in code.func[arm].insts.iter().enumerate().rev() {
        let inst = &code.func[value];
        let is_shared = || memory_flags(code, inst).intersects(Flags::VOLATILE | Flags::COHERENT);
        match inst.op.effect() {
            Effect::Store if is_shared() => overwritten.retain(|path| path.class.is_private()),
            Effect::Store => {
                let path = Path::of(code, inst.pointer());
                if overwritten.iter().any(|later| later.covers(&path, code)) {
                    dead.push((arm, position));
                } else if inst.as_store().is_whole() && code.pointee(inst.pointer()).is_some() {
                    overwritten.drain(..overwritten.len().saturating_sub(WINDOW));
                    overwritten.push(path);
                }
            }
            Effect::Construct => {
                for &inner in code.func.arms(value) {
                    find_dead(code, inner, overwritten, dead);
                }
                overwritten.clear();
            }
            effect if effect.is_repeatable() || overwritten.is_empty() => {}
            _ => {
                let reads = Footprint::of(code, inst).reads;
                let own = inst.op.is_access().then(|| Path::of(code, inst.pointer()));
                overwritten.retain(|path| {
                    let is_apart = |own| path.overlap(own, code) == Overlap::Disjoint;
                    !reads.intersects(Memories::of(path.class)) && own.as_ref().is_none_or(is_apart)
                });
            }
        }
    }
}
