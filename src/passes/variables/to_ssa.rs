//! SSA construction (mem2reg): promotes local variables to SSA values.
//!
//! The tree makes phi placement simple: a variable that a construct stores to gets a phi at the
//! construct's end, and at the start of each arm that can be jumped to. Live ranges prune most of
//! those that nothing would read.

use crate::analysis::{Path, Use, are_indexed_arrays, root_of};
use crate::ir::{
    Args, Builder, Code, Flags, Inst, Kind, Label, LabelMap, Op, Store, Traits, Value, ValueMap,
};
use crate::passes::Options;
use crate::spv::debug;
use smallvec::SmallVec;
use std::ops::Range;

pub fn run(b: &mut Builder, _: &Options) -> bool {
    if b.func.variables.is_empty() || are_indexed_arrays(b.code(), b.func.variables.iter().copied())
    {
        return false;
    }
    let mut survey = Survey::of(b.code());
    let mut any = false;
    for variable in &mut survey.variables {
        // A handle may not pass through a phi, so it must be stored to in one arm only.
        let is_plain = b
            .globals
            .info(b.code().pointee(variable.pointer))
            .is_plain_data();
        variable.is_promoted &=
            is_plain || variable.live.start > 0 && !variable.is_stored_elsewhere;
        any |= variable.is_promoted;
    }
    if !any {
        return false;
    }
    let count = survey.variables.len();
    let mut promoter = Promoter {
        survey,
        current: vec![Value::NONE; count],
        declarations: Vec::new(),
        phis: LabelMap::of(b.func),
        seen_in: vec![Label::BODY; count],
    };
    promoter.arm(b, Label::BODY);
    b.func.declare_resolved();
    let variables = promoter.survey.variables.iter();
    b.func.variables = variables
        .filter(|v| !v.is_promoted)
        .map(|v| v.pointer)
        .collect();
    true
}

type Slot = usize;

/// Time counts the accesses and constructs, in the order of the program's text.
struct Variable {
    pointer: Value,
    is_promoted: bool,
    /// When its value can matter. It starts later than zero if a store comes before all else.
    live: Range<u32>,
    /// The arm of the first access, and the loop of the last read.
    home: Option<Label>,
    last_loop: Option<Label>,
    is_stored_elsewhere: bool,
}

#[derive(Clone, Default)]
struct Span {
    time: Range<u32>,
    /// A range of `Survey::stores`.
    stores: Range<usize>,
    outer_loop: Option<Label>,
    is_open: bool,
}

#[derive(Default)]
struct Survey {
    variables: Vec<Variable>,
    /// Counted from one, for variables and the derefs of them.
    slots: ValueMap<u32>,
    spans: LabelMap<Span>,
    stores: Vec<Slot>,
    time: u32,
    innermost_loop: Option<Label>,
}

impl Survey {
    fn of(code: Code) -> Self {
        let mut survey = Self {
            slots: ValueMap::with_len(code.func.value_count()),
            spans: LabelMap::of(code.func),
            ..Self::default()
        };
        for &pointer in &code.func.variables {
            let inst = &code.func[pointer];
            survey.variables.push(Variable {
                pointer,
                is_promoted: inst.op == Op::Variable && !inst.flags.contains(Flags::VOLATILE),
                live: 0..0,
                home: None,
                last_loop: None,
                is_stored_elsewhere: false,
            });
            survey.slots[pointer] = survey.variables.len() as u32;
        }
        survey.arm(code, Label::BODY);
        // A read in a loop may see what a later store left in the trip before.
        for variable in &mut survey.variables {
            while let Some(span) = variable.last_loop.map(|exit| &survey.spans[exit])
                && span.time.start > variable.live.start
            {
                (variable.live.end, variable.last_loop) = (span.time.end, span.outer_loop);
            }
        }
        survey
    }

    #[inline]
    fn slot(&self, pointer: Value) -> Option<Slot> {
        (self.slots[pointer] as usize).checked_sub(1)
    }

    fn arm(&mut self, code: Code, arm: Label) {
        self.spans[arm].is_open = true;
        for &value in code.func[arm].phis.iter().chain(&code.func[arm].insts) {
            let inst = &code.func[value];
            for (index, &arg) in code.args_of(inst).iter().enumerate() {
                if let Some(slot) = self.slot(arg) {
                    self.note_use(code, arm, slot, value, index);
                }
            }
            if inst.op.is_construct() {
                self.construct(code, inst);
            }
        }
        self.spans[arm].is_open = false;
    }

    fn construct(&mut self, code: Code, inst: &Inst) {
        self.time += 1;
        let (start, first_store, outer_loop) = (self.time, self.stores.len(), self.innermost_loop);
        if inst.op == Op::Loop {
            self.innermost_loop = Some(inst.label);
        }
        code.func[inst.label]
            .arms
            .iter()
            .for_each(|&arm| self.arm(code, arm));
        self.innermost_loop = outer_loop;
        // A loop must end later than the last construct in it.
        self.time += 1;
        let (time, stores) = (start..self.time, first_store..self.stores.len());
        self.spans[inst.label] = Span {
            time,
            stores,
            outer_loop,
            is_open: false,
        };
    }

    fn note_use(&mut self, code: Code, arm: Label, slot: Slot, user: Value, index: usize) {
        let (inst, variable) = (&code.func[user], &mut self.variables[slot]);
        let pointer = code.args_of(inst)[index];
        let is_store = match (inst.op, Use::of(inst, index)) {
            (Op::AccessChain, _) => {
                let outer = code.globals.info(code.pointee(pointer));
                let in_range = code
                    .globals
                    .index(inst.args[1])
                    .map(|index| index < outer.len);
                variable.is_promoted &= in_range.unwrap_or(outer.kind == Kind::Vector);
                self.slots[user] = slot as u32 + 1;
                return;
            }
            (op, _) if op.is_debug() => return,
            (_, Use::Load) => false,
            (_, Use::Store) => true,
            _ => return variable.is_promoted = false,
        };
        // An aggregate that is written in parts is for splitting to deal with first.
        let is_whole = pointer == variable.pointer;
        variable.is_promoted &= !is_store
            || is_whole
            || code.globals.info(code.pointee(variable.pointer)).kind == Kind::Vector;

        self.time += 1;
        let overwrites = is_store && is_whole && inst.args[2] == Inst::WHOLE;
        match variable.home {
            None if overwrites => variable.live.start = self.time,
            // Mesa refuses to follow a pointer that is plainly undefined.
            None if code.globals.info(inst.ty).traits.contains(Traits::ADDRESS) => {
                variable.is_promoted = false
            }
            Some(home) if !self.spans[home].is_open => variable.live.start = 0,
            _ => {}
        }
        let home = *variable.home.get_or_insert(arm);
        if !overwrites {
            (variable.live.end, variable.last_loop) = (self.time, self.innermost_loop);
        }
        if is_store {
            variable.is_stored_elsewhere |= arm != home;
            self.stores.push(slot);
        }
    }
}

/// The part that an index selects, if it is a constant in range. The index of a vector may have
/// become a constant only since the survey, and stays dynamic if it is out of range.
fn known_part(b: &Builder, composite: Value, index: Value) -> Option<u32> {
    let len = b.info(composite).len;
    b.globals.index(index).filter(|&part| part < len)
}

struct Promoter {
    survey: Survey,
    /// `Value::NONE` before the first store.
    current: Vec<Value>,
    /// The `DebugDeclare`s of each variable so far.
    declarations: Vec<SmallVec<[Value; 1]>>,
    /// The variables that have new phis at each label.
    phis: LabelMap<SmallVec<[u32; 4]>>,
    seen_in: Vec<Label>,
}

impl Promoter {
    #[inline]
    fn promoted(&self, pointer: Value) -> Option<Slot> {
        self.survey
            .slot(pointer)
            .filter(|&slot| self.survey.variables[slot].is_promoted)
    }

    fn current(&self, b: &mut Builder, slot: Slot) -> Value {
        let undef = |b: &mut Builder| {
            b.globals
                .undef(b.code().pointee(self.survey.variables[slot].pointer))
        };
        self.current[slot].some().unwrap_or_else(|| undef(b))
    }

    fn arm(&mut self, b: &mut Builder, arm: Label) {
        let is_wanted = |op: Op| op == Op::AccessChain || !op.effect().is_repeatable();
        b.rewrite_where(arm, is_wanted, |b, value| {
            let inst = &b.func[value];
            let subject = match inst.op {
                Op::Load | Op::Store | Op::AccessChain => self.promoted(inst.args[0]),
                Op::DebugDeclare | Op::DebugValue => self.promoted(b.code().subject(inst)),
                _ => None,
            };
            match (inst.op, subject) {
                (Op::Load, Some(slot)) => self.load(b, value, slot),
                (Op::Store, Some(slot)) => self.store(b, value, slot),
                (Op::DebugDeclare, Some(slot)) => self.declare(b, value, slot),
                (_, Some(_)) => {}
                (Op::Jump, _) => {
                    for &slot in &self.phis[inst.label] {
                        let arg = self.current(b, slot as Slot);
                        b.func.push_arg(value, arg);
                    }
                    b.place(value);
                }
                (op, _) if op.is_construct() => self.construct(b, value),
                _ => b.place(value),
            }
        });
    }

    fn load(&mut self, b: &mut Builder, load: Value, slot: Slot) {
        let mut value = self.current(b, slot);
        let pointer = b.func[load].args[0];
        if b.func[pointer].op == Op::AccessChain {
            for index in Path::of(b.code(), pointer).indices {
                value = match known_part(b, value, index) {
                    Some(index) => b.extract(value, index),
                    None => b.emit(Op::VectorExtractDynamic, b.ty(load), &[value, index]),
                };
            }
        }
        b.replace(load, value);
    }

    fn store(&mut self, b: &mut Builder, store: Value, slot: Slot) {
        let Store {
            pointer,
            mut value,
            mask,
        } = b.func[store].as_store();
        if b.func[pointer].op == Op::AccessChain {
            let (vector, index) = (self.current(b, slot), b.func[pointer].args[1]);
            value = match known_part(b, vector, index) {
                Some(lane) => b.emit(
                    Op::CompositeInsert,
                    b.ty(vector),
                    &[value, vector, Value::literal(lane)],
                ),
                None => b.emit(
                    Op::VectorInsertDynamic,
                    b.ty(vector),
                    &[vector, value, index],
                ),
            };
        } else if mask != Inst::WHOLE {
            let old = self.current(b, slot);
            value = b.blend(old, value, mask.number());
        }
        self.current[slot] = value;
        self.describe(b, slot);
    }

    fn declare(&mut self, b: &mut Builder, record: Value, slot: Slot) {
        let subject = b.func.args(record)[Inst::DEBUG_OPERAND];
        if root_of(b.code(), subject) == subject {
            self.declarations
                .resize(self.current.len(), SmallVec::new());
            self.declarations[slot].push(record);
            self.describe(b, slot);
        }
    }

    /// Tells the debugger the variable's current value.
    #[inline]
    fn describe(&self, b: &mut Builder, slot: Slot) {
        for &declaration in self
            .declarations
            .get(slot)
            .into_iter()
            .flatten()
            .rev()
            .take(2)
        {
            if let Some(value) = self.current[slot].some() {
                let record = b
                    .func
                    .with_arg(b.func[declaration], 1, Value::literal(debug::VALUE));
                let record = b.insert(Inst {
                    op: Op::DebugValue,
                    ..record
                });
                b.func.set_arg(record, Inst::DEBUG_OPERAND, value);
            }
        }
    }

    fn construct(&mut self, b: &mut Builder, construct: Value) {
        let (op, exit) = (b.func[construct].op, b.func[construct].label);
        let Span { time, stores, .. } = self.survey.spans[exit].clone();
        // The variables that come in from outside and are stored to, with their values on entry.
        let mut changed: SmallVec<[(Slot, Value); 8]> = SmallVec::new();
        for &slot in &self.survey.stores[stores] {
            let Variable {
                is_promoted, live, ..
            } = &self.survey.variables[slot];
            let crosses = *is_promoted && live.start < time.start;
            if crosses && std::mem::replace(&mut self.seen_in[slot], exit) != exit {
                changed.push((slot, self.current[slot]));
            }
        }
        let is_read_later = |slot: &Slot| self.survey.variables[*slot].live.end > time.end;
        let outliving: SmallVec<[Slot; 8]> = changed
            .iter()
            .map(|&(slot, _)| slot)
            .filter(is_read_later)
            .collect();
        outliving
            .into_iter()
            .for_each(|slot| self.add_phi(b, exit, slot, Args::new()));
        let arms = b.func.copy_arms(exit);
        for (index, &arm) in arms.iter().enumerate() {
            let source = if op == Op::Loop {
                arm
            } else {
                arms[index.saturating_sub(1)]
            };
            if b.func.target(source) == Some(arm) {
                for &(slot, _) in &changed {
                    if self.survey.variables[slot].live.end > time.start {
                        let entry = self.current(b, slot);
                        self.add_phi(b, arm, slot, Args::from_slice(&[entry]));
                    }
                }
            }
        }

        b.place(construct);
        for &arm in &arms {
            self.enter(b, arm);
            self.arm(b, arm);
            changed
                .iter()
                .for_each(|&(slot, entry)| self.current[slot] = entry);
        }
        b.loc = b.func[construct].loc;
        self.enter(b, exit);
        self.phis[exit]
            .iter()
            .for_each(|&slot| self.describe(b, slot as Slot));
    }

    fn add_phi(&mut self, b: &mut Builder, label: Label, slot: Slot, args: Args) {
        let pointer = self.survey.variables[slot].pointer;
        let flags = b.func[pointer].flags & Flags::RELAXED;
        let phi = b.func.make(Op::Phi, b.code().pointee(pointer), &args);
        b.func.add_phi(label, Inst { flags, ..phi });
        self.phis[label].push(slot as u32);
    }

    /// The new phis at `label` become the values of their variables.
    fn enter(&mut self, b: &Builder, label: Label) {
        for (&slot, &phi) in self.phis[label]
            .iter()
            .rev()
            .zip(b.func[label].phis.iter().rev())
        {
            self.current[slot as Slot] = phi;
        }
    }
}
