//! Full loop unrolling, for loops with a known trip count.

use crate::analysis::{CountedExit, Path, counted_exits, extent, may_reroute_jumps, own_extent};
use crate::ir::{Args, Builder, Cloner, Code, Label, Op, Value, ValueSet};
use crate::passes::Options;
use rustc_hash::FxHashSet;
use spirv::LoopControl;

const MAX_TRIPS: usize = 64;
/// How many exits of one loop are tried, which keeps the pass linear.
const MAX_EXITS: usize = 4;
/// The most instructions that one loop is copied into, and that a function grows to.
const MAX_UNROLLED: usize = 8_192;
const MAX_FUNCTION: usize = 65_536;

#[derive(Clone, Copy, PartialEq)]
enum Aim {
    Shrink,
    FreeArrays,
}

/// Unrolls a loop where that makes the code smaller.
pub fn run(b: &mut Builder, _: &Options) -> bool {
    unroll_loops(b, Aim::Shrink)
}

/// Unrolls a loop with the `Unroll` hint to free an array for SSA. Other hints are for the driver.
pub fn run_on_hinted(b: &mut Builder, options: &Options) -> bool {
    !options.for_size && !b.func.variables.is_empty() && unroll_loops(b, Aim::FreeArrays)
}

fn unroll_loops(b: &mut Builder, aim: Aim) -> bool {
    let is_allowed = |control: Value| {
        let control = LoopControl::from_bits_retain(control.number());
        !control.contains(LoopControl::DONT_UNROLL)
            && (aim == Aim::Shrink || control.contains(LoopControl::UNROLL))
    };
    if !b.func.has_constructs() {
        return false;
    }
    let loops = Vec::from_iter(
        b.func
            .all(Op::Loop)
            .filter(|&construct| is_allowed(b.func[construct].args[0])),
    );
    let (mut function_size, mut known) = (None, ValueSet::default());
    // Inner loops first. One that holds an unrolled loop waits until that has been simplified.
    let mut unrolled = FxHashSet::default();
    for construct in loops {
        let body = b.func.arms(construct)[0];
        let mut waits = false;
        if !unrolled.is_empty() {
            b.func
                .walk(body, &mut |value, _| waits |= unrolled.contains(&value));
        }
        if waits || !may_reroute_jumps(b.code(), body) {
            continue;
        }
        let Some(plan) = Plan::of(b.code(), construct, aim, &mut known) else {
            continue;
        };
        let function_size =
            function_size.get_or_insert_with(|| extent(b.func, Label::BODY).instructions);
        if aim == Aim::Shrink || *function_size + plan.copied <= MAX_FUNCTION {
            *function_size += plan.copied;
            plan.unroll(b, construct);
            unrolled.insert(construct);
        }
    }
    !unrolled.is_empty()
}

struct Plan {
    /// The if that ends the loop, and the value of its condition then.
    terminator: Value,
    exits_when: bool,
    /// How often the back edge is taken, at most.
    trips: usize,
    /// The instructions in all copies.
    copied: usize,
}

/// How much of each copy of the body will be left once constants have been folded.
struct Estimate<'a> {
    code: Code<'a>,
    /// The values that are constants in every copy.
    known: &'a mut ValueSet,
    per_trip: usize,
    /// For the part before the exit, which runs once more.
    last_trip: usize,
    frees_array: bool,
}

impl<'a> Estimate<'a> {
    fn of(code: Code<'a>, body: Label, exit: &CountedExit, mut known: &'a mut ValueSet) -> Self {
        let func = code.func;
        let steps = func[body].phis.iter().zip(func.args(func.terminator(body)));
        let mut inductions: Vec<_> = steps
            .filter(|&(&phi, _)| code.globals.is_constant(func[phi].args[0]))
            .collect();
        loop {
            known.clear();
            inductions.iter().for_each(|&(&phi, _)| known.insert(phi));
            let mut estimate = Self {
                code,
                known,
                per_trip: 0,
                last_trip: 0,
                frees_array: false,
            };
            for &value in &func[body].insts[..func[body].insts.len() - 1] {
                if value == exit.terminator {
                    let [leaves, stays] = [!exit.exits_when, exit.exits_when]
                        .map(|side| func.arms(value)[usize::from(side)]);
                    estimate.last_trip = estimate.per_trip + estimate.arm(leaves);
                    estimate.per_trip += estimate.arm(stays).saturating_sub(1);
                } else {
                    estimate.per_trip += estimate.size(value);
                }
            }
            let before = inductions.len();
            inductions.retain(|&(_, &step)| estimate.is_known(step));
            if inductions.len() == before {
                return estimate;
            }
            known = estimate.known;
        }
    }

    fn is_known(&self, value: Value) -> bool {
        self.known.contains(value)
            || value.as_literal().is_some()
            || self.code.globals.is_constant(value)
    }

    fn arm(&mut self, arm: Label) -> usize {
        self.code.func[arm]
            .insts
            .iter()
            .map(|&value| self.size(value))
            .sum()
    }

    fn size(&mut self, value: Value) -> usize {
        let (func, inst) = (self.code.func, &self.code.func[value]);
        let arms: usize = func.arms(value).iter().map(|&arm| self.arm(arm)).sum();
        match inst.op {
            Op::If | Op::Switch if self.is_known(inst.args[0]) => {
                (arms / func.arms(value).len()).saturating_sub(1)
            }
            Op::AccessChain if self.becomes_ssa(value) => 0,
            Op::Load | Op::Store if self.becomes_ssa(inst.args[0]) => 0,
            // Shaders hash with these, and would get other numbers from folding than from running.
            Op::Sin | Op::Cos | Op::Tan => 1,
            op if op.effect().is_repeatable()
                && func.args_of(inst).iter().all(|&arg| self.is_known(arg)) =>
            {
                self.known.insert(value);
                0
            }
            _ => own_extent(func, value).instructions + arms,
        }
    }

    /// Whether a pointer is into a local variable, at indices that all become constants.
    fn becomes_ssa(&mut self, pointer: Value) -> bool {
        let path = Path::of(self.code, pointer);
        let gains = path.root.is_local()
            && self.code.func[path.root].op == Op::Variable
            && path.indices.iter().any(|&index| self.known.contains(index));
        self.frees_array |= gains;
        gains && path.indices.iter().all(|&index| self.is_known(index))
    }
}

impl Plan {
    /// `known` is only room to work in.
    fn of(code: Code, construct: Value, aim: Aim, known: &mut ValueSet) -> Option<Self> {
        let body = code.func.arms(construct)[0];
        counted_exits(code, body).take(MAX_EXITS).find_map(|exit| {
            let estimate = Estimate::of(code, body, &exit, known);
            if aim == Aim::FreeArrays && !estimate.frees_array {
                return None;
            }
            let size = extent(code.func, body).instructions;
            // Counting takes time, so it stops where more trips could not pay.
            let paying = match aim {
                Aim::Shrink => (size + own_extent(code.func, construct).instructions)
                    .checked_sub(estimate.last_trip)?
                    .checked_div(estimate.per_trip),
                Aim::FreeArrays => None,
            };
            let trips = exit.trips(paying.unwrap_or(MAX_TRIPS).min(MAX_TRIPS))?;
            let copied = size * (trips + 1);
            (copied <= MAX_UNROLLED).then_some(Self {
                terminator: exit.terminator,
                exits_when: exit.exits_when,
                trips,
                copied,
            })
        })
    }

    /// Makes the loop a scope around the copies of its body, so that its exits stay as they are.
    fn unroll(&self, b: &mut Builder, construct: Value) {
        let (exit, body) = (b.func[construct].label, b.func.arms(construct)[0]);
        let (phis, mut insts) = (b.func[body].phis.clone(), b.func[body].insts.clone());
        let back_edge = insts.pop().expect("an arm ends in a terminator");
        let mut cloner = Cloner::default();
        let mut values: Args = phis.iter().map(|&phi| b.func[phi].args[0]).collect();
        b.func[construct].op = Op::Scope;
        b.func.set_args(construct, &[]);
        b.func[exit].arms.clear();
        b.arm(exit, |b| {
            for trip in 0..=self.trips {
                phis.iter()
                    .zip(&values)
                    .for_each(|(&phi, &value)| cloner.map(phi, value));
                for &original in &insts {
                    let copy = cloner.copy(b, original);
                    b.place(copy);
                    if original == self.terminator {
                        b.func.set_arg(
                            copy,
                            0,
                            b.globals.bool(self.exits_when == (trip == self.trips)),
                        );
                        if trip == self.trips {
                            return b.unreachable();
                        }
                    }
                }
                values = b
                    .func
                    .args(back_edge)
                    .iter()
                    .map(|&arg| cloner.value(arg))
                    .collect();
            }
        });
    }
}
