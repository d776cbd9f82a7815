//! Tail merging: does once, after a choice, what both sides of it do.
//!
//! ```text
//! c ? f(a, x) : f(b, x)                 →   f(c ? a : b, x)         for selects and for phis
//! if c { …; *p = a } else { …; *p = b }   →   *p = phi(a, b)
//! c ? (d ? a : b) : b                   →   c && d ? a : b
//! ```

use crate::analysis::{may_join, may_pass_phi, rejoining_jumps, speculation_cost};
use crate::ir::{Args, Builder, Code, Effect, Flags, Inst, Kind, Label, Name, Op, Value, ValueMap};
use crate::passes::Options;

/// How far back from the choice its sides are looked for.
const WINDOW: usize = 32;

pub fn run(b: &mut Builder, _: &Options) -> bool {
    if !has_candidates(b) {
        return false;
    }
    let mut pass = Factoring {
        uses: b.func.uses().clone(),
        changed: false,
    };
    let is_choice = |op| matches!(op, Op::Select | Op::If);
    b.rewrite_touched(is_choice, |b, value| match b.func[value].op {
        Op::Select if b.info(b.func[value].args[0]).kind == Kind::Scalar => {
            pass.changed |= pass.join_selects(b, value) || pass.factor_select(b, value);
            b.place(value);
        }
        Op::If => {
            b.place(value);
            if let Some(jumps) = rejoining_jumps(b.func, value) {
                pass.changed |= pass.factor_phis(b, value, jumps) | factor_stores(b, value, jumps);
            }
        }
        _ => b.place(value),
    });
    pass.changed
}

/// Whether some choice has two sides that are alike, or a select for a side.
fn has_candidates(b: &Builder) -> bool {
    let code = b.code();
    let differ_once =
        |(&then, &otherwise): (&Value, &Value)| difference(code, then, otherwise).is_some();
    let ends_in_store = |&arm: &Label| {
        let last = code.func.executable(arm).rev().nth(1);
        last.is_some_and(|last| code.func[last].op == Op::Store)
    };
    let is_select = |side: &Value| code.inst(*side).op == Op::Select;
    let mut choices = b.func.touched(Op::Select).chain(b.func.touched(Op::If));
    choices.any(|choice| match code.func.args(choice) {
        [_, then, otherwise] => {
            is_select(then) || is_select(otherwise) || differ_once((then, otherwise))
        }
        _ => rejoining_jumps(code.func, choice).is_some_and(|jumps| {
            let [then, otherwise] = jumps.map(|jump| code.func.args(jump));
            then.iter().zip(otherwise).any(differ_once)
                || code.func.arms(choice).iter().all(ends_in_store)
        }),
    })
}

struct Factoring {
    /// Values that are made here count as unused, and so wait for the next run.
    uses: ValueMap<u32>,
    changed: bool,
}

impl Factoring {
    /// Whether only the choice uses a value, which is among the last of `insts`.
    fn is_side(&self, code: Code, value: Value, insts: &[Value]) -> bool {
        let executable = insts.iter().filter(|&&own| !code.func[own].op.is_debug());
        let mut recent = executable.rev().take(WINDOW);
        value.is_local() && self.uses[value] == 1 && recent.any(|&own| own == value)
    }

    fn join_selects(&self, b: &mut Builder, select: Value) -> bool {
        for (side, op) in [(1, Op::LogicalAnd), (2, Op::LogicalOr)] {
            let outer = b.func.args(select);
            let inner = b.inst(outer[side]);
            if inner.op == Op::Select
                && inner.args[3 - side] == outer[3 - side]
                && b.ty(inner.args[0]) == b.ty(outer[0])
                && self.is_side(b.code(), outer[side], b.placed())
            {
                let (conditions, chosen) = ([outer[0], inner.args[0]], inner.args[side]);
                let condition = b.emit(op, b.ty(conditions[0]), &conditions);
                b.func.set_arg(select, 0, condition);
                b.func.set_arg(select, side, chosen);
                return true;
            }
        }
        false
    }

    fn factor_select(&self, b: &mut Builder, select: Value) -> bool {
        let [condition, then, otherwise] = b.func[select].args.head();
        let Some([x, y]) = difference(b.code(), then, otherwise) else {
            return false;
        };
        let is_side = |side| self.is_side(b.code(), side, b.placed());
        let is_non_uniform = b.func[select].flags.contains(Flags::NON_UNIFORM);
        if !is_side(then) || !is_side(otherwise) || is_non_uniform {
            return false;
        }
        let choice = b.emit(Op::Select, b.ty(x), &[condition, x, y]);
        b.func[select] = with_operand(b, then, x, choice);
        true
    }

    fn factor_phis(&self, b: &mut Builder, construct: Value, jumps: [Value; 2]) -> bool {
        let exit = b.func[construct].label;
        let mut changed = false;
        for (position, phi) in b.func[exit].phis.clone().into_iter().enumerate() {
            let sides = jumps.map(|jump| b.func.args(jump)[position]);
            let is_in_arm = |side: usize| {
                let arm = b.func[exit].arms[side];
                self.is_side(b.code(), sides[side], &b.func[arm].insts)
            };
            let operands = difference(b.code(), sides[0], sides[1]);
            let Some(operands) = operands.filter(|_| is_in_arm(0) && is_in_arm(1)) else {
                continue;
            };
            let choice = b.func.add(Inst::new(Op::Phi, b.ty(operands[0]), []));
            b.func[exit].phis[position] = choice;
            for (jump, operand) in jumps.into_iter().zip(operands) {
                b.func.set_arg(jump, position, operand);
            }
            let common = with_operand(b, sides[0], operands[0], choice);
            let common = b.insert(common);
            b.replace(phi, common);
            changed = true;
        }
        changed
    }
}

/// The one pair of operands in which two instructions differ, if it is worth choosing between.
fn difference(code: Code, first: Value, second: Value) -> Option<[Value; 2]> {
    let (a, b) = (code.inst(first), code.inst(second));
    let are_alike = first.is_local()
        && (a.op, a.flags, a.decorations, code.args_of(a).len())
            == (b.op, b.flags, b.decorations, code.args_of(b).len())
        && a.op.effect() == Effect::Pure
        && !matches!(a.op, Op::Phi | Op::Select)
        && may_join(code, a);
    if !are_alike {
        return None;
    }
    let only_pair = |others: Args| {
        let mut pairs = code.args_of(a).iter().zip(&others).map(|(&x, &y)| [x, y]);
        let pair = pairs.clone().find(|[x, y]| x != y)?;
        let fits = |[x, y]: [Value; 2]| if x == pair[0] { y == pair[1] } else { x == y };
        pairs.all(fits).then_some(pair)
    };
    let swapped = || {
        only_pair(code.args_of(b).iter().rev().copied().collect()).filter(|_| a.op.is_commutative())
    };
    let [x, y] = only_pair(code.args_of(b).into()).or_else(swapped)?;
    let (operand, result) = (code.info(x), code.info(first));
    // A driver has shortcuts for dividing or multiplying by a constant.
    let loses_shortcut = (x.is_global() || y.is_global())
        && (a.op == Op::IMul || speculation_cost(code, first)? > 1);
    let is_no_wider = operand.has_lanes() && result.has_lanes() && operand.len <= result.len;
    (is_no_wider && !loses_shortcut && can_choose(code, [x, y])).then_some([x, y])
}

fn can_choose(code: Code, [x, y]: [Value; 2]) -> bool {
    code.ty(x) == code.ty(y) && may_pass_phi(code, x) && may_pass_phi(code, y)
}

fn with_operand(b: &mut Builder, model: Value, old: Value, new: Value) -> Inst {
    let replace = |&arg: &Value| if arg == old { new } else { arg };
    let args: Args = b.func.args(model).iter().map(replace).collect();
    Inst {
        name: Name::NONE,
        ..b.func.with_args(b.func[model], &args)
    }
}

/// The phi costs as much as the store that it saves, so the if must then be fit for a select.
fn factor_stores(b: &mut Builder, construct: Value, jumps: [Value; 2]) -> bool {
    let (code, exit) = (b.code(), b.func[construct].label);
    let arms = [0, 1].map(|side| code.func[exit].arms[side]);
    let [Some(first), Some(second)] = arms.map(|arm| code.func.executable(arm).rev().nth(1)) else {
        return false;
    };
    let (x, y) = (&code.func[first], &code.func[second]);
    if x.op != Op::Store
        || (y.op, y.flags) != (x.op, x.flags)
        || x.args[0] != y.args[0]
        || code.args_of(x)[2..] != code.args_of(y)[2..]
    {
        return false;
    }
    let (data, info) = ([x.args[1], y.args[1]], code.info(x.args[1]));
    let is_harmless = |&arm: &Label| {
        let mut before_store = code.func.executable(arm).rev().skip(2);
        before_store.all(|value| speculation_cost(code, value).is_some())
    };
    let pays = data[0] == data[1] || arms.iter().all(is_harmless);
    if !pays || !info.has_lanes() || !can_choose(code, data) || !may_join(code, x) {
        return false;
    }
    for (side, store) in [first, second].into_iter().enumerate() {
        b.func[arms[side]].insts.retain(|value| *value != store);
        b.func.push_arg(jumps[side], data[side]);
    }
    let phi = b.phi(exit, b.ty(data[0]));
    b.func.set_arg(first, 1, phi);
    b.place(first);
    true
}
