//! Store-to-load forwarding and redundant load elimination: replaces a load by the value that was
//! last stored or loaded there, and drops a store of the value that is there already.

use super::WINDOW;
use crate::analysis::{Overlap, Path, may_gain_user, memory_flags};
use crate::ir::{Args, Builder, Code, Effect, Flags, Inst, Label, Op, Traits, Value};
use crate::passes::Options;

pub fn run(b: &mut Builder, _: &Options) -> bool {
    let mut pass = Propagation::default();
    pass.arm(b, Label::BODY);
    b.func.declare_resolved();
    pass.changed
}

/// What some memory is known to hold.
struct Fact {
    path: Path,
    value: Value,
    holds: bool,
}

#[derive(Default)]
struct Propagation {
    /// A stack, since a fact is only of use while its value is in scope.
    facts: Vec<Fact>,
    /// The facts that have stopped holding, in order, so that one arm's stores do not hide them
    /// from the other arm.
    refuted: Vec<usize>,
    changed: bool,
}

impl Propagation {
    fn arm(&mut self, b: &mut Builder, arm: Label) {
        let in_scope = self.facts.len();
        b.rewrite_where(
            arm,
            |op| !op.effect().is_repeatable() && op != Op::Jump,
            |b, value| {
                let inst = &b.func[value];
                match inst.op.effect() {
                    Effect::Load => return self.load(b, value),
                    Effect::Store => return self.store(b, value),
                    Effect::Construct => self.construct(b, value),
                    _ => self.apply_writes(b.code(), inst),
                }
                b.place(value);
            },
        );
        self.facts.truncate(in_scope);
    }

    fn construct(&mut self, b: &mut Builder, construct: Value) {
        let arms = b.func.copy_arms(b.func[construct].label);
        match (b.func[construct].op, &arms[..]) {
            (Op::If, &[then, otherwise]) => {
                let (known, first) = (self.facts.len(), self.refuted.len());
                self.arm(b, then);
                let mut by_then = self.refuted.split_off(first);
                by_then.retain(|&index| index < known);
                by_then
                    .iter()
                    .for_each(|&index| self.facts[index].holds = true);
                self.arm(b, otherwise);
                by_then.into_iter().for_each(|index| self.refute(index));
            }
            (Op::Loop, &[body]) => {
                if self.recent().any(|index| self.facts[index].holds) {
                    let code = b.code();
                    code.func.walk(body, &mut |_, inst| {
                        if !inst.op.effect().is_removable() {
                            self.apply_writes(code, inst);
                        }
                    });
                }
                self.arm(b, body);
            }
            _ => arms.into_iter().for_each(|arm| self.arm(b, arm)),
        }
    }

    /// No fact outside this range holds.
    fn recent(&self) -> std::ops::Range<usize> {
        self.facts.len().saturating_sub(WINDOW)..self.facts.len()
    }

    fn learn(&mut self, path: Path, value: Value) {
        if let Some(oldest) = self.facts.len().checked_sub(WINDOW) {
            self.refute(oldest);
        }
        self.facts.push(Fact {
            path,
            value,
            holds: true,
        });
    }

    fn refute(&mut self, index: usize) {
        if std::mem::take(&mut self.facts[index].holds) {
            self.refuted.push(index);
        }
    }

    fn refute_where(&mut self, is_written: impl Fn(&Path) -> bool) {
        for index in self.recent() {
            if self.facts[index].holds && is_written(&self.facts[index].path) {
                self.refute(index);
            }
        }
    }

    fn apply_writes(&mut self, code: Code, inst: &Inst) {
        match code.effect(inst) {
            effect @ (Effect::Store | Effect::Atomic) => {
                let written = Path::of(code, code.func.resolve(inst.args[0]));
                let orders = effect == Effect::Atomic;
                self.refute_where(|path| {
                    orders && !path.class.is_private()
                        || written.overlap(path, code) != Overlap::Disjoint
                });
            }
            Effect::ImageWrite => self.refute_where(|path| path.class.is_buffer()),
            Effect::Barrier => self.refute_where(|path| !path.class.is_private()),
            Effect::Unknown => self.refute_where(|_| true),
            _ => {}
        }
    }

    /// The newest fact about memory that is all of `path`, and maybe more.
    fn find(&self, code: Code, path: &Path) -> Option<&Fact> {
        self.facts[self.recent()].iter().rev().find(|fact| {
            fact.holds
                && fact.path.root == path.root
                && matches!(
                    fact.path.overlap(path, code),
                    Overlap::Equal | Overlap::Contains
                )
        })
    }

    fn load(&mut self, b: &mut Builder, load: Value) {
        // Value numbering has the loads of memory that never changes.
        let Some(path) = trackable_path(b.code(), &b.func[load]) else {
            return b.place(load);
        };
        let known = self
            .find(b.code(), &path)
            .filter(|fact| can_stand_for(b.code(), fact.value, load))
            .and_then(|fact| part_of(b, fact.value, &path.indices[fact.path.indices.len()..]));
        match known.filter(|&known| b.ty(known) == b.ty(load)) {
            Some(known) => {
                b.replace(load, known);
                self.changed = true;
            }
            None => {
                b.place(load);
                self.learn(path, load);
            }
        }
    }

    fn store(&mut self, b: &mut Builder, store: Value) {
        let (code, inst) = (b.code(), &b.func[store]);
        let path = trackable_path(code, inst);
        let is_there = |path: &Path| {
            let fact = self.find(code, path);
            fact.is_some_and(|fact| {
                fact.path.indices.len() == path.indices.len() && fact.value == inst.args[1]
            })
        };
        if path.as_ref().is_some_and(is_there) {
            self.changed = true;
            return;
        }
        self.apply_writes(code, inst);
        if let Some(path) = path.filter(|_| inst.as_store().is_whole()) {
            self.learn(path, inst.args[1]);
        }
        b.place(store);
    }
}

/// A relaxed load may have dropped bits that the memory still has.
fn can_stand_for(code: Code, known: Value, load: Value) -> bool {
    let is_relaxed_load = |value| {
        let inst = code.inst(value);
        inst.op == Op::Load && inst.flags.contains(Flags::RELAXED)
    };
    may_gain_user(code, known) && (is_relaxed_load(load) || !is_relaxed_load(known))
}

fn trackable_path(code: Code, access: &Inst) -> Option<Path> {
    let is_special =
        memory_flags(code, access).intersects(Flags::VOLATILE | Flags::COHERENT | Flags::READ_ONLY);
    (!is_special && code.pointee(access.args[0]).is_some())
        .then(|| Path::of(code, access.pointer()))
}

/// The part of a value at constant indices.
fn part_of(b: &mut Builder, whole: Value, indices: &[Value]) -> Option<Value> {
    if indices.is_empty() {
        return Some(whole);
    }
    let mut args = Args::from_slice(&[whole]);
    for &index in indices {
        args.push(Value::literal(
            b.globals
                .index(index)
                .filter(|&index| index <= u16::MAX.into())?,
        ));
    }
    let ty = b.globals.path_type(b.ty(whole), &args[1..])?;
    let is_divisible = !b
        .info(whole)
        .traits
        .intersects(Traits::STORAGE_ONLY | Traits::UNSIZED);
    is_divisible.then(|| b.emit(Op::CompositeExtract, ty, &args))
}
