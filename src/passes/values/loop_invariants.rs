//! Loop-invariant code motion (LICM): computes before a loop what is the same in every trip.
//!
//! An instruction moves only if operands of at least its size then die before the loop, so that
//! the loop needs no more registers. Past the first exit it must also be safe and cheap.

use crate::analysis::{may_leave_arm, speculation_cost};
use crate::ir::{Builder, Code, Effect, Op, Value, ValueMap};
use crate::passes::Options;
use rustc_hash::FxHashMap;

/// The most work, for each instruction, that a loop without a trip does for nothing.
const MAX_COST: usize = 2;

pub fn run(b: &mut Builder, options: &Options) -> bool {
    if options.for_size || b.func.touched(Op::Loop).next().is_none() {
        return false;
    }
    let code = b.code();
    let mut finder = InvariantFinder {
        code,
        homes: ValueMap::with_len(code.func.value_count()),
    };
    let loops = Vec::from_iter(b.func.touched(Op::Loop)).into_iter().rev();
    let plan: FxHashMap<_, _> = loops
        .map(|construct| (construct, finder.invariants(construct)))
        .filter(|(_, invariants)| !invariants.is_empty())
        .collect();
    if plan.is_empty() {
        return false;
    }
    b.rewrite_touched(
        |op| op == Op::Loop,
        |b, value| {
            if let Some(invariants) = plan.get(&value) {
                let (body, mut moving) = (b.func.arms(value)[0], invariants.iter().peekable());
                b.func[body]
                    .insts
                    .retain(|value| moving.next_if_eq(&&*value).is_none());
                b.place_all(invariants);
            }
            b.place(value);
        },
    );
    true
}

struct InvariantFinder<'a> {
    code: Code<'a>,
    /// For each value that stays directly in a loop's body, that loop.
    homes: ValueMap<Value>,
}

impl InvariantFinder<'_> {
    fn invariants(&mut self, construct: Value) -> Vec<Value> {
        let (code, func) = (self.code, self.code.func);
        let body = &func[func.arms(construct)[0]];
        body.phis
            .iter()
            .for_each(|&phi| self.homes[phi] = construct);
        let (mut invariants, mut is_certain) = (Vec::new(), true);
        for &value in &body.insts {
            let inst = &func[value];
            let moves = code
                .args_of(inst)
                .iter()
                .all(|&arg| self.homes[arg] != construct)
                && may_leave_arm(code, inst)
                && (is_certain
                    || speculation_cost(code, value).is_some_and(|cost| cost <= MAX_COST))
                && self.frees_registers(value);
            if moves {
                invariants.push(value);
                continue;
            }
            self.homes[value] = construct;
            if inst.op.is_construct() {
                func[inst.label]
                    .phis
                    .iter()
                    .for_each(|&phi| self.homes[phi] = construct);
            }
            is_certain =
                is_certain && !inst.op.is_construct() && inst.op.effect() != Effect::Unknown;
        }
        invariants
    }

    fn frees_registers(&self, value: Value) -> bool {
        let code = self.code;
        let mut operands = code
            .func
            .args(value)
            .iter()
            .filter(|arg| arg.is_local())
            .peekable();
        if operands.peek().is_none() || !code.info(value).has_lanes() {
            return false;
        }
        let uses = code.func.uses();
        let freed: u32 = operands
            .filter(|&&arg| uses[arg] == 1)
            .map(|&arg| code.info(arg).len)
            .sum();
        freed >= code.info(value).len
    }
}
