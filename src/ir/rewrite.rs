//! The walks that rebuild arms around the changes that a pass makes.

use super::{Builder, Inst, Label, Op, Status, Value};

/// Where `Builder::rewrite_in_order` is.
pub enum Stop {
    Inst(Value),
    Phis(Label),
}

impl Builder<'_> {
    /// Rebuilds `arm`: `visit` gets each instruction with current operands, and places what should
    /// stand in its stead. Whatever follows a terminator is dropped.
    #[inline]
    pub fn rewrite(&mut self, arm: Label, visit: impl FnMut(&mut Self, Value)) {
        self.rewrite_where(arm, |_| true, visit);
    }

    /// Like `rewrite`, but an instruction stays as it is unless its opcode `is_wanted`.
    #[inline]
    pub fn rewrite_where(
        &mut self,
        arm: Label,
        is_wanted: impl Fn(Op) -> bool,
        mut visit: impl FnMut(&mut Self, Value),
    ) {
        self.rebuild(arm, &is_wanted, None, &mut visit);
    }

    /// Copies an arm only if it has an instruction that `is_wanted`. Also goes into the constructs
    /// that have the `least` status, if one is given.
    fn rebuild(
        &mut self,
        arm: Label,
        is_wanted: &impl Fn(Op) -> bool,
        least: Option<Status>,
        visit: &mut impl FnMut(&mut Self, Value),
    ) {
        self.func.resolve_phis(arm);
        let insts = std::mem::take(&mut self.func[arm].insts);
        let (mut outer, mut placed) = (None, 0);
        for (position, &value) in insts.iter().enumerate() {
            self.func.resolve_args(value);
            let inst = &self.func[value];
            let op = inst.op;
            if inst.has_arms()
                && least.is_some_and(|least| {
                    self.func.status_of(value) >= least || self.func.has_replacements
                })
            {
                for inner in self.func.copy_arms(inst.label) {
                    self.rebuild(inner, is_wanted, least, visit);
                }
            }
            if is_wanted(op) {
                outer = outer.or_else(|| Some(self.open()));
                self.place_all(&insts[placed..position]);
                (placed, self.loc) = (position + 1, self.func[value].loc);
                visit(self, value);
                if self.is_terminated() {
                    placed = insts.len();
                    break;
                }
            }
        }
        if outer.is_some() {
            self.place_all(&insts[placed..]);
        }
        self.func[arm].insts = insts;
        if let Some(outer) = outer {
            self.close(arm, outer);
        }
    }

    /// Rebuilds `arm` and all arms in it in the order that they run, with a stop after the phis of
    /// each label. `visit` sees a construct before its contents, and must place it.
    pub fn rewrite_in_order(&mut self, arm: Label, visit: &mut impl FnMut(&mut Self, Stop)) {
        let insts = std::mem::take(&mut self.func[arm].insts);
        self.build(arm, |b| {
            visit(b, Stop::Phis(arm));
            b.splice(&insts, |b, value| {
                visit(b, Stop::Inst(value));
                let Inst { op, label, .. } = b.func[value];
                if op.is_construct() {
                    b.func
                        .copy_arms(label)
                        .into_iter()
                        .for_each(|arm| b.rewrite_in_order(arm, visit));
                    visit(b, Stop::Phis(label));
                }
            });
        });
    }

    /// Like `rewrite`, but into the arm under construction.
    #[inline]
    pub fn splice(&mut self, insts: &[Value], mut visit: impl FnMut(&mut Self, Value)) {
        for &value in insts {
            if self.is_terminated() {
                break;
            }
            self.func.resolve_args(value);
            self.loc = self.func[value].loc;
            visit(self, value);
        }
    }

    /// Rebuilds the function around the instructions with an opcode that `is_wanted`. `visit` sees
    /// a construct after its contents.
    pub fn rewrite_each(
        &mut self,
        is_wanted: impl Fn(Op) -> bool,
        mut visit: impl FnMut(&mut Self, Value),
    ) {
        self.rebuild(Label::BODY, &is_wanted, Some(Status::Settled), &mut visit);
    }

    /// `rewrite_each` for every instruction.
    pub fn rewrite_all(&mut self, visit: impl FnMut(&mut Self, Value)) {
        self.rewrite_each(|_| true, visit);
    }

    /// `rewrite_each` for one opcode.
    pub fn rewrite_op(&mut self, op: Op, visit: impl FnMut(&mut Self, Value)) {
        self.rewrite_each(|own| own == op, visit);
    }

    /// Like `rewrite_each`, but it need not look into the constructs that have settled.
    pub fn rewrite_touched(
        &mut self,
        is_wanted: impl Fn(Op) -> bool,
        mut visit: impl FnMut(&mut Self, Value),
    ) {
        self.rebuild(Label::BODY, &is_wanted, Some(Status::Reduced), &mut visit);
    }
}
