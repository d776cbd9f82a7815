//! CSE of regions: value numbering for whole ifs, loops and switches that do nothing but compute
//! their phis. Two inlined calls with the same arguments leave such twins.

use crate::analysis::{Fingerprint, contains_jump_out, is_repeatable};
use crate::ir::{Builder, Effect, Function, Label, Op, Place, Value};
use crate::passes::Options;
use rustc_hash::{FxHashSet, FxHasher};
use std::hash::{Hash, Hasher};

/// How many earlier constructs each is compared with.
const WINDOW: usize = 32;

pub fn run(b: &mut Builder, _: &Options) -> bool {
    let mut pass = ConstructNumbering::default();
    if has_lookalikes(b) {
        pass.arm(b, Label::BODY);
    }
    pass.changed
}

/// What twins have in common, and others seldom: their operands, their shape and how they start.
fn outline(func: &Function, construct: Value) -> u64 {
    let (inst, mut hasher) = (&func[construct], FxHasher::default());
    let Place { phis, arms, .. } = &func[inst.label];
    (inst.op, func.args_of(inst), phis.len()).hash(&mut hasher);
    for &arm in arms.iter().take(2) {
        let first = func.executable(arm).take(1);
        for start in func[arm].phis.iter().copied().chain(first) {
            let outer = |arg| (func.op(arg) != Op::Phi).then_some(arg);
            (func[start].op, func[start].args.head().map(outer)).hash(&mut hasher);
        }
    }
    hasher.finish()
}

/// Whether two constructs with results have the same outline.
fn has_lookalikes(b: &Builder) -> bool {
    let (func, mut seen) = (&*b.func, FxHashSet::default());
    let has_results = |&&value: &&Value| !func[func[value].label].phis.is_empty();
    let mut with_results = func.choices().iter().filter(has_results);
    with_results.any(|&value| !seen.insert(outline(func, value)))
}

#[derive(Default)]
struct ConstructNumbering {
    /// The constructs without effects whose phis are in scope, each with its size.
    known: Vec<(Value, usize)>,
    changed: bool,
}

impl ConstructNumbering {
    /// Returns the size of the arm, if it has no effects.
    fn arm(&mut self, b: &mut Builder, arm: Label) -> Option<usize> {
        let (in_scope, mut total) = (self.known.len(), Some(0));
        b.rewrite_where(arm, Op::is_construct, |b, construct| {
            let size = self.construct(b, construct);
            total = total.zip(size).map(|(total, size)| total + size);
        });
        self.known.truncate(in_scope);
        let code = b.code();
        let mut plain = code.func.executable(arm).map(|value| &code.func[value]);
        plain.try_fold(total?, |size, inst| match inst.op.effect() {
            Effect::Construct => Some(size),
            Effect::Terminator => Some(size + 1),
            _ => is_repeatable(code, inst).then_some(size + 1),
        })
    }

    fn construct(&mut self, b: &mut Builder, construct: Value) -> Option<usize> {
        let exit = b.func[construct].label;
        let mut size = Some(1);
        for arm in b.func.copy_arms(exit) {
            size = self.arm(b, arm).zip(size).map(|(own, rest)| own + rest);
        }
        match size.and_then(|size| self.twin(b.func, construct, size)) {
            Some(twin) => {
                let phis = b.func[b.func[twin].label].phis.clone();
                for (old, new) in b.func[exit].phis.clone().into_iter().zip(phis) {
                    b.replace(old, new);
                }
                self.changed = true;
            }
            None => {
                b.place(construct);
                self.known.extend(size.map(|size| (construct, size)));
            }
        }
        size
    }

    fn twin(&self, func: &Function, construct: Value, size: usize) -> Option<Value> {
        let mut own = None;
        let is_twin = |&&(earlier, earlier_size): &&(Value, usize)| {
            earlier_size == size
                && outline(func, earlier) == outline(func, construct)
                && *own.get_or_insert_with(|| Fingerprint::of_construct(func, construct))
                    == Fingerprint::of_construct(func, earlier)
        };
        let &(twin, _) = self.known.iter().rev().take(WINDOW).find(is_twin)?;
        (!contains_jump_out(func, &[construct])).then_some(twin)
    }
}
