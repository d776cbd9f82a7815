//! Emits constructs: leaves out what is decided, and keeps the rest in one form.
//!
//! ```text
//! if !c { A } else { B }                  →   if c { B } else { A }
//! if c { A; break } else { B }            →   if c { A; break }; B
//! if c { A; jump L } else { B; jump L }   →   if c { A } else { B }; jump L
//! scope { A; leave }                      →   A
//! ```
//!
//! Each function returns whether control can reach the end of its construct.

use super::frame::Frame;
use super::joins::entry_values;
use super::{Emitter, Reducers};
use crate::analysis::{Footprint, Path, root_of};
use crate::ir::{Inst, Label, Op, Status, Type, Value};
use std::cmp::Reverse;

/// Those of an if: then, and else.
type Arms = [Label; 2];

/// A construct of the copy whose arms are being emitted.
#[derive(Clone, Copy)]
struct Open {
    construct: Value,
    exit: Label,
    /// The end of the construct in the source.
    source_exit: Label,
    /// Where the promoter has the values on entry.
    saved: usize,
    /// `Emitter::touches` at its start, if nothing about the construct itself is new.
    touches: Option<usize>,
}

impl<'a> Emitter<'a, '_> {
    #[inline(never)]
    pub(super) fn construct(&mut self, frame: &mut Frame<'a>, construct: Value) -> bool {
        let Inst {
            op, label: exit, ..
        } = frame.func[construct];
        self.depth += 1;
        let goes_on = match op {
            Op::If => self.branch(frame, construct),
            Op::Switch => self.switch(frame, construct),
            Op::Loop => self.loop_construct(frame, construct),
            _ => self.scope(frame, exit, |this, frame| {
                this.arm(frame, frame.func[exit].arms[0])
            }),
        };
        self.depth -= 1;
        goes_on
    }

    /// Places the copy of a construct, which has no arms yet.
    fn open(&mut self, frame: &Frame, original: Value, construct: Value) -> Open {
        let is_settled = self.b.func.status_of(construct) == Status::Settled;
        let exit = self.b.func.add_label();
        self.b.func[construct].label = exit;
        self.b.place(construct);
        let source_exit = frame.func[original].label;
        Open {
            construct,
            exit,
            source_exit,
            saved: self.save_variables(frame, source_exit),
            touches: is_settled.then_some(self.touches),
        }
    }

    fn save_variables(&mut self, frame: &Frame, exit: Label) -> usize {
        let stored = frame.survey.stored_in(exit);
        self.promoter
            .save(stored.filter_map(|variable| frame.slot(variable)))
    }

    fn add_arm(&mut self, open: Open, fill: impl FnOnce(&mut Self, Label)) {
        let (arm, outer) = (self.b.func.add_arm(open.exit), self.b.open());
        fill(self, arm);
        self.b.close(arm, outer);
        self.b.loc = self.b.func[open.construct].loc;
        self.forget_since(open.construct.index());
        self.promoter.restore(open.saved);
    }

    /// Ends a construct whose join is the innermost.
    fn close(&mut self, frame: &mut Frame, open: Open) -> bool {
        self.promoter.release(open.saved);
        let join = self.joins.pop();
        let is_reached = !join.jumps.is_empty();
        // An if that only one arm leaves by its end is not in the usual form.
        self.leaves_work |= self.b.func[open.construct].op == Op::If && join.jumps.len() < 2;
        match is_reached {
            true => self.arrive(frame, join, open.exit, open.construct.index()),
            false => self.b.unreachable(),
        }
        self.settle_if_untouched(open);
        is_reached
    }

    fn settle_if_untouched(&mut self, open: Open) {
        if open.touches == Some(self.touches) {
            self.b.func.set_status(open.construct, Status::Settled);
        }
    }

    /// Emits an arm without a construct around it. Returns whether it then goes on to `next`.
    fn run_into(&mut self, frame: &mut Frame<'a>, arm: Label, next: Label) -> bool {
        if !self.contents(frame, arm) {
            return false;
        }
        let goes_on = frame.target(arm) == Some(next);
        match goes_on {
            true => self.bind_phis(frame, next, frame.func.args(frame.func.terminator(arm))),
            false => self.terminator(frame, arm),
        }
        goes_on
    }

    /// Emits code that leaves by jumps to `exit`. A scope goes around it from the first of those
    /// on, unless that is the last instruction.
    pub(super) fn scope(
        &mut self,
        frame: &mut Frame<'a>,
        exit: Label,
        fill: impl FnOnce(&mut Self, &mut Frame<'a>),
    ) -> bool {
        let (start, loc) = (self.b.placed().len(), self.b.loc);
        let saved = self.save_variables(frame, exit);
        self.open_join(frame, exit, exit);
        fill(self, frame);
        self.b.loc = loc;
        let join = self.joins.pop();
        let first = join.jumps.first().copied();
        if first.is_none() || first.as_ref() == self.b.placed().last() {
            self.note(Reducers::SIMPLIFY);
            self.promoter.release(saved);
            first.inspect(|_| self.fall_through(frame, join));
            return first.is_some();
        }

        let starts_later = |&value: &Value| Some(self.start_of(value)) > first;
        let later = self.b.placed()[start..].partition_point(|value| !starts_later(value));
        let insts = self.b.unplace_from(start + later - 1);
        let mut moved_out = self.b.placed()[start..].iter();
        if moved_out.any(|&value| !self.b.func[value].op.is_debug()) {
            self.note(Reducers::SIMPLIFY);
        }
        let time = self.start_of(insts[0]).index();
        let construct = self.b.insert(Inst::new(Op::Scope, Type::NONE, []));
        let label = self.b.func.add_label();
        let arm = self.b.func.add_arm(label);
        (self.b.func[construct].label, self.b.func[arm].insts) = (label, insts);
        self.forget_since(time);
        self.promoter.restore(saved);
        self.promoter.release(saved);
        self.arrive(frame, join, label, time);

        true
    }

    /// The oldest value of an instruction and its contents. Only a scope is younger than those.
    fn start_of(&self, value: Value) -> Value {
        match self.b.func[value].op {
            Op::Scope => self.start_of(self.b.func[self.b.func.arms(value)[0]].insts[0]),
            _ => value,
        }
    }

    fn branch(&mut self, frame: &mut Frame<'a>, original: Value) -> bool {
        let exit = frame.func[original].label;
        let mut arms = [0, 1].map(|side| frame.func[exit].arms[side]);
        let construct = self.copy(frame, original).value;
        let mut condition = self.b.func[construct].args[0];
        let constant = match frame.decided {
            (decided, holds) if decided == original => Some(holds.into()),
            _ => {
                (self.b.globals.bits(condition)).or(self.b.globals.is_undef(condition).then_some(0))
            }
        };
        if let Some(bits) = constant {
            self.note(Reducers::SIMPLIFY);
            return self.run_into(frame, arms[usize::from(bits == 0)], exit);
        }
        while self.b.func.op(condition) == Op::LogicalNot {
            self.note(Reducers::SIMPLIFY);
            condition = self.b.func[condition].args[0];
            self.b.func.set_arg(construct, 0, condition);
            arms.reverse();
        }
        let open = self.open(frame, original, construct);
        match arms.map(|arm| frame.target(arm)) {
            [Some(first), Some(second)] if first == second => {
                self.two_arms(frame, open, arms, first)
            }
            _ => self.one_arm(frame, open, arms),
        }
    }

    fn assume(&mut self, open: Open, holds: bool) {
        if self.plan.reducers.contains(Reducers::CONDITIONS) {
            self.knowledge
                .assume_branch(&mut self.b, open.construct, holds);
        }
    }

    /// An if whose arms both end in a jump to `target`.
    fn two_arms(&mut self, frame: &mut Frame<'a>, open: Open, arms: Arms, target: Label) -> bool {
        let exit = open.source_exit;
        let join = self.open_join_like(frame, target, exit, false);
        let (start, mut refuted) = (self.forwarder.mark(), Vec::new());
        for (arm, holds) in arms.into_iter().zip([true, false]) {
            self.assume(open, holds);
            self.add_arm(open, |this, _| {
                if this.contents(frame, arm) {
                    this.jump(frame, frame.func.terminator(arm), join);
                }
            });
            self.forwarder.switch_arms(start, holds, &mut refuted);
        }
        let is_reached = self.close(frame, open);
        if is_reached && target != exit {
            self.note(Reducers::SIMPLIFY);
            self.jump_with(frame, frame.phis(target), frame.joins[target]);
        }
        is_reached && target == exit
    }

    /// An if whose arms part ways, so that one of them can follow it.
    fn one_arm(&mut self, frame: &mut Frame<'a>, open: Open, arms: Arms) -> bool {
        let exit = open.source_exit;
        // The arm that jumps away stays in the if, and the other is emitted after it. If both jump
        // away, a bare jump stays, or else the jump to the outermost target.
        let stays = |arm: Label| {
            let (target, is_bare) = (frame.target(arm), frame.func.is_bare(arm));
            (target != Some(exit), is_bare, Reverse(target))
        };
        let follows = usize::from(stays(arms[0]) >= stays(arms[1]));
        if !frame.func.is_bare(arms[follows]) || frame.target(arms[follows]) != Some(exit) {
            self.note(Reducers::SIMPLIFY);
        }
        for side in [0, 1] {
            self.add_arm(open, |this, _| {
                if side == follows {
                    this.b.jump(open.exit, &[]);
                } else {
                    this.assume(open, side == 0);
                    this.arm(frame, arms[side]);
                }
            });
        }
        self.promoter.release(open.saved);
        self.settle_if_untouched(open);
        self.assume(open, follows == 0);
        self.run_into(frame, arms[follows], exit)
    }

    fn switch(&mut self, frame: &mut Frame<'a>, original: Value) -> bool {
        let inst = &frame.func[original];
        let (exit, arms) = (inst.label, frame.func.arms(original));
        let selector = self
            .knowledge
            .value_of(&mut self.b, frame.operand(inst.args[0]).value);
        let chosen = match self.b.globals.bits(selector) {
            Some(bits) => Some(frame.code(self.b.globals).arm_for(inst, bits)),
            None => (arms.len() == 1).then_some(0),
        };
        if let Some(mut index) = chosen {
            self.note(Reducers::SIMPLIFY);
            return self.scope(frame, exit, |this, frame| {
                this.bind_phis(frame, arms[index], &entry_values(frame, arms[index]));
                let next = |index: usize| *arms.get(index + 1).unwrap_or(&arms[index]);
                while this.run_into(frame, arms[index], next(index)) {
                    index += 1;
                }
            });
        }

        let construct = self.copy(frame, original).value;
        let open = self.open(frame, original, construct);
        self.open_join(frame, exit, exit);
        let mut fallen = None;
        for (index, &arm) in arms.iter().enumerate() {
            let next = arms
                .get(index + 1)
                .filter(|&&next| frame.target(arm) == Some(next));
            next.inspect(|&&next| self.open_join(frame, next, exit));
            self.add_arm(open, |this, copy| {
                match fallen.take() {
                    Some(join) => this.arrive(frame, join, copy, construct.index()),
                    None => this.bind_phis(frame, arm, &entry_values(frame, arm)),
                }
                this.arm(frame, arm);
            });
            fallen = next.map(|_| self.joins.pop());
        }
        self.close(frame, open)
    }

    fn loop_construct(&mut self, frame: &mut Frame<'a>, original: Value) -> bool {
        let (exit, body) = (frame.func[original].label, frame.func.arms(original)[0]);
        let unrolling = self.plan.unrollings.get(&original);
        if unrolling.is_some() || frame.target(body) != Some(body) {
            self.note(match unrolling {
                Some(unrolling) if unrolling.is_hinted => Reducers::UNROLL_HINTED,
                Some(_) => Reducers::UNROLL,
                None => Reducers::SIMPLIFY,
            });
            return self.scope(frame, exit, |this, frame| {
                this.bind_phis(frame, body, &entry_values(frame, body));
                for trip in 0.. {
                    unrolling.inspect(|unrolling| frame.decided = unrolling.exit_in(trip));
                    if !this.run_into(frame, body, body) {
                        break;
                    }
                }
            });
        }

        self.refute_writes(frame, body);
        let outer = self.forwarder.enter_loop();
        let construct = self.copy(frame, original).value;
        let open = self.open(frame, original, construct);
        self.open_join(frame, exit, exit);
        self.open_join(frame, body, exit);
        self.add_arm(open, |this, copy| {
            this.start_loop(frame, copy);
            this.arm(frame, body);
            this.end_loop(copy, construct.index());
        });
        self.forwarder.leave_loop(outer);
        self.close(frame, open)
    }

    /// Forgets the contents of all memory that a loop may write.
    fn refute_writes(&mut self, frame: &Frame, body: Label) {
        if !self.forwarder.has_unchecked_facts() {
            return;
        }
        let (source, code) = (frame.code(self.b.globals), self.b.code());
        frame.func.walk(body, &mut |_, inst| {
            // The frame is current only for roots: the body's own values may be from an earlier copy.
            let is_promoted = || frame.slot(root_of(source, inst.pointer())).is_some();
            if !inst.op.effect().may_write() || inst.op == Op::Store && is_promoted() {
                return;
            }
            self.forwarder
                .refute_memories(Footprint::of(source, inst).changes());
            if !inst.op.is_access() || !self.forwarder.has_unchecked_facts() {
                return;
            }

            let mut path = Path::of(source, inst.pointer());
            let indices = std::mem::take(&mut path.indices).into_iter();
            match source.inst(path.root).op {
                Op::Variable | Op::FunctionParameter => {
                    path = Path::of(code, frame.operand(path.root).value)
                }
                _ => path.root = Value::NONE,
            }
            path.indices
                .extend(indices.take_while(|index| !index.is_local()));
            self.forwarder.refute_aliases(code, &path);
        });
    }
}
