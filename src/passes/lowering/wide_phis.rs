//! Replaces each 64-bit phi by two 32-bit ones, for drivers that emulate 64-bit values.
//!
//! Values are unpacked before the jumps, and packed again after the phis.

use crate::ir::{Args, Builder, Label, LabelMap, Op, Stop, Type, Value};
use crate::passes::Options;

pub fn run(b: &mut Builder, _: &Options) -> bool {
    let mut lowering = Lowering::default();
    b.rewrite_in_order(Label::BODY, &mut |b, stop| match stop {
        Stop::Inst(value) => lowering.visit(b, value),
        Stop::Phis(label) => lowering.pack_phis(b, label),
    });
    lowering.changed
}

#[derive(Default)]
struct Lowering {
    /// The wide phis that each label had, with their halves.
    split: LabelMap<Vec<(Value, [Value; 2])>>,
    changed: bool,
}

fn is_wide(b: &Builder, value: Value) -> bool {
    b.info(value).has_lanes() && b.info(value).width == 64
}

impl Lowering {
    fn visit(&mut self, b: &mut Builder, value: Value) {
        let (op, exit) = (b.func[value].op, b.func[value].label);
        if op == Op::Jump {
            let mut args = Args::new();
            for arg in b.func.copy_args(value) {
                if is_wide(b, arg) {
                    args.extend(unpack(b, arg))
                } else {
                    args.push(arg)
                }
            }
            b.func.set_args(value, &args);
        }
        if op.is_construct() {
            for label in b.func.copy_arms(exit).into_iter().chain([exit]) {
                self.split_phis(b, label);
            }
        }
        b.place(value);
    }

    fn split_phis(&mut self, b: &mut Builder, label: Label) {
        for phi in std::mem::take(&mut b.func[label].phis) {
            if !is_wide(b, phi) {
                b.func[label].phis.push(phi);
                continue;
            }
            b.func.resolve_args(phi);
            let entry = b.func[phi].args[0].some().map(|entry| unpack(b, entry));
            let ty = half_type(b, phi);
            let halves = [0, 1].map(|half| {
                let args = entry.as_ref().map_or(&[][..], |entry| &entry[half..=half]);
                let phi = b.func.make(Op::Phi, ty, args);
                b.func.add_phi(label, phi)
            });
            self.split[label].push((phi, halves));
            self.changed = true;
        }
    }

    fn pack_phis(&self, b: &mut Builder, label: Label) {
        for &(phi, halves) in &self.split[label] {
            let (ty, pair_type) = (b.ty(phi), pair_type(b));
            let packed = map_lanes(b, ty, |b, lane| {
                let halves = halves.map(|half| lane_of(b, half, lane));
                let pair = b.emit(Op::CompositeConstruct, pair_type, &halves);
                b.emit(Op::Bitcast, b.globals.lane_type(ty), &[pair])
            });
            b.replace(phi, packed);
        }
    }
}

fn half_type(b: &mut Builder, wide: Value) -> Type {
    let uint = b.globals.uint_type();
    b.globals.vector_type(uint, b.info(wide).len)
}

fn pair_type(b: &mut Builder) -> Type {
    let uint = b.globals.uint_type();
    b.globals.vector_type(uint, 2)
}

/// The low and the high half of each lane.
fn unpack(b: &mut Builder, wide: Value) -> [Value; 2] {
    let (ty, pair_type) = (half_type(b, wide), pair_type(b));
    let len = b.info(wide).len;
    let unpack_lane = |lane| {
        let lane = lane_of(b, wide, lane);
        b.emit(Op::Bitcast, pair_type, &[lane])
    };
    let pairs: Args = (0..len).map(unpack_lane).collect();
    [0, 1].map(|half| map_lanes(b, ty, |b, lane| b.extract(pairs[lane as usize], half)))
}

fn lane_of(b: &mut Builder, value: Value, lane: u32) -> Value {
    if b.info(value).len == 1 {
        value
    } else {
        b.extract(value, lane)
    }
}

fn map_lanes(b: &mut Builder, ty: Type, mut lane: impl FnMut(&mut Builder, u32) -> Value) -> Value {
    let len = b.globals.info(ty).len;
    match Args::from_iter((0..len).map(|index| lane(b, index)))[..] {
        [scalar] => scalar,
        ref lanes => b.emit(Op::CompositeConstruct, ty, lanes),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::{Function, Globals, Inst, Target};
    use crate::passes::control_flow::opt_if::{self, IfOptions};
    use crate::passes::emit::{self, Reducers};
    use crate::passes::values::dead_code;

    /// `for (x = 3; x >= 3; x *= x) EndStreamPrimitive(x);`, with a 64-bit `x`.
    fn squaring_loop(b: &mut Builder) {
        let unsigned_64 = [64, 0].map(Value::literal);
        let long = b.globals.intern(Op::TypeInt, Type::NONE, &unsigned_64);
        let (long, bool) = (long.as_type(), b.globals.bool_type());
        let (start, none) = (b.globals.scalar(long, 3), Value::literal(0));
        b.build(Label::BODY, |b| {
            let exit = b.construct(Op::Loop, &[none]);
            let body = b.func.add_arm(exit);
            let x = b.func.add_phi(body, Inst::new(Op::Phi, long, [start]));
            b.build(body, |b| {
                let is_done = b.emit(Op::ULessThan, bool, &[x, start]);
                let end = b.construct(Op::If, &[is_done, none]);
                b.arm(end, |b| b.jump(exit, &[]));
                b.arm(end, |b| b.jump(end, &[]));
                b.emit(Op::EndStreamPrimitive, Type::NONE, &[x]);
                let square = b.emit(Op::IMul, long, &[x, x]);
                b.jump(body, &[square]);
            });
            b.emit(Op::Return, Type::NONE, &[]);
        });
    }

    /// In how many of ten rounds the lowering finds a wide phi.
    fn rounds_with_work(avoid_64bit_phis: bool) -> usize {
        let mut globals = Globals::new(Target::default(), 0);
        let mut func = Function::new(Value::NONE, 0);
        squaring_loop(&mut Builder::new(&mut globals, &mut func));
        let ifs = IfOptions {
            aggressive_last_continue: false,
            optimize_phi_true_false: true,
            avoid_64bit_phis,
        };
        let options = Options {
            preserve: Default::default(),
            for_size: false,
            ifs,
        };
        let reduce = |b: &mut Builder, options: &Options| {
            b.func.touch_all();
            emit::run(b, Reducers::SIMPLIFY, options).is_some()
        };
        let clean = dead_code::run;
        let round = |_: &usize| {
            [run, reduce, clean, opt_if::run, reduce, clean].map(|pass| {
                let changed = pass(&mut Builder::new(&mut globals, &mut func), &options);
                func.apply_replacements();
                changed
            })[0]
        };
        (0..10).filter(round).count()
    }

    #[test]
    fn if_optimization_undoes_the_lowering_unless_it_avoids_64bit_phis() {
        assert_eq!((rounds_with_work(false), rounds_with_work(true)), (10, 1));
    }
}
