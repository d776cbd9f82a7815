//! Turns operations on the phis at the top of a loop into phis of their own.

use crate::analysis::{ConditionalJump, may_pass_phi, may_speculate};
use crate::ir::{Args, Builder, Effect, Function, Inst, Label, Op, Value};
use crate::passes::Options;
use smallvec::SmallVec;
use spirv::LoopControl;

/// The two ways into a loop's body.
#[derive(Clone, Copy, PartialEq)]
pub enum Edge {
    Entry,
    Back,
}

/// A loop that has a back edge, and whose controls allow work to move between iterations.
pub struct Header {
    pub exit: Label,
    pub body: Label,
    pub back_edge: Value,
    /// The instructions before the body's first construct.
    pub insts: SmallVec<[Value; 16]>,
}

impl Header {
    pub fn of(func: &Function, construct: Value) -> Option<Self> {
        let body = func.arms(construct)[0];
        let is_straight = |&value: &Value| {
            let effect = func[value].op.effect();
            !matches!(effect, Effect::Construct | Effect::Terminator)
        };
        // Other controls count trips, or the distance between accesses in trips.
        let control = LoopControl::from_bits_retain(func[construct].args[0].number());
        let is_free = (LoopControl::UNROLL | LoopControl::DONT_UNROLL).contains(control);
        (is_free && func.target(body) == Some(body) && !func[body].phis.is_empty()).then(|| Self {
            exit: func[construct].label,
            body,
            back_edge: func.terminator(body),
            insts: func.executable(body).take_while(is_straight).collect(),
        })
    }

    /// What a header phi is on one edge.
    pub fn source(&self, func: &Function, phi: Value, edge: Edge) -> Option<Value> {
        let position = func[self.body].phis.iter().position(|&own| own == phi)?;
        Some(match edge {
            Edge::Entry => func[phi].args[0],
            Edge::Back => func.args(self.back_edge)[position],
        })
    }

    /// For a phi of two opposite booleans: its value in the first trip.
    pub fn first_trip_flag(&self, b: &Builder, phi: Value) -> Option<bool> {
        let [entry, back] =
            [Edge::Entry, Edge::Back].map(|edge| b.globals.bits(self.source(b.func, phi, edge)?));
        (entry? != back?).then_some(entry? != 0)
    }

    /// Computes what a value of the header is when the loop is entered by one edge.
    fn on_edge(&self, b: &mut Builder, value: Value, edge: Edge) -> Value {
        if !self.insts.contains(&value) {
            return self.source(b.func, value, edge).unwrap_or(value);
        }
        let args = b.func.copy_args(value).into_iter();
        let args: Args = args.map(|arg| self.on_edge(b, arg, edge)).collect();
        let inst = b.func.with_args(b.func[value], &args);
        b.insert(inst)
    }

    /// Makes `value` a phi of what `entry` is on entry and of what `step` is on the back edge.
    fn make_phi(&self, b: &mut Builder, value: Value, entry: Value, step: Value) {
        let entry = self.on_edge(b, entry, Edge::Entry);
        let mut insts = std::mem::take(&mut b.func[self.body].insts);
        // A final conditional break has to stay next to the back edge.
        let end = insts.len() - 1;
        let last = (0..end).rfind(|&at| !b.func[insts[at]].op.is_debug());
        let is_plain_break = |&last: &usize| {
            ConditionalJump::of(b.func, insts[last])
                .is_some_and(|exit| b.func[exit.stay].args.is_empty())
        };
        let tail = Args::from_iter(insts.drain(last.filter(is_plain_break).unwrap_or(end)..));
        insts.retain(|own| *own != value);
        let step = b.build(self.body, |b| {
            b.place_all(&insts);
            let step = self.on_edge(b, step, Edge::Back);
            b.place_all(&tail);
            step
        });
        b.func[value] = Inst {
            flags: b.func[value].flags,
            ..Inst::new(Op::Phi, b.ty(value), [entry])
        };
        b.func[self.body].phis.push(value);
        b.func.push_arg(self.back_edge, step);
    }
}

/// Rewrites one operation of a loop, which is about to be placed.
pub fn simplify_header(b: &mut Builder, header: &Header, options: &Options) -> bool {
    for &value in &header.insts {
        let is_avoided = options.ifs.avoid_64bit_phis && b.info(value).width == 64;
        if is_avoided || !may_pass_phi(b.code(), value) {
            continue;
        }
        let split = || pays_to_split(b, header, value, options).then_some((value, value));
        if let Some((entry, step)) = select_of_phi(b, header, value).or_else(split) {
            header.make_phi(b, value, entry, step);
            return true;
        }
    }
    false
}

/// `i = phi(0, n); j = i + 4` becomes `j = phi(4, n + 4)`, if that is all that `i` is for.
fn pays_to_split(b: &Builder, header: &Header, value: Value, options: &Options) -> bool {
    let inst = &b.func[value];
    // Copies and constructs would be moved round forever, and comparisons hide trip counts.
    let is_arithmetic = inst.op == Op::Bitcast
        || inst.op.effect() == Effect::Pure
            && inst.op.0 >= Op::SNegate.0
            && b.info(value).width > 1
            && b.info(value).has_lanes();
    // It will also be computed for the trip after the last.
    if !is_arithmetic || !may_speculate(b.code(), inst) {
        return false;
    }
    let operands = match b.inst(inst.args[0]) {
        pair if inst.op == Op::Bitcast
            && pair.op == Op::CompositeConstruct
            && header.insts.contains(&inst.args[0]) =>
        {
            b.func.args_of(pair)
        }
        _ => b.func.args_of(inst),
    };
    let entry = |&arg: &Value| header.source(b.func, arg, Edge::Entry).unwrap_or(arg);
    let phis = Args::from_iter(operands.iter().copied().filter(|arg| entry(arg) != *arg));
    let is_known = |value| b.globals.is_constant(value) || b.globals.is_undef(value);
    let folds = operands.iter().map(entry).all(is_known);
    if !folds || phis.is_empty() || options.for_size && phis.len() < 2 {
        return false;
    }
    let mut uses = 0;
    b.func.walk_with_phis(header.body, &mut |_, user| {
        if !user.op.is_debug() {
            let args = b.func.args_of(user).iter();
            uses += args.filter(|arg| phis.contains(arg)).count();
        }
    });
    // Unless a construct lies between, the moved operation would be in the header again.
    uses == phis.len() && b.func.executable(header.body).count() > header.insts.len() + 2
}

/// With `f = phi(true, false)`, `select(f, a, b)` is `a` on entry and `b` on the back edge.
fn select_of_phi(b: &Builder, header: &Header, select: Value) -> Option<(Value, Value)> {
    let (Op::Select, &[flag, if_true, if_false]) = (b.func[select].op, b.func.args(select)) else {
        return None;
    };
    let sides = match header.first_trip_flag(b, flag)? {
        true => (if_true, if_false),
        false => (if_false, if_true),
    };
    let is_outside = |value: &Value| !header.insts.contains(value);
    let can_move = |value: Value| {
        is_outside(&value)
            || b.func[value].op.effect() == Effect::Pure
                && may_speculate(b.code(), &b.func[value])
                && b.func.args(value).iter().all(is_outside)
    };
    (can_move(sides.0) && can_move(sides.1)).then_some(sides)
}
