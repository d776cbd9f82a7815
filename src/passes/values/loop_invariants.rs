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
    let (code, homes) = (b.code(), ValueMap::with_len(b.func.value_count()));
    let mut finder = InvariantFinder { code, homes };
    let loops = Vec::from_iter(b.func.touched(Op::Loop)).into_iter().rev();
    let plan: FxHashMap<_, _> = loops
        .map(|construct| (construct, finder.invariants(construct)))
        .filter(|(_, invariants)| !invariants.is_empty())
        .collect();
    if plan.is_empty() {
        return false;
    }
    let is_loop = |op| op == Op::Loop;
    b.rewrite_touched(is_loop, |b, value| {
        if let Some(invariants) = plan.get(&value) {
            let (body, mut moving) = (b.func.arms(value)[0], invariants.iter().peekable());
            let insts = &mut b.func[body].insts;
            insts.retain(|value| moving.next_if_eq(&&*value).is_none());
            b.place_all(invariants);
        }
        b.place(value);
    });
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
            let is_outside = |&arg: &Value| self.homes[arg] != construct;
            let is_cheap = || speculation_cost(code, value).is_some_and(|cost| cost <= MAX_COST);
            let moves = code.args_of(inst).iter().all(is_outside)
                && may_leave_arm(code, inst)
                && (is_certain || is_cheap())
                && self.frees_registers(value);
            if moves {
                invariants.push(value);
                continue;
            }
            self.homes[value] = construct;
            if inst.op.is_construct() {
                let phis = &func[inst.label].phis;
                phis.iter().for_each(|&phi| self.homes[phi] = construct);
            }
            is_certain =
                is_certain && !inst.op.is_construct() && inst.op.effect() != Effect::Unknown;
        }
        invariants
    }

    fn frees_registers(&self, value: Value) -> bool {
        let code = self.code;
        let args = code.func.args(value).iter();
        let mut operands = args.filter(|arg| arg.is_local()).peekable();
        if operands.peek().is_none() || !code.info(value).has_lanes() {
            return false;
        }
        let uses = code.func.uses();
        let dying = operands.filter(|&&arg| uses[arg] == 1);
        let freed: u32 = dying.map(|&arg| code.info(arg).len).sum();
        freed >= code.info(value).len
    }
}
