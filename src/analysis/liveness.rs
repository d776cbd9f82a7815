//! Finds all that some instructions depend on, through operands, phis, variables and branches.
//!
//! Uses follow definitions, so one backward walk finds most of what is live. What it passes unused
//! has to *wait*: a back edge, an earlier load or an outer construct may need it yet. All that
//! still waits in the end is dead, such as a loop that only feeds itself.

use super::{memory_flags, root_of};
use crate::ir::{Code, Effect, Flags, Inst, Label, LabelMap, Op, Value, ValueMap};
use rustc_hash::FxHashMap;

/// Any other state is the position of a value among those that wait.
const UNSEEN: u32 = u32::MAX;
const LIVE: u32 = u32::MAX - 1;

pub struct Liveness {
    states: ValueMap<u32>,
    entries: Vec<Entry>,
    labels: LabelMap<Site>,
}

/// A value that waits or has waited, or a jump.
#[derive(Clone, Copy)]
struct Entry {
    value: Value,
    /// Its arm, or a phi's own label.
    label: Label,
    /// A phi's position. Otherwise it chains the jumps to a label, or the stores to a variable.
    link: Option<u32>,
}

#[derive(Clone, Copy, Default)]
struct Site {
    construct: Value,
    /// The arm that holds the construct.
    outer: Label,
    last_jump: Option<u32>,
}

impl Liveness {
    /// `is_root` picks among the instructions with an effect that shows outside the function.
    pub fn new(code: Code, is_root: impl Fn(&Inst) -> bool) -> Self {
        let mut marker = Marker {
            code,
            is_root,
            found: Self {
                states: ValueMap::from(vec![UNSEEN; code.func.value_count()]),
                entries: Vec::with_capacity(code.func.value_count() / 2),
                labels: LabelMap::of(code.func),
            },
            last_stores: FxHashMap::default(),
            woken: Vec::new(),
        };
        marker.arm(Label::BODY);
        for &variable in &code.func.variables {
            marker.pass(variable, Label::BODY, None);
        }
        marker.found
    }

    /// A jump is live, but keeps only the operands of live phis so.
    #[inline]
    pub fn is_live(&self, value: Value) -> bool {
        self.states[value] >= LIVE
    }

    /// The labels that have dead instructions, dead phis or debug records.
    pub fn labels_with_dead(&self) -> Vec<Label> {
        let is_dead = |entry: &&Entry| !self.is_live(entry.value);
        let dead = self.entries.iter().filter(is_dead);
        let mut labels = Vec::from_iter(dead.map(|entry| entry.label));
        labels.dedup();
        labels.sort_unstable();
        labels.dedup();
        labels
    }

    pub fn jumps_to(&self, label: Label) -> impl Iterator<Item = Value> {
        self.chain(self.labels[label].last_jump)
            .map(|entry| entry.value)
    }

    /// The constructs around a label, from the inside out.
    pub fn constructs_around(&self, label: Label) -> impl Iterator<Item = Value> {
        let sites = std::iter::successors(Some(self.labels[label]), |site| {
            Some(self.labels[site.outer])
        });
        sites.map_while(|site| site.construct.some())
    }

    fn chain(&self, last: Option<u32>) -> impl Iterator<Item = &Entry> {
        let entry = |position: u32| &self.entries[position as usize];
        std::iter::successors(last.map(entry), move |own| own.link.map(entry))
    }

    fn add(&mut self, value: Value, label: Label, link: Option<u32>) -> u32 {
        self.entries.push(Entry { value, label, link });
        self.entries.len() as u32 - 1
    }
}

struct Marker<'a, F> {
    code: Code<'a>,
    is_root: F,
    found: Liveness,
    /// For each variable, the last of its stores that wait.
    last_stores: FxHashMap<Value, u32>,
    /// The entries that have become live, and whose needs are still to be marked.
    woken: Vec<u32>,
}

impl<F: Fn(&Inst) -> bool> Marker<'_, F> {
    fn arm(&mut self, arm: Label) {
        let func = self.code.func;
        let mut is_needed = false;
        for &value in func[arm].insts.iter().rev() {
            let inst = &func[value];
            let is_used = inst.label == Label::BODY && self.found.states[value] == LIVE;
            if is_used || self.is_live_unused(value, inst, arm) {
                is_needed = true;
                func.each_arg(inst, |arg| self.mark_ahead(arg));
            }
        }
        if is_needed {
            self.mark_ahead(self.found.labels[arm].construct);
        }
        self.pass_phis(arm);
    }

    /// Passes an instruction that nothing has used, and returns whether its operands are live.
    #[inline(never)]
    fn is_live_unused(&mut self, value: Value, inst: &Inst, arm: Label) -> bool {
        let (code, mut link) = (self.code, None);
        let is_visible = match inst.op.effect() {
            Effect::Construct => return self.construct(value, arm),
            Effect::Terminator if inst.op == Op::Jump => return self.jump(value, arm),
            Effect::Load => memory_flags(code, inst).intersects(Flags::VOLATILE | Flags::OBSERVED),
            Effect::Store => match stored_variable(code, inst) {
                Some(variable) if self.found.states[variable] == LIVE => return true,
                Some(variable) => {
                    let position = self.found.entries.len() as u32;
                    link = self.last_stores.insert(variable, position);
                    false
                }
                None => true,
            },
            Effect::Guarded | Effect::Query | Effect::Derivative => is_observed(code, inst),
            Effect::Debug => false,
            effect => !effect.is_removable(),
        };
        let is_live = is_visible && (self.is_root)(inst);
        if !is_live {
            self.found.states[value] = self.found.add(value, arm, link);
        }
        is_live
    }

    /// Marks all that it needs by itself, and so returns false.
    fn construct(&mut self, construct: Value, outer: Label) -> bool {
        let (func, exit) = (self.code.func, self.code.func[construct].label);
        let site = Site {
            construct,
            outer,
            last_jump: None,
        };
        self.found.labels[exit] = site;
        self.pass_phis(exit);
        for &arm in func[exit].arms.iter().rev() {
            self.found.labels[arm] = site;
            self.arm(arm);
        }
        // Without it, control would run on into code that was unreachable.
        if self.found.labels[exit].last_jump.is_none() && (self.is_root)(&func[construct]) {
            self.mark_ahead(construct);
        }
        self.pass(construct, outer, None);
        false
    }

    /// Marks the operands of the phis that are live so far, and so returns false.
    fn jump(&mut self, jump: Value, arm: Label) -> bool {
        let (func, label) = (self.code.func, self.code.func[jump].label);
        let earlier = self.found.labels[label].last_jump;
        self.found.labels[label].last_jump = Some(self.found.add(jump, arm, earlier));
        for (&arg, &phi) in func.args(jump).iter().zip(&func[label].phis) {
            if self.found.states[phi] == LIVE {
                self.mark_ahead(arg);
            }
        }
        false
    }

    #[inline]
    fn pass_phis(&mut self, label: Label) {
        for (&phi, position) in self.code.func[label].phis.iter().zip(0..) {
            self.pass(phi, label, Some(position));
        }
    }

    /// Passes a value whose needs may be behind the walk.
    fn pass(&mut self, value: Value, label: Label, link: Option<u32>) {
        if self.found.states[value] != LIVE {
            return self.found.states[value] = self.found.add(value, label, link);
        }
        self.mark_needs(Entry { value, label, link });
        while let Some(position) = self.woken.pop() {
            self.mark_needs(self.found.entries[position as usize]);
        }
    }

    /// Marks a value that the walk has still to pass.
    #[inline(always)]
    fn mark_ahead(&mut self, value: Value) {
        if let Some(state) = self.found.states.get_mut(value) {
            *state = LIVE;
        }
    }

    #[inline(always)]
    fn mark(&mut self, value: Value) {
        if let Some(state) = self.found.states.get_mut(value)
            && let position @ ..LIVE = std::mem::replace(state, LIVE)
        {
            self.woken.push(position);
        }
    }

    #[inline(always)]
    fn mark_needs(&mut self, Entry { value, label, link }: Entry) {
        let (func, inst) = (self.code.func, &self.code.func[value]);
        self.mark(self.found.labels[label].construct);
        func.each_arg(inst, |arg| self.mark(arg));
        let mut next = match inst.op {
            Op::Variable => self.last_stores.get(&value).copied(),
            Op::Phi => self.found.labels[label].last_jump,
            _ if inst.has_arms() => self.found.labels[inst.label].last_jump,
            _ => None,
        };
        while let Some(other) = next.map(|position| self.found.entries[position as usize]) {
            self.mark(match (inst.op, link) {
                (Op::Variable, _) => other.value,
                (_, Some(position)) => func.args(other.value)[position as usize],
                _ => self.found.labels[other.label].construct,
            });
            next = other.link;
        }
    }
}

/// A store to a local variable matters only if the variable does.
fn stored_variable(code: Code, store: &Inst) -> Option<Value> {
    let root = root_of(code, store.pointer());
    (code.func.op(root) == Op::Variable && !memory_flags(code, store).contains(Flags::VOLATILE))
        .then_some(root)
}

/// Whether it reads a volatile image, or an input whose use changes the pipeline.
fn is_observed(code: Code, inst: &Inst) -> bool {
    match inst.op {
        op if inst.flags.contains(Flags::VOLATILE) => op.reads_texels(),
        Op::ImageRead | Op::ImageSparseRead => code.globals.target.has_volatile,
        Op::InterpolateAtCentroid | Op::InterpolateAtSample | Op::InterpolateAtOffset => {
            memory_flags(code, inst).contains(Flags::OBSERVED)
        }
        _ => false,
    }
}
