//! Branch folding: joins two nested ifs that have no else into one, on both conditions.
//!
//! `if a { X; if b { B } }` becomes `X; if a && b { B }`, where `X` is cheap and safe to run early.

use super::if_to_select::{flatten, forbids_flattening, is_selectable};
use crate::analysis::{rejoining_jumps, speculation_cost};
use crate::ir::{Builder, Code, Label, Op, Value};
use crate::passes::Options;

/// The most work that is speculated, and so wasted where the outer condition fails.
const MAX_COST: usize = 6;
/// Past this, the selects for the outer if's phis are larger than its blocks.
const MAX_SELECTS: usize = 2;

pub fn run(b: &mut Builder, _: &Options) -> bool {
    let is_nest = |value| Nest::of(b.code(), value).is_some();
    let applies = b.func.touched(Op::If).any(is_nest);
    if applies {
        let is_if = |op| op == Op::If;
        b.rewrite_touched(is_if, |b, value| match Nest::of(b.code(), value) {
            Some(nest) => nest.join(b),
            None => b.place(value),
        });
    }
    applies
}

struct Nest {
    /// The outer if and the inner one, as in the other fields.
    ifs: [Value; 2],
    /// The side that does something: 0 for then, 1 for else.
    sides: [usize; 2],
    /// The jumps that end the outer if's arms.
    jumps: [Value; 2],
}

impl Nest {
    fn of(code: Code, outer: Value) -> Option<Self> {
        let func = code.func;
        let jumps = rejoining_jumps(func, outer)?;
        let side = busy_side(code, outer)?;
        let (mut inner, mut budget) = (None, MAX_COST);
        for value in func.executable(func.arms(outer)[side]).rev().skip(1) {
            match func[value].op {
                Op::If if inner.is_none() => inner = Some(value),
                _ => budget = budget.checked_sub(speculation_cost(code, value)?)?,
            }
        }
        let nest = Self {
            ifs: [outer, inner?],
            sides: [side, busy_side(code, inner?)?],
            jumps,
        };
        let phis = func[func[outer].label].phis.iter().enumerate();
        let mut chosen = phis.filter(|&(position, _)| !nest.agrees(code, position));
        (chosen.clone().count() <= MAX_SELECTS && chosen.all(|(_, &phi)| is_selectable(code, phi)))
            .then_some(nest)
    }

    /// Whether an outer phi gets the same value whichever of the two conditions fails.
    fn agrees(&self, code: Code, position: usize) -> bool {
        let (func, inner) = (code.func, self.ifs[1]);
        let [busy, idle] =
            [self.sides[0], 1 - self.sides[0]].map(|side| func.args(self.jumps[side])[position]);
        let skip = &func[func.terminator(func.arms(inner)[1 - self.sides[1]])];
        let mut phis = func[func[inner].label].phis.iter().zip(func.args_of(skip));
        busy == idle || phis.any(|(&phi, &skipped)| phi == busy && skipped == idle)
    }

    fn join(&self, b: &mut Builder) {
        let ([outer, inner], side) = (self.ifs, self.sides[0]);
        for position in 0..b.func.args(self.jumps[0]).len() {
            if self.agrees(b.code(), position) {
                let arg = b.func.args(self.jumps[side])[position];
                b.func.set_arg(self.jumps[1 - side], position, arg);
            }
        }
        b.rewrite(b.func.arms(outer)[side], |b, value| {
            if value == inner {
                let mut conditions = self.ifs.map(|construct| b.func[construct].args[0]);
                let ty = b.ty(conditions[0]);
                if self.sides[0] != self.sides[1] {
                    conditions[0] = b.emit(Op::LogicalNot, ty, &conditions[..1]);
                }
                let op = [Op::LogicalAnd, Op::LogicalOr][self.sides[1]];
                let both = b.emit(op, ty, &conditions);
                b.func.set_arg(inner, 0, both);
            }
            b.place(value);
        });
        b.loc = b.func[outer].loc;
        flatten(b, outer);
    }
}

/// The side of an if whose other side only goes to its end.
fn busy_side(code: Code, construct: Value) -> Option<usize> {
    let (func, inst) = (code.func, &code.func[construct]);
    let is_idle = |&arm: &Label| func.is_bare(arm) && func.target(arm) == Some(inst.label);
    let idle = func.arms(construct).iter().rposition(is_idle)?;
    (!forbids_flattening(inst)).then_some(1 - idle)
}
