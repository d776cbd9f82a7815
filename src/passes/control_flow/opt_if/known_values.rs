//! Uses what a branch's condition says about values, in its arms and after an arm that leaves.
//!
//! ```text
//! if c && x == 3 { f(c, x * 5) }   →   if c && x == 3 { f(true, 3 * 5) }
//! ```
//!
//! A phi that is only read where its if's condition holds does not need the other side's value.

use crate::analysis::may_pass_phi;
use crate::ir::{Builder, Kind, Label, Op, Value, ValueMap};
use spirv::GroupOperation;

/// How far into a tree of `!`, `&&` and `||` a condition is followed.
const MAX_DEPTH: usize = 4;

pub fn run(b: &mut Builder) -> bool {
    let mut pass = Knowledge {
        facts: ValueMap::with_len(b.func.value_count()),
        matters: ValueMap::with_len(b.func.value_count()),
        ..Knowledge::default()
    };
    pass.arm(b, Label::BODY);
    for &(phi, jumps, position) in &pass.phis {
        for (jump, is_read) in jumps.into_iter().zip(pass.facts[phi].is_read_on) {
            if !is_read && b.func.args(jump)[position].is_local() {
                b.func.set_arg(jump, position, b.globals.undef(b.ty(phi)));
                pass.changed = true;
            }
        }
    }
    pass.changed
}

#[derive(Clone, Copy, Default)]
struct Fact {
    /// What the value is known to equal here.
    equals: Value,
    /// For a phi after an if: the condition, and whether the phi is read when it is true and false.
    condition: Value,
    is_read_on: [bool; 2],
}

#[derive(Default)]
struct Knowledge {
    facts: ValueMap<Fact>,
    /// The values whose `equals` is set, in order.
    learned: Vec<Value>,
    /// Each phi after an if, with the jumps that feed it and its position in them.
    phis: Vec<(Value, [Value; 2], usize)>,
    /// The values that a fact may be about, or that may follow from one.
    matters: ValueMap<bool>,
    changed: bool,
}

impl Knowledge {
    fn arm(&mut self, b: &mut Builder, arm: Label) {
        let known = self.learned.len();
        let insts = std::mem::take(&mut b.func[arm].insts);
        for &value in &insts {
            let (inst, op) = (&b.func[value], b.func[value].op);
            if b.code()
                .args_of(inst)
                .iter()
                .fold(false, |any, &arg| any | self.matters[arg])
            {
                self.substitute(b, value);
            }
            match op {
                Op::If => self.branch(b, value),
                Op::LogicalNot | Op::LogicalAnd | Op::LogicalOr | Op::Select => {
                    self.matters[value] = true
                }
                _ if op.is_construct() => self.other_construct(b, value),
                _ => {}
            }
        }
        b.func[arm].insts = insts;
        self.forget_since(known);
    }

    fn other_construct(&mut self, b: &mut Builder, construct: Value) {
        for index in 0..b.func.arms(construct).len() {
            let arm = b.func.arms(construct)[index];
            for index in 0..b.func[arm].phis.len() {
                self.substitute(b, b.func[arm].phis[index]);
            }
            self.arm(b, arm);
        }
    }

    fn forget_since(&mut self, known: usize) {
        self.learned
            .drain(known..)
            .for_each(|value| self.facts[value].equals = Value::NONE);
    }

    fn branch(&mut self, b: &mut Builder, construct: Value) {
        let (exit, condition) = (b.func[construct].label, b.func[construct].args[0]);
        let arms = [0, 1].map(|side| b.func[exit].arms[side]);
        for (arm, holds) in arms.into_iter().zip([true, false]) {
            let known = self.learned.len();
            self.assume(b, condition, holds, MAX_DEPTH);
            self.arm(b, arm);
            self.forget_since(known);
        }
        match arms.map(|arm| b.func.target(arm) == Some(exit)) {
            [true, true] if condition.is_local() => {
                for (position, &phi) in b.func[exit].phis.iter().enumerate() {
                    if may_pass_phi(b.code(), phi) {
                        (self.facts[phi].condition, self.matters[phi]) = (condition, true);
                        self.phis
                            .push((phi, arms.map(|arm| b.func.terminator(arm)), position));
                    }
                }
            }
            [then, otherwise] if then != otherwise => self.assume(b, condition, then, MAX_DEPTH),
            _ => {}
        }
    }

    fn learn(&mut self, value: Value, equals: Value) {
        if value.is_local() && self.facts[value].equals.is_none() {
            (self.facts[value].equals, self.matters[value]) = (equals, true);
            self.learned.push(value);
        }
    }

    fn assume(&mut self, b: &mut Builder, condition: Value, holds: bool, depth: usize) {
        if !condition.is_local() || depth == 0 {
            return;
        }
        let constant = b.globals.scalar(b.ty(condition), holds.into());
        self.learn(condition, constant);
        let inst = &b.func[condition];
        match (inst.op, holds, b.code().args_of(inst)) {
            (Op::LogicalNot, _, &[inner]) => self.assume(b, inner, !holds, depth - 1),
            (Op::LogicalAnd, true, &[x, y]) | (Op::LogicalOr, false, &[x, y]) => {
                [x, y]
                    .into_iter()
                    .for_each(|part| self.assume(b, part, holds, depth - 1));
            }
            // Equal floats may still differ: -0.0 == 0.0.
            (Op::IEqual, true, &[x, y]) | (Op::INotEqual, false, &[x, y]) => {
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

    fn truth(&self, b: &Builder, condition: Value) -> Option<bool> {
        let equals = condition.is_local().then(|| self.facts[condition].equals)?;
        b.globals.bits(equals).map(|bits| bits != 0)
    }

    fn substitute(&mut self, b: &mut Builder, user: Value) {
        for index in 0..b.func.args(user).len() {
            let mut arg = b.func.args(user)[index];
            if !arg.is_local() || b.func[user].op.is_debug() {
                continue;
            }
            // An integer passed on to a phi stays, lest it stop being the same on all edges.
            let may_change = |b: &Builder| {
                !matches!(b.func[user].op, Op::Jump | Op::Phi) || !b.info(arg).is_int()
            };
            if !self.learned.is_empty()
                && let Some(known) = self.simpler(b, arg).filter(|_| may_change(b))
            {
                (arg, self.changed) = (known, true);
                b.func.set_arg(user, index, known);
            }
            if arg.is_local()
                && let Some(condition) = self.facts[arg].condition.some()
            {
                let truth = self.truth(b, condition);
                let [on_true, on_false] = &mut self.facts[arg].is_read_on;
                *on_true |= truth != Some(false);
                *on_false |= truth != Some(true);
            }
        }
    }

    /// What a value is here, given what is known of it or of the condition that it depends on.
    #[inline]
    fn simpler(&self, b: &mut Builder, value: Value) -> Option<Value> {
        let inst = &b.func[value];
        if self.facts[value].equals.is_some() {
            return Some(self.facts[value].equals);
        }
        match inst.op {
            Op::LogicalNot => self
                .truth(b, inst.args[0])
                .map(|holds| b.globals.bool(!holds)),
            Op::Select => self
                .truth(b, inst.args[0])
                .map(|holds| inst.args[if holds { 1 } else { 2 }]),
            Op::LogicalAnd | Op::LogicalOr => (0..2).find_map(|side| {
                let is_neutral = self.truth(b, inst.args[side])? == (inst.op == Op::LogicalAnd);
                Some(if is_neutral {
                    inst.args[1 - side]
                } else {
                    self.facts[inst.args[side]].equals
                })
            }),
            _ => None,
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
