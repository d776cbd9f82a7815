//! The emitter: copies a function in the order that it runs, and reduces each instruction on the
//! way, so that a chain of simplifications takes one walk.
//!
//! | Reducer | Keeps | File |
//! |---|---|---|
//! | `Promoter` | the value of each local variable | `variables/to_ssa` |
//! | `Knowledge` | what the enclosing conditions imply | `control_flow/known_values.rs` |
//! | `Simplifier` | the instructions in scope | `values/simplify` |
//! | `Forwarder` | what memory holds | `memory/copy_propagation.rs` |
//!
//! Inlining and unrolling copy through the same walk, so an arm that a constant rules out is never
//! copied. The walk relies on these rules:
//!
//! 1. The source is only read, and the reducers see only the copy.
//! 2. A value's position in the copy is the time of its emission. What is older than a construct
//!    is in scope after it, and the reducers forget the rest when an arm ends.
//! 3. The rules are tried only near an instruction that is new or has changed.

mod branches;
mod calls;
mod frame;
mod joins;

pub use calls::{Callee, Callees};

use super::Options;
use super::control_flow::known_values::Knowledge;
use super::control_flow::unroll::{self, Unrollings};
use super::memory::copy_propagation::Forwarder;
use super::values::simplify::Simplifier;
use super::variables::to_ssa::{Promoter, Survey};
use crate::analysis::{Path, is_repeatable};
use crate::ir::{Args, Builder, Effect, Function, Globals, Inst, Label, Op, Status, Value};
use frame::{Copied, Frame, HOT};
use joins::Joins;
use rustc_hash::FxHashMap;

bitflags::bitflags! {
    /// What a walk does besides copying. It always removes decided branches and trivial phis.
    #[derive(Clone, Copy, Debug, Default, PartialEq)]
    pub struct Reducers: u8 {
        const INLINE = 1;
        const UNROLL = 1 << 1;
        const UNROLL_HINTED = 1 << 2;
        const PROMOTE = 1 << 3;
        const SIMPLIFY = 1 << 4;
        const FORWARD = 1 << 5;
        const CONDITIONS = 1 << 6;
    }
}

/// What has been decided about a function before its walk.
#[derive(Default)]
pub struct Plan<'a> {
    pub reducers: Reducers,
    pub survey: Survey,
    pub unrollings: Unrollings,
    pub callees: Callees<'a>,
    /// About how many instructions inlining adds.
    pub growth: usize,
}

pub struct Emitted {
    pub func: Function,
    pub changed: Reducers,
    /// The chosen callees of the calls that stay.
    pub declined: Vec<usize>,
}

/// Plans a walk and makes it, if the function has been edited or there is something to plan.
/// Returns the reducers that have changed it.
pub fn run(b: &mut Builder, reducers: Reducers, options: &Options) -> Option<Reducers> {
    let (code, is_edited) = (b.code(), b.func.status == Status::Edited);
    let mut plan = Plan {
        reducers,
        ..Plan::default()
    };
    if reducers.contains(Reducers::PROMOTE) && !b.func.variables.is_empty() {
        plan.survey = Survey::of(code, &|_, _| None);
    }
    // Loops are weighed once they have been simplified.
    if !(is_edited && reducers.contains(Reducers::SIMPLIFY)) {
        let frees_arrays = reducers.contains(Reducers::UNROLL_HINTED) && !options.for_size;
        plan.unrollings = unroll::plan(code, reducers.contains(Reducers::UNROLL), frees_arrays);
    }
    let is_promoted = |&variable: &Value| plan.survey.promotes(variable);
    if !is_edited && plan.unrollings.is_empty() && !b.func.variables.iter().any(is_promoted) {
        return None;
    }
    let Emitted { func, changed, .. } = emit(b.globals, b.func, &plan);
    *b.func = func;
    Some(changed)
}

pub fn emit(globals: &mut Globals, source: &Function, plan: &Plan) -> Emitted {
    let unrolled = plan.unrollings.values().map(|unrolling| unrolling.copied);
    let size = source.value_count() + plan.growth + unrolled.sum::<usize>();
    let mut func = Function::new(source.handle, size + size / 8);
    func.debug_definition = source.debug_definition;
    let mut emitter = Emitter {
        b: Builder::new(globals, &mut func),
        plan,
        promoter: Promoter::default(),
        knowledge: Knowledge::new(size),
        simplifier: Simplifier::new(size, plan.reducers.contains(Reducers::SIMPLIFY)),
        forwarder: Forwarder::default(),
        joins: Joins::default(),
        idle_frames: FxHashMap::default(),
        depth: 0,
        visited: 0,
        touches: 0,
        leaves_work: false,
        changed: Reducers::empty(),
        declined: Vec::new(),
    };
    let frame = &mut Frame::new(source, &plan.survey);
    for &param in &source.params {
        let copy = emitter.b.func.add(source[param]);
        emitter.b.func.params.push(copy);
        frame.copies[param] = Copied::cold(copy);
    }
    emitter.declare_variables(frame);
    let outer = emitter.b.open();
    emitter.arm(frame, Label::BODY);
    emitter.b.close(Label::BODY, outer);

    emitter.b.func.note_emitted(emitter.leaves_work);
    let (changed, declined) = (emitter.changed, emitter.declined);
    Emitted {
        func,
        changed,
        declined,
    }
}

struct Emitter<'a, 'b> {
    b: Builder<'b>,
    plan: &'a Plan<'a>,
    promoter: Promoter<'a>,
    knowledge: Knowledge,
    simplifier: Simplifier,
    forwarder: Forwarder,
    joins: Joins,
    /// By function, so that a call costs only what it copies.
    idle_frames: FxHashMap<usize, Frame<'a>>,
    /// How many constructs and calls enclose the instruction at hand.
    depth: usize,
    /// How many instructions have been read, debug records aside.
    visited: usize,
    /// Counts what is new or changed, which tells a construct whether its contents are.
    touches: usize,
    /// Whether something has been learned too late for this walk.
    leaves_work: bool,
    changed: Reducers,
    declined: Vec<usize>,
}

impl<'a> Emitter<'a, '_> {
    fn note(&mut self, reducer: Reducers) {
        self.changed |= reducer;
        self.touches += 1;
    }

    #[inline]
    fn forget_since(&mut self, time: usize) {
        self.knowledge.forget_since(time);
        self.simplifier.forget_since(time);
        self.forwarder.forget_since(time);
    }

    fn declare_variables(&mut self, frame: &mut Frame<'a>) {
        for &variable in &frame.func.variables {
            let inst = &frame.func[variable];
            let copy = if frame.survey.promotes(variable) {
                self.note(Reducers::PROMOTE);
                self.promoter.add_slot(inst)
            } else {
                let copy = self.b.func.add(*inst);
                self.b.func.variables.push(copy);
                copy
            };
            frame.copies[variable] = Copied::cold(copy);
        }
    }

    /// Emits all of an arm into the one under construction.
    fn arm(&mut self, frame: &mut Frame<'a>, arm: Label) {
        if self.contents(frame, arm) {
            self.terminator(frame, arm);
        }
    }

    /// Emits an arm up to its terminator, and returns whether that can be reached.
    fn contents(&mut self, frame: &mut Frame<'a>, arm: Label) -> bool {
        let source = frame.func;
        let insts = &source[arm].insts;
        let (&terminator, values) = insts.split_last().expect("an arm has a terminator");
        self.visited += values.len() + 1;
        for &value in values {
            let inst = &source[value];
            self.b.loc = frame.locate(self.b.globals, inst.loc);
            if inst.op.is_numeric() {
                self.computation(frame, value);
            } else if !self.other(frame, value) {
                self.note_cut(source, arm, value);
                return false;
            }
        }
        self.b.loc = frame.locate(self.b.globals, source[terminator].loc);
        true
    }

    /// Notes that the rest of an arm is left out, unless there is none.
    fn note_cut(&mut self, source: &Function, arm: Label, last: Value) {
        let mut rest = source.executable(arm).rev();
        let end = rest.next().map(|end| source[end].op);
        if (end, rest.next()) != (Some(Op::Unreachable), Some(last)) {
            self.note(Reducers::SIMPLIFY);
        }
    }

    fn terminator(&mut self, frame: &mut Frame<'a>, arm: Label) {
        match frame.target(arm) {
            Some(label) => self.jump(frame, frame.func.terminator(arm), frame.joins[label]),
            None => self.instruction(frame, frame.func.terminator(arm)),
        }
    }

    /// Creates the copy of an instruction, with what is known of its operands.
    #[inline(always)]
    fn copy(&mut self, frame: &Frame, value: Value) -> Copied {
        let status = frame.func.status_of(value);
        let mut heat = if status == Status::Edited { HOT } else { 0 };
        let copy = self.b.func.import(frame.func, &frame.func[value], |arg| {
            let operand = frame.operand(arg);
            heat |= operand.heat;
            operand.value
        });
        let status = if heat == 0 { status } else { Status::Reduced };
        self.b.func.stamp(copy, self.b.loc, status);
        if self.knowledge.may_apply(self.b.func, &self.b.func[copy])
            && self.knowledge.substitute(&mut self.b, copy)
        {
            self.note(Reducers::CONDITIONS);
            heat = HOT;
        }
        self.touches += heat as usize;
        Copied { value: copy, heat }
    }

    /// Emits a numeric instruction. Most are unchanged, and only need their number.
    #[inline(always)]
    fn computation(&mut self, frame: &mut Frame, value: Value) {
        let copied = self.copy(frame, value);
        if copied.heat > 0 || !frame.func[value].flags.is_empty() {
            return self.reduce(frame, value, copied);
        }
        let twin = self.simplifier.number(&mut self.b, copied.value);
        if twin == copied.value {
            return frame.copies[value] = copied;
        }
        self.note(Reducers::SIMPLIFY);
        self.drop_copy(frame, value, copied.value, twin);
    }

    /// Emits any other instruction but a terminator. Returns whether control goes on after it.
    #[inline(always)]
    fn other(&mut self, frame: &mut Frame<'a>, value: Value) -> bool {
        let inst = &frame.func[value];
        match inst.op {
            Op::Load | Op::Store | Op::AccessChain if frame.slot(inst.args[0]).is_some() => {
                self.promoted_access(frame, value)
            }
            op if op.is_construct() => return self.construct(frame, value),
            op if op.is_call() => return self.call(frame, value),
            op if op.is_debug() => self.record(frame, inst),
            _ => self.instruction(frame, value),
        }
        true
    }

    /// Emits any instruction that has no arms, and is no jump.
    #[inline(never)]
    fn instruction(&mut self, frame: &mut Frame, value: Value) {
        let copied = self.copy(frame, value);
        self.reduce(frame, value, copied);
    }

    /// Hands the copy of an instruction to the reducer that is in charge of it.
    #[inline(always)]
    fn reduce(&mut self, frame: &mut Frame, value: Value, copied: Copied) {
        let (copy, mut heat) = (copied.value, copied.heat);
        if self.b.globals.target.has_loose_pointers {
            self.b.follow_base_class(copy);
        }
        if heat > 0 && self.simplifier.trim_operands(&mut self.b, copy) {
            self.note(Reducers::SIMPLIFY);
            heat = HOT;
        }
        let (b, simplifier) = (&mut self.b, &mut self.simplifier);
        let (result, reducer) = match b.func[copy].op.effect() {
            _ if is_repeatable(b.code(), &b.func[copy]) => match heat {
                0 => (simplifier.number(b, copy), Reducers::SIMPLIFY),
                _ => (simplifier.simplest(b, copy), Reducers::SIMPLIFY),
            },
            Effect::Store if b.func[copy].as_store().is_empty() => {
                (Value::NONE, Reducers::SIMPLIFY)
            }
            _ if self.plan.reducers.contains(Reducers::FORWARD) => {
                (self.forwarder.visit(b, simplifier, copy), Reducers::FORWARD)
            }
            _ => {
                b.place(copy);
                (copy, Reducers::empty())
            }
        };
        if result == copy {
            frame.copies[value] = Copied::new(copy, heat >> 1);
        } else {
            self.note(reducer);
            self.drop_copy(frame, value, copy, result);
        }
    }

    #[inline(never)]
    fn drop_copy(&mut self, frame: &mut Frame, value: Value, copy: Value, new: Value) {
        self.b.func.discard(copy);
        self.replace(frame, value, new);
    }

    /// Lets `new` stand for a value of the source that is not copied.
    #[inline]
    fn replace(&mut self, frame: &mut Frame, value: Value, new: Value) {
        frame.copies[value] = Copied::new(self.b.stand_in(frame.inst(value), new), HOT);
    }

    fn promoted_access(&mut self, frame: &mut Frame, access: Value) {
        let inst = &frame.func[access];
        let slot = frame.copies[inst.args[0]];
        if inst.op == Op::AccessChain {
            return frame.copies[access] = slot;
        }
        self.touches += 1;
        let mut indices = Args::new();
        if frame.func[inst.pointer()].op == Op::AccessChain {
            let path = Path::of(frame.code(self.b.globals), inst.pointer());
            indices.extend(path.indices.iter().map(|&index| frame.operand(index).value));
        }
        let (b, simplifier) = (&mut self.b, &mut self.simplifier);
        if inst.op == Op::Load {
            let loaded = self.promoter.load(b, simplifier, slot.value, &indices);
            return self.replace(frame, access, loaded);
        }
        let mut store = inst.as_store();
        (store.pointer, store.value) = (slot.value, frame.operand(store.value).value);
        self.promoter
            .store(b, simplifier, store, indices.first().copied());
    }

    /// A debug record may name a value that has gone, and then goes too.
    #[inline(never)]
    fn record(&mut self, frame: &Frame, record: &Inst) {
        self.visited -= 1;
        let subject = frame.func.args_of(record)[Inst::DEBUG_OPERAND];
        let translate = |arg| frame.operand(arg).value;
        let copy = self.b.func.import(frame.func, record, translate);
        match frame.slot(subject) {
            _ if self.b.func.args(copy).contains(&Value::NONE) => {}
            None => {
                self.b.func[copy].loc = self.b.loc;
                self.b.place(copy)
            }
            Some(_) if record.op == Op::DebugValue || frame.func[subject].op == Op::AccessChain => {
            }
            Some(slot) => {
                let record = self.b.func[copy];
                self.promoter.declare(&mut self.b, slot, record)
            }
        }
    }
}
