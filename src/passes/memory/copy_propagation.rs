//! Store-to-load forwarding and redundant load elimination: replaces a load by the value that was
//! last stored or loaded there, and drops a store of the value that is there already. It is a
//! reducer of the emitter.

use super::WINDOW;
use crate::analysis::{Footprint, Memories, Path, may_gain_user, memory_flags};
use crate::ir::{Args, Builder, Code, Effect, Flags, Inst, Op, Traits, Value};
use crate::passes::values::simplify::Simplifier;

/// What some memory is known to hold.
struct Fact {
    path: Path,
    value: Value,
    /// The load or store that it comes from.
    access: Value,
    holds: bool,
}

#[derive(Default)]
pub struct Forwarder {
    /// A stack, since a fact is only of use while its value is in scope.
    facts: Vec<Fact>,
    /// The facts that have stopped holding, in order, each with its access.
    refuted: Vec<(usize, Value)>,
    /// How many facts are older than the innermost loop, which leaves those that hold alone.
    invariant: usize,
}

impl Forwarder {
    /// Places an instruction with effects, unless it is redundant. Returns what stands for it.
    #[inline(never)]
    pub fn visit(&mut self, b: &mut Builder, simplifier: &mut Simplifier, value: Value) -> Value {
        let (code, inst) = (b.code(), &b.func[value]);
        match inst.op.effect() {
            // Value numbering has the loads of memory that never changes.
            Effect::Load if is_trackable(code, inst) => return self.load(b, simplifier, value),
            Effect::Store => return self.store(b, value),
            Effect::Atomic => self.refute_aliases(code, &Path::of(code, inst.pointer())),
            _ => {}
        }
        self.refute_memories(Footprint::of(code, inst).changes());
        b.place(value);
        value
    }

    pub fn forget_since(&mut self, time: usize) {
        let is_newer = |fact: &mut Fact| !fact.access.is_older_than(time);
        while self.facts.pop_if(is_newer).is_some() {}
    }

    pub fn mark(&self) -> usize {
        self.refuted.len()
    }

    /// Follows each arm of an if that began at `mark`, so that the stores of the first do not hide
    /// facts from the second. They wait in `hidden` meanwhile.
    pub fn switch_arms(&mut self, mark: usize, is_first: bool, hidden: &mut Vec<usize>) {
        if !is_first {
            return hidden.iter().for_each(|&index| self.refute(index));
        }
        for (index, access) in self.refuted.drain(mark..) {
            let fact = self.facts.get_mut(index);
            if let Some(fact) = fact.filter(|fact| fact.access == access) {
                fact.holds = true;
                hidden.push(index);
            }
        }
    }

    /// No fact outside this range holds.
    fn recent(&self) -> std::ops::Range<usize> {
        self.facts.len().saturating_sub(WINDOW)..self.facts.len()
    }

    /// Whether anything is known that an inner loop could refute.
    pub fn has_unchecked_facts(&self) -> bool {
        let start = self.recent().start.max(self.invariant);
        self.facts.iter().skip(start).any(|fact| fact.holds)
    }

    /// Follows the refutation of all that a loop may write. Returns what `leave_loop` takes.
    pub fn enter_loop(&mut self) -> usize {
        std::mem::replace(&mut self.invariant, self.facts.len())
    }

    pub fn leave_loop(&mut self, outer: usize) {
        self.invariant = outer;
    }

    fn learn(&mut self, path: Path, value: Value, access: Value) {
        if let Some(oldest) = self.facts.len().checked_sub(WINDOW) {
            self.refute(oldest);
        }
        self.facts.push(Fact {
            path,
            value,
            access,
            holds: true,
        });
    }

    fn refute(&mut self, index: usize) {
        if std::mem::take(&mut self.facts[index].holds) {
            self.refuted.push((index, self.facts[index].access));
        }
    }

    fn refute_where(&mut self, is_written: impl Fn(&Path) -> bool) {
        let start = self.recent().start;
        for (fact, index) in self.facts[start..].iter_mut().zip(start..) {
            if fact.holds && is_written(&fact.path) {
                fact.holds = false;
                self.refuted.push((index, fact.access));
            }
        }
    }

    pub fn refute_aliases(&mut self, code: Code, written: &Path) {
        self.refute_where(|path| written.may_overlap(path, code));
    }

    pub fn refute_memories(&mut self, changed: Memories) {
        if !changed.is_empty() {
            self.refute_where(|path| changed.intersects(Memories::of(path.class)));
        }
    }

    /// The newest fact about memory that is all of `path`, and maybe more.
    fn find(&self, code: Code, path: &Path) -> Option<&Fact> {
        let covers = |fact: &Fact| fact.path.root == path.root && fact.path.covers(path, code);
        let mut facts = self.facts[self.recent()].iter();
        facts.rfind(|fact| fact.holds && covers(fact))
    }

    fn load(&mut self, b: &mut Builder, simplifier: &mut Simplifier, load: Value) -> Value {
        let path = Path::of(b.code(), b.func[load].pointer());
        if let Some(fact) = self.find(b.code(), &path)
            && can_stand_for(b.code(), fact.value, load)
            && let inner = &path.indices[fact.path.indices.len()..]
            && let Some(known) = part_of(b, simplifier, fact.value, inner)
            && b.ty(known) == b.ty(load)
        {
            return known;
        }
        b.place(load);
        self.learn(path, load, load);
        load
    }

    fn store(&mut self, b: &mut Builder, value: Value) -> Value {
        let (code, store) = (b.code(), b.func[value].as_store());
        let path = Path::of(code, store.pointer);
        let is_tracked = is_trackable(code, &b.func[value]);
        let is_there = |fact: &Fact| {
            fact.path.indices.len() == path.indices.len() && fact.value == store.value
        };
        if is_tracked && self.find(code, &path).is_some_and(is_there) {
            return Value::NONE;
        }
        self.refute_aliases(code, &path);
        if is_tracked && store.is_whole() {
            self.learn(path, store.value, value);
        }
        b.place(value);
        value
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

fn is_trackable(code: Code, access: &Inst) -> bool {
    let special = Flags::VOLATILE | Flags::COHERENT | Flags::READ_ONLY;
    !memory_flags(code, access).intersects(special) && code.pointee(access.pointer()).is_some()
}

/// The part of a value at constant indices.
fn part_of(
    b: &mut Builder,
    simplifier: &mut Simplifier,
    whole: Value,
    indices: &[Value],
) -> Option<Value> {
    if indices.is_empty() {
        return Some(whole);
    }
    let mut args = Args::from_slice(&[whole]);
    for &index in indices {
        let index = u16::try_from(b.globals.index(index)?).ok()?;
        args.push(Value::literal(index.into()));
    }
    let ty = b.globals.path_type(b.ty(whole), &args[1..])?;
    let traits = b.info(whole).traits;
    let is_divisible = !traits.intersects(Traits::STORAGE_ONLY | Traits::UNSIZED);
    is_divisible.then(|| simplifier.emit(b, Op::CompositeExtract, ty, &args))
}
