//! Joins an if with the one before it, and replaces phis that only repeat its condition.

use super::IfOptions;
use crate::analysis::{ConditionalJump, rejoining_jumps, speculation_cost};
use crate::ir::{Builder, Op, Value};

/// The most work that is done ahead of a break, to join it with the next.
const MAX_SPECULATED: usize = 3;
/// An if with more takes in no other until the dead ones have gone, which keeps the pass linear.
const MAX_PHIS: usize = 256;

/// Places an if, unless it joins an earlier one. Returns whether anything changed.
pub fn place_if(b: &mut Builder, construct: Value, options: &IfOptions) -> bool {
    if merge_ifs(b, construct) || merge_breaks(b, construct) {
        return true;
    }
    b.place(construct);
    options.optimize_phi_true_false && replace_condition_phis(b, construct)
}

/// `if c { A } else { B }; if c { C } else { D }` becomes `if c { A; C } else { B; D }`.
fn merge_ifs(b: &mut Builder, second: Value) -> bool {
    let is_executable = |&&value: &&Value| !b.func[value].op.is_debug();
    let Some(&first) = b.placed().iter().rfind(is_executable) else {
        return false;
    };
    if b.func[first].op != Op::If || b.func.args(first) != b.func.args(second) {
        return false;
    }
    let [Some(jumps), Some(_)] = [first, second].map(|own| rejoining_jumps(b.func, own)) else {
        return false;
    };
    let [exit, later_exit] = [first, second].map(|construct| b.func[construct].label);
    if b.func[exit].phis.len() > MAX_PHIS {
        return false;
    }
    for (side, jump) in jumps.into_iter().enumerate() {
        let (arm, later) = (b.func[exit].arms[side], b.func[later_exit].arms[side]);
        let (phis, args) = (b.func[exit].phis.clone(), b.func.copy_args(jump));
        b.func.substitute(later, |value| {
            Some(args[phis.iter().position(|&phi| phi == value)?])
        });
        let mut insts = std::mem::take(&mut b.func[later].insts);
        let later_jump = insts.pop().expect("an arm ends in a terminator");
        b.func.extend_args(jump, &b.func.copy_args(later_jump));
        let end = b.func[arm].insts.len() - 1;
        b.func[arm].insts.insert_from_slice(end, &insts);
    }
    let later_phis = std::mem::take(&mut b.func[later_exit].phis);
    b.func[exit].phis.extend(later_phis);
    true
}

/// `if a { break }; X; if b { break }` becomes `X; if a || b { break }`, where `X` is cheap and
/// safe to run early, and both breaks give the same values.
fn merge_breaks(b: &mut Builder, second: Value) -> bool {
    let Some(later) = ConditionalJump::of(b.func, second) else {
        return false;
    };
    let mut budget = MAX_SPECULATED;
    let stops = |&value: &Value| {
        let cost = match b.func[value].op.is_debug() {
            true => Some(0),
            false => speculation_cost(b.code(), value),
        };
        let rest = cost.and_then(|cost| budget.checked_sub(cost));
        rest.inspect(|&rest| budget = rest).is_none()
    };
    let first = b.placed().iter().copied().rfind(stops);
    let Some(earlier) = first.and_then(|first| ConditionalJump::of(b.func, first)) else {
        return false;
    };
    let first = earlier.construct;
    let outcome =
        |exit: ConditionalJump| (b.func[exit.leave].label, b.func.args(exit.leave), exit.when);
    // A comparison of a phi may be what tells a driver the trip count.
    let counts_trips = |construct: Value| {
        let compared = b.code().args(b.func[construct].args[0]);
        compared.iter().any(|&arg| b.inst(arg).op == Op::Phi)
    };
    if outcome(earlier) != outcome(later) || counts_trips(first) || counts_trips(second) {
        return false;
    }
    let conditions = [first, second].map(|construct| b.func[construct].args[0]);
    b.func.set_arg(first, 0, b.globals.bool(!later.when));
    let op = [Op::LogicalAnd, Op::LogicalOr][usize::from(later.when)];
    let either = b.emit(op, b.ty(conditions[0]), &conditions);
    b.func.set_arg(second, 0, either);
    b.place(second);
    true
}

/// After `if c`, a phi of true and false is `c`, and one of false and true is `!c`.
fn replace_condition_phis(b: &mut Builder, construct: Value) -> bool {
    let (exit, condition) = (b.func[construct].label, b.func[construct].args[0]);
    let Some(jumps) = rejoining_jumps(b.func, construct) else {
        return false;
    };
    let mut changed = false;
    for (position, phi) in b.func[exit].phis.clone().into_iter().enumerate().rev() {
        let new = match jumps.map(|jump| b.globals.bits(b.func.args(jump)[position])) {
            _ if b.ty(phi) != b.ty(condition) => continue,
            [Some(1), Some(0)] => condition,
            [Some(0), Some(1)] => b.emit(Op::LogicalNot, b.ty(phi), &[condition]),
            _ => continue,
        };
        b.replace(phi, new);
        b.func[exit].phis.remove(position);
        for jump in jumps {
            b.func.retain_args(jump, |_, own| own != position);
        }
        changed = true;
    }
    changed
}
