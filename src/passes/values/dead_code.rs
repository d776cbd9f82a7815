//! Aggressive dead code elimination (ADCE): removes all that no visible effect depends on:
//! instructions, phis, variables with the stores to them, and whole constructs. Loops are assumed
//! to end.

use crate::analysis::Liveness;
use crate::ir::{Builder, Effect, Inst, Label, Op, Status, Value};
use crate::passes::Options;

pub fn run(b: &mut Builder, _: &Options) -> bool {
    let mut sweep = Sweep {
        liveness: Liveness::new(b.code(), |_| true),
        changed: false,
    };
    sweep.arm(b, Label::BODY);
    let before = b.func.variables.len();
    b.func
        .variables
        .retain(|&variable| sweep.liveness.is_live(variable));
    sweep.changed || b.func.variables.len() < before
}

struct Sweep {
    liveness: Liveness,
    changed: bool,
}

impl Sweep {
    fn arm(&mut self, b: &mut Builder, arm: Label) {
        let mut insts = std::mem::take(&mut b.func[arm].insts);
        insts.retain(|&value| {
            let stays = match b.func[value].op.effect() {
                // Records decide nothing, not even which pass runs next.
                Effect::Debug => return self.update_record(b, value),
                Effect::Construct | Effect::Terminator => self.sweep_inside(b, value),
                _ => self.liveness.is_live(value),
            };
            self.changed |= !stays;
            stays
        });
        b.func[arm].insts = insts;
    }

    /// Returns whether the instruction itself stays.
    #[inline(never)]
    fn sweep_inside(&mut self, b: &mut Builder, value: Value) -> bool {
        match b.func[value].op {
            Op::Jump if b.func[value].args.is_empty() => {}
            Op::Jump => self.drop_dead_operands(b, value),
            _ if !self.liveness.is_live(value) => return false,
            op if op.is_construct() => {
                let outer = std::mem::take(&mut self.changed);
                self.construct(b, b.func[value].label);
                if self.changed {
                    b.func.set_status(value, Status::Reduced);
                }
                self.changed |= outer;
            }
            _ => {}
        }
        true
    }

    fn construct(&mut self, b: &mut Builder, exit: Label) {
        let arms = b.func.copy_arms(exit);
        arms.iter().for_each(|&arm| self.arm(b, arm));
        for label in arms.into_iter().chain([exit]) {
            let phis = &mut b.func[label].phis;
            let before = phis.len();
            phis.retain(|phi| self.liveness.is_live(*phi));
            self.changed |= phis.len() < before;
        }
    }

    fn drop_dead_operands(&self, b: &mut Builder, jump: Value) {
        let label = b.func[jump].label;
        if !b.func[label]
            .phis
            .iter()
            .all(|&phi| self.liveness.is_live(phi))
        {
            b.func.retain_args(jump, |func, position| {
                self.liveness.is_live(func[label].phis[position])
            });
        }
    }

    /// Makes a record of a dead value say that it is unknown. Returns whether the record stays.
    #[inline(never)]
    fn update_record(&self, b: &mut Builder, record: Value) -> bool {
        let subject = b.func.args(record)[Inst::DEBUG_OPERAND];
        if !subject.is_local()
            || self.liveness.is_live(subject)
            || b.func[subject].op == Op::FunctionParameter
        {
            return true;
        }
        let stays = b.func[record].op == Op::DebugValue && b.info(subject).is_plain_data();
        if stays {
            b.func
                .set_arg(record, Inst::DEBUG_OPERAND, b.globals.undef(b.ty(subject)));
        }
        stays
    }
}
