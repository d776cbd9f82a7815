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
        visit: impl FnMut(&mut Self, Value),
    ) {
        self.func.resolve_phis(arm);
        let insts = std::mem::take(&mut self.func[arm].insts);
        let (kept, rest) = insts.split_at(self.func.skip_unwanted(&insts, &is_wanted));
        if rest.is_empty() {
            self.func[arm].insts = insts;
            return;
        }
        let outer = self.open();
        self.place_all(kept);
        self.splice_where(rest, is_wanted, visit);
        self.func[arm].insts = insts;
        self.close(arm, outer);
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
    pub fn splice(&mut self, insts: &[Value], visit: impl FnMut(&mut Self, Value)) {
        if !self.is_terminated() {
            self.splice_where(insts, |_| true, visit);
        }
    }

    /// Like `rewrite_where`, but into the arm under construction, which must not have ended.
    #[inline]
    fn splice_where(
        &mut self,
        mut insts: &[Value],
        is_wanted: impl Fn(Op) -> bool,
        mut visit: impl FnMut(&mut Self, Value),
    ) {
        loop {
            let (kept, rest) = insts.split_at(self.func.skip_unwanted(insts, &is_wanted));
            if !kept.is_empty() {
                self.place_all(kept);
            }
            let Some((&value, rest)) = rest.split_first() else {
                break;
            };
            (insts, self.loc) = (rest, self.func[value].loc);
            visit(self, value);
            if self.is_terminated() {
                break;
            }
        }
    }

    /// Rebuilds the function around the instructions with an opcode that `is_wanted`. `visit` sees
    /// a construct after its contents.
    pub fn rewrite_each(
        &mut self,
        is_wanted: impl Fn(Op) -> bool,
        mut visit: impl FnMut(&mut Self, Value),
    ) {
        self.rewrite_tree(Label::BODY, Status::Settled, &is_wanted, &mut visit);
    }

    /// Like `rewrite_each`, but it need not look into the constructs that have settled.
    pub fn rewrite_touched(
        &mut self,
        is_wanted: impl Fn(Op) -> bool,
        mut visit: impl FnMut(&mut Self, Value),
    ) {
        self.rewrite_tree(Label::BODY, Status::Reduced, &is_wanted, &mut visit);
    }

    fn rewrite_tree(
        &mut self,
        arm: Label,
        least: Status,
        is_wanted: &impl Fn(Op) -> bool,
        visit: &mut impl FnMut(&mut Self, Value),
    ) {
        let is_relevant = |op: Op| op.is_construct() || is_wanted(op);
        self.rewrite_where(arm, is_relevant, |b, value| {
            let enters = b.func.status_of(value) >= least || b.func.has_replacements;
            for index in 0..b.func.arms(value).len() * usize::from(enters) {
                b.rewrite_tree(b.func.arms(value)[index], least, is_wanted, visit);
                b.loc = b.func[value].loc;
            }
            match is_wanted(b.func[value].op) {
                true => visit(b, value),
                false => b.place(value),
            }
        });
    }
}
