//! Correlated value propagation: uses what a branch's condition says about values, in its arms and
//! after an arm that leaves. It is a reducer of the emitter.
//!
//! ```text
//! if c && x == 3 { f(c, x * 5) }   →   if c && x == 3 { f(true, 3 * 5) }
//! ```

use crate::ir::{Builder, Function, Inst, Kind, Op, Value, ValueMap};
use spirv::GroupOperation;

/// How far into a tree of `!`, `&&` and `||` a condition is followed.
const MAX_DEPTH: usize = 4;

pub struct Knowledge {
    /// What each value is known to equal here.
    equals: ValueMap<Value>,
    /// The values that have an entry there, each with the time of the if that it comes from.
    learned: Vec<(Value, usize)>,
    /// The latest of those times. What is younger has been emitted with all that is known.
    horizon: usize,
    /// The constants false and true, once they are needed.
    truths: [Value; 2],
}

impl Knowledge {
    pub fn new(size: usize) -> Self {
        Self {
            equals: ValueMap::with_len(size),
            learned: Vec::with_capacity(16),
            horizon: 0,
            truths: [Value::NONE; 2],
        }
    }

    pub fn assume_branch(&mut self, b: &mut Builder, construct: Value, holds: bool) {
        self.horizon = construct.index();
        self.assume(b, b.func[construct].args[0], holds, MAX_DEPTH);
    }

    pub fn forget_since(&mut self, time: usize) {
        while let Some((value, _)) = self.learned.pop_if(|(_, since)| *since >= time) {
            self.equals[value] = Value::NONE;
        }
        self.horizon = self.learned.last().map_or(0, |&(_, since)| since);
    }

    fn learn(&mut self, value: Value, equals: Value) {
        if value.is_local() && self.equals[value].is_none() {
            self.equals[value] = equals;
            self.learned.push((value, self.horizon));
        }
    }

    fn assume(&mut self, b: &mut Builder, condition: Value, holds: bool, depth: usize) {
        if !condition.is_local() || depth == 0 {
            return;
        }
        let truth = &mut self.truths[usize::from(holds)];
        *truth = truth
            .some()
            .unwrap_or_else(|| b.globals.scalar(b.ty(condition), holds.into()));
        self.learn(condition, self.truths[usize::from(holds)]);
        let [x, y, _] = b.func[condition].args.head();
        match (b.func[condition].op, holds) {
            (Op::LogicalNot, _) => self.assume(b, x, !holds, depth - 1),
            (Op::LogicalAnd, true) | (Op::LogicalOr, false) => {
                self.assume(b, x, holds, depth - 1);
                self.assume(b, y, holds, depth - 1);
            }
            // Equal floats may still differ: -0.0 == 0.0.
            (Op::IEqual, true) | (Op::INotEqual, false) => {
                for (value, other) in [(x, y), (y, x)] {
                    match b.globals.bits(other) {
                        Some(bits) => self.learn(value, b.globals.scalar(b.ty(value), bits)),
                        None if is_uniform_version(b, other, value) => self.learn(value, other),
                        None => {}
                    }
                }
            }
            _ => {}
        }
    }

    /// Whether `substitute` is worth a try.
    #[inline(always)]
    pub fn may_apply(&self, func: &Function, user: &Inst) -> bool {
        let [a, b, c] = user.args.head();
        let may_know = |arg| self.may_know(func, arg);
        let later = || func.args_of(user)[3..].iter().copied().any(may_know);
        self.horizon > 0
            && (may_know(a) || may_know(b) || may_know(c) || user.args.is_long() && later())
    }

    /// Replaces the operands of which more is known here. Returns whether there were any.
    #[inline(never)]
    pub fn substitute(&self, b: &mut Builder, user: Value) -> bool {
        let old = b.func.copy_args(user);
        for (index, &arg) in old.iter().enumerate() {
            let known = self.value_of(b, arg);
            if known != arg {
                b.func.set_arg(user, index, known);
            }
        }
        *old != *b.func.args(user)
    }

    /// An integer that is passed on to a phi stays, so that it can be the same on all edges.
    #[inline]
    pub fn on_edge(&self, b: &mut Builder, value: Value) -> Value {
        match self.may_know(b.func, value) && !b.info(value).is_int() {
            true => self.value_of(b, value),
            false => value,
        }
    }

    #[inline(always)]
    fn may_know(&self, func: &Function, value: Value) -> bool {
        let has_condition = |op| {
            matches!(
                op,
                Op::LogicalOr | Op::LogicalAnd | Op::LogicalNot | Op::Select
            )
        };
        value.is_older_than(self.horizon)
            && (self.equals[value].is_some() || has_condition(func[value].op))
    }

    /// What a value is here, given what is known of it or of the condition that it depends on.
    pub fn value_of(&self, b: &mut Builder, value: Value) -> Value {
        let Some(&inst) = b.func.get(value) else {
            return value;
        };
        let truth = |index: usize| {
            b.globals
                .bits(self.equals[inst.args[index]])
                .map(|bits| bits != 0)
        };
        let simpler = self.equals[value].some().or_else(|| match inst.op {
            Op::Select => truth(0).map(|holds| inst.args[if holds { 1 } else { 2 }]),
            Op::LogicalAnd | Op::LogicalOr => (0..2).find_map(|side| {
                let is_neutral = truth(side)? == (inst.op == Op::LogicalAnd);
                Some(inst.args[if is_neutral { 1 - side } else { side }])
            }),
            _ => None,
        });
        match (simpler, truth(0)) {
            (Some(simpler), _) => self.equals[simpler].some().unwrap_or(simpler),
            (None, Some(holds)) if inst.op == Op::LogicalNot => b.globals.bool(!holds),
            _ => value,
        }
    }
}

/// Whether `uniform` is a broadcast or a whole reduction of `value` over the subgroup.
fn is_uniform_version(b: &Builder, uniform: Value, value: Value) -> bool {
    let inst = b.inst(uniform);
    let source = match inst.op {
        Op::SubgroupFirstInvocationKHR | Op::SubgroupReadInvocationKHR => inst.args[0],
        Op::GroupNonUniformBroadcast | Op::GroupNonUniformBroadcastFirst => inst.args[1],
        op if (Op::GroupNonUniformIAdd.0..=Op::GroupNonUniformBitwiseXor.0).contains(&op.0)
            && inst.args[1].number() == GroupOperation::Reduce as u32 =>
        {
            inst.args[2]
        }
        _ => return false,
    };
    source == value && inst.ty == b.ty(value) && b.info(value).kind == Kind::Scalar
}
