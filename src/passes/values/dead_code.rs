//! Aggressive dead code elimination (ADCE): removes all that no visible effect depends on:
//! instructions, phis, variables with the stores to them, and whole constructs. Loops are assumed
//! to end.

use crate::analysis::Liveness;
use crate::ir::{Builder, Inst, Label, Op, Status, Value};
use crate::passes::Options;

pub fn run(b: &mut Builder, _: &Options) -> bool {
    let liveness = Liveness::new(b.code(), |_| true);
    let before = b.func.variables.len();
    b.func
        .variables
        .retain(|&variable| liveness.is_live(variable));
    let mut changed = b.func.variables.len() < before;
    for label in liveness.labels_with_dead() {
        if sweep_phis(b, &liveness, label) | sweep_arm(b, &liveness, label) {
            changed = true;
            for construct in liveness.constructs_around(label) {
                if b.func.status_of(construct) != Status::Settled {
                    break;
                }
                b.func.set_status(construct, Status::Reduced);
            }
        }
    }
    changed
}

fn sweep_phis(b: &mut Builder, liveness: &Liveness, label: Label) -> bool {
    if b.func[label].phis.iter().all(|&phi| liveness.is_live(phi)) {
        return false;
    }
    for jump in liveness.jumps_to(label) {
        b.func.retain_args(jump, |func, position| {
            liveness.is_live(func[label].phis[position])
        });
    }
    b.func[label].phis.retain(|phi| liveness.is_live(*phi));
    true
}

fn sweep_arm(b: &mut Builder, liveness: &Liveness, arm: Label) -> bool {
    let mut insts = std::mem::take(&mut b.func[arm].insts);
    let (values, mut kept, mut changed) = (&mut insts[..], 0, false);
    for position in 0..values.len() {
        let value = values[position];
        let is_live = liveness.is_live(value);
        // Records decide nothing, not even which pass runs next.
        let is_record = !is_live && b.func[value].op.is_debug();
        changed |= !is_live && !is_record;
        let stays = is_live || is_record && update_record(b, liveness, value);
        values[kept] = value;
        kept += usize::from(stays);
    }
    insts.truncate(kept);
    b.func[arm].insts = insts;
    changed
}

/// Makes a record of a dead value say that it is unknown. Returns whether the record stays.
#[inline(never)]
fn update_record(b: &mut Builder, liveness: &Liveness, record: Value) -> bool {
    let subject = b.func.args(record)[Inst::DEBUG_OPERAND];
    if !subject.is_local() || liveness.is_live(subject) {
        return true;
    }
    let stays = b.func[record].op == Op::DebugValue && b.info(subject).is_plain_data();
    if stays {
        b.func
            .set_arg(record, Inst::DEBUG_OPERAND, b.globals.undef(b.ty(subject)));
    }
    stays
}
