//! Global value numbering: a value that several arms compute is computed once, before them.
//!
//! ```text
//! if c { f(a * b) } else { g(a * b) }   →   t = a * b; if c { f(t) } else { g(t) }
//! ```
//!
//! Twins have the same operands, so those are known before the construct that holds the first.
//! Anything moves there if every path would have computed it. Otherwise it must be safe and cheap.

use super::numbering::Numbering;
use crate::analysis::{is_movable, speculation_cost};
use crate::ir::{Builder, Code, Effect, Label, LabelMap, Op, Value, ValueMap};
use crate::passes::Options;
use rustc_hash::FxHashMap;

/// The most work that is speculated ahead of one construct, and for one instruction.
const MAX_COST: usize = 16;
const MAX_OWN_COST: usize = 2;
/// How many instructions earlier a value may be computed, and so hold a register, at `-O`.
const MAX_DISTANCE: u32 = 96;

pub fn run(b: &mut Builder, options: &Options) -> bool {
    if !b.func.has_constructs() {
        return false;
    }
    let mut hoister = Hoister {
        numbering: Numbering::new(b.func.value_count()),
        sites: ValueMap::with_len(b.func.value_count()),
        arms: LabelMap::default(),
        hoisted: FxHashMap::default(),
        time: 0,
        for_size: options.for_size,
        changed: false,
    };
    hoister.arm(b, Label::BODY, Value::NONE, 1);
    if hoister.changed {
        b.rewrite_tree(Label::BODY, &mut |b, value| hoister.place(b, value));
    }
    hoister.changed
}

/// Where an instruction is, or is going. Time counts instructions in the order of the text.
#[derive(Clone, Copy, Default)]
struct Site {
    arm: Label,
    time: u32,
    /// The construct that it moves in front of.
    before: Value,
}

#[derive(Clone, Copy, Default)]
struct Arm {
    construct: Value,
    is_open: bool,
    start: u32,
    /// How deep the arm is. The end of a construct has the depth of its arms.
    depth: u32,
    /// The times of the first and the last instruction so far that may leave the arm.
    exits: Option<(u32, u32)>,
}

#[derive(Default)]
struct Hoisted {
    values: Vec<Value>,
    cost: usize,
}

struct Hoister {
    numbering: Numbering,
    sites: ValueMap<Site>,
    arms: LabelMap<Arm>,
    /// By the construct that they move in front of.
    hoisted: FxHashMap<Value, Hoisted>,
    time: u32,
    for_size: bool,
    changed: bool,
}

impl Hoister {
    /// Returns the least depth that control can leave the arm for.
    fn arm(&mut self, b: &mut Builder, arm: Label, construct: Value, depth: u32) -> u32 {
        self.arms[arm] = Arm {
            construct,
            is_open: true,
            start: self.time,
            depth,
            exits: None,
        };
        let mut reach = depth;
        for index in 0..b.func[arm].insts.len() {
            let value = b.func[arm].insts[index];
            self.time += u32::from(!b.func[value].op.is_debug());
            let time = self.time;
            self.sites[value] = Site {
                arm,
                time,
                before: Value::NONE,
            };
            b.func.resolve_args(value);
            let target = self.visit(b, value, depth);
            if target <= depth {
                let exits = &mut self.arms[arm].exits;
                *exits = Some((exits.map_or(time, |(first, _)| first), time));
                reach = reach.min(target);
            }
        }
        self.arms[arm].is_open = false;
        reach
    }

    /// Returns the least depth that the instruction can jump to.
    fn visit(&mut self, b: &mut Builder, value: Value, depth: u32) -> u32 {
        let (op, label) = (b.func[value].op, b.func[value].label);
        match op.effect() {
            Effect::Construct => {
                let arms = b.func[label].arms.clone();
                for &label in arms.iter().chain([&label]) {
                    self.arms[label].depth = depth + 1;
                }
                arms.into_iter().fold(u32::MAX, |reach, arm| {
                    reach.min(self.arm(b, arm, value, depth + 1))
                })
            }
            Effect::Terminator if op == Op::Jump => self.arms[label].depth,
            Effect::Terminator | Effect::Unknown => 0,
            _ => {
                if is_movable(b.code(), &b.func[value]) {
                    self.number(b, value);
                }
                u32::MAX
            }
        }
    }

    fn number(&mut self, b: &mut Builder, value: Value) {
        let twin = self.numbering.find(b.func, &b.func[value]);
        match twin.filter(|&twin| self.bring_into_scope(b.code(), twin, value)) {
            Some(twin) => {
                Numbering::merge_flags(b.func, twin, value);
                b.func.replace(value, twin);
                self.changed = true;
            }
            None => self.numbering.add(b.func, value),
        }
    }

    fn bring_into_scope(&mut self, code: Code, twin: Value, value: Value) -> bool {
        let mut construct = twin;
        while !self.arms[self.sites[construct].arm].is_open {
            construct = self.arms[self.sites[construct].arm].construct;
        }
        if construct == twin {
            return true;
        }
        let (is_certain, distance) = self.prospect(code, [twin, value], construct);
        let cost = match speculation_cost(code, value) {
            _ if is_certain => 0,
            Some(cost) if cost <= MAX_OWN_COST => cost,
            _ => return false,
        };
        let hoisted = self.hoisted.entry(construct).or_default();
        let is_near = distance <= MAX_DISTANCE || needs_no_register(code, value);
        if hoisted.cost + cost > MAX_COST || !(is_near || self.for_size) {
            return false;
        }
        hoisted.cost += cost;
        hoisted.values.push(twin);
        self.sites[twin] = Site {
            before: construct,
            ..self.sites[construct]
        };
        true
    }

    /// Whether one of the twins runs whenever the construct does, and how far they would move.
    fn prospect(&self, code: Code, twins: [Value; 2], construct: Value) -> (bool, u32) {
        let (sites, outer) = (twins.map(|twin| self.sites[twin]), self.sites[construct]);
        let arms = sites.map(|site| self.arms[site.arm]);
        if code.func[construct].op == Op::If && arms.iter().all(|arm| arm.construct == construct) {
            let is_reached = |side: usize| {
                arms[side]
                    .exits
                    .is_none_or(|(first, _)| sites[side].time <= first)
            };
            let offset = |side: usize| sites[side].time - arms[side].start;
            return (is_reached(0) && is_reached(1), offset(0).max(offset(1)));
        }
        let follows =
            sites[1].arm == outer.arm && arms[1].exits.is_none_or(|(_, last)| last < outer.time);
        (follows, self.time - outer.time)
    }

    fn place(&self, b: &mut Builder, value: Value) {
        let op = b.func[value].op;
        if op.is_construct()
            && let Some(hoisted) = self.hoisted.get(&value)
        {
            for &twin in hoisted
                .values
                .iter()
                .filter(|&&twin| self.sites[twin].before == value)
            {
                b.place(twin);
            }
        }
        if op != Op::Replaced && self.sites[value].before.is_none() {
            b.place(value);
        }
    }
}

/// Drivers put what depends on no other instruction, or only on an address, where it suits them.
fn needs_no_register(code: Code, value: Value) -> bool {
    let inst = code.inst(value);
    match inst.op {
        Op::Load | Op::AccessChain => inst.args.iter().all(|&arg| needs_no_register(code, arg)),
        _ => !value.is_local(),
    }
}
