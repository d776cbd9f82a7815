//! Tests each rule from the table itself, so that a new one cannot go untested.
//!
//! Random instances of the pattern are built until enough are well typed and fit the rule. Pattern
//! and replacement are then evaluated on edge and random values.

use super::Simplifier;
use super::matcher::Rule;
use super::pattern::{SLOTS, Term, number_bits};
use super::rules::rules_for;
use crate::analysis::{Lanes, constant_lanes, evaluate, float_from_bits, float_to_bits};
use crate::ir::{
    Args, Builder, Code, Function, Globals, Inst, Kind, Label, Op, Scalar, Target, Type, Value,
    typecheck,
};
use fastrand::Rng;
use spirv::Capability;

const ATTEMPTS: usize = 60_000;
const INSTANCES: usize = 60;
const SAMPLES: usize = 24;

fn types(globals: &mut Globals) -> Vec<Type> {
    let scalars: [(Op, &[u32]); 6] = [
        (Op::TypeBool, &[]),
        (Op::TypeInt, &[32, 0]),
        (Op::TypeInt, &[32, 1]),
        (Op::TypeInt, &[64, 0]),
        (Op::TypeFloat, &[16]),
        (Op::TypeFloat, &[32]),
    ];
    let mut types = Vec::new();
    for (op, words) in scalars {
        let words = Args::from_iter(words.iter().map(|&word| Value::literal(word)));
        let scalar = globals.intern(op, Type::NONE, &words).as_type();
        types.extend([scalar, globals.vector_type(scalar, 2)]);
    }
    let column = [types[types.len() - 1].into(), Value::literal(2)];
    let matrix = globals.intern(Op::TypeMatrix, Type::NONE, &column);
    types.push(matrix.as_type());
    types
}

fn random_lanes(globals: &Globals, ty: Type, rng: &mut Rng) -> Lanes {
    let info = globals.info(ty);
    let top = 1u64 << (info.width - 1);
    let floats = [0.0, -0.0, 1.0, -1.0, 0.5, -2.5, 3.0, 0.3, 10.0];
    let small = [0, 1, 2, 3, 4, 8, 15, 16, 31, 32, 255];
    let mut lane = || match info.scalar {
        Scalar::Float => float_to_bits(rng.choice(floats).unwrap(), info.width).unwrap(),
        _ => {
            let random = rng.u64(..);
            let large = [top - 1, top, u64::MAX - 1, u64::MAX, random, random];
            rng.choice([&small[..], &large].concat()).unwrap() & ((top - 1) | top)
        }
    };
    let (first, len) = (lane(), info.len * globals.info(info.element).len.max(1));
    let lanes: Lanes = (0..len).map(|_| lane()).collect();
    if rng.bool() {
        lanes
    } else {
        lanes.iter().map(|_| first).collect()
    }
}

struct Instance<'a> {
    types: &'a [Type],
    slots: [Value; SLOTS],
    inputs: Vec<Value>,
    rng: &'a mut Rng,
}

impl Instance<'_> {
    /// Some inputs go through operations with constants first, which bound them.
    fn input(&mut self, b: &mut Builder, ty: Type) -> Value {
        let mut value = b.create(Inst::new(Op::FunctionParameter, ty, []));
        self.inputs.push(value);
        let ops: &[Op] = match b.globals.info(ty) {
            info if info.is_int() => &[
                Op::BitwiseAnd,
                Op::BitwiseAnd,
                Op::BitwiseOr,
                Op::BitwiseXor,
                Op::ShiftLeftLogical,
                Op::ShiftRightLogical,
                Op::IAdd,
                Op::IMul,
                Op::UDiv,
                Op::UMod,
                Op::UMin,
            ],
            info if info.scalar == Scalar::Float && info.has_lanes() => {
                &[Op::FMax, Op::FMin, Op::FAdd, Op::FMul]
            }
            _ => return value,
        };
        for _ in 0..self.rng.usize(..6).saturating_sub(2) {
            let lanes = random_lanes(b.globals, ty, self.rng);
            let constant = b.globals.constant_from_lanes(ty, &lanes);
            let op = ops[self.rng.usize(..ops.len())];
            value = b.create(Inst::new(op, ty, [value, constant]));
        }
        value
    }

    fn build(&mut self, b: &mut Builder, term: &Term, ty: Type) -> Option<Value> {
        let has_lanes = b.globals.info(ty).has_lanes();
        match *term {
            Term::Any(slot) | Term::Constant(slot) if self.slots[slot].is_some() => {
                Some(self.slots[slot])
            }
            Term::Any(slot) | Term::Constant(slot) => {
                self.slots[slot] = match term {
                    Term::Constant(_) => b.globals.constant_from_lanes(
                        has_lanes.then_some(ty)?,
                        &random_lanes(b.globals, ty, self.rng),
                    ),
                    _ if self.rng.u8(..16) == 0 => b.globals.undef(ty),
                    _ => self.input(b, ty),
                };
                Some(self.slots[slot])
            }
            Term::Number(number) => {
                let bits = number_bits(number, b.globals.info(has_lanes.then_some(ty)?))?;
                Some(b.globals.splat(ty, bits))
            }
            Term::Apply(op, terms) => {
                let mut args = Args::new();
                for term in terms {
                    let any = self.types[self.rng.usize(..self.types.len())];
                    let like_last = args.last().map_or(any, |&last| b.ty(last));
                    let (lane, bool) = (b.globals.lane_type(ty), self.types[0]);
                    let choices = [ty, ty, ty, like_last, like_last, any, lane, bool];
                    let ty = self.rng.choice(choices)?;
                    args.push(self.build(b, term, ty)?);
                }
                let inst = b.func.make(op, ty, &args);
                let sample = |&arg: &Value| random_lanes(b.globals, b.ty(arg), self.rng);
                let samples: Vec<_> = args.iter().map(sample).collect();
                typecheck(b.code(), &inst).ok()?;
                evaluate(b.code(), &inst, &samples).map(|_| b.create(inst))
            }
        }
    }
}

fn interpret(code: Code, value: Value, inputs: &[(Value, Lanes)]) -> Option<Lanes> {
    let inst = code.inst(value);
    let operand = |&arg: &Value| interpret(code, arg, inputs);
    match inst.op {
        Op::FunctionParameter => Some(inputs.iter().find(|(input, _)| *input == value)?.1.clone()),
        _ if value.is_global() => constant_lanes(code.globals, value),
        // The side that is not chosen may be undefined.
        Op::Select if code.info(inst.args[0]).kind == Kind::Scalar => {
            operand(&inst.args[2 - operand(&inst.args[0])?[0] as usize])
        }
        _ => {
            let operands: Option<Vec<_>> = code.args(value).iter().map(operand).collect();
            evaluate(code, inst, &operands?)
        }
    }
}

fn agree(code: Code, rule: &Rule, value: Value, expected: &Lanes, found: &Lanes) -> bool {
    let info = code.info(value);
    let is_close = |(&x, &y): (&u64, &u64)| {
        let [x, y] = [x, y].map(|bits| float_from_bits(bits, info.width).unwrap());
        (x - y).abs() <= x.abs().max(1.0) * if info.width == 16 { 2e-2 } else { 1e-5 }
    };
    expected == found
        || rule.is_inexact
            && info.scalar == Scalar::Float
            && expected.iter().zip(found).all(is_close)
}

/// How many evaluations agree. Panics on one that does not.
fn check(rule: &'static Rule, globals: &mut Globals, types: &[Type], rng: &mut Rng) -> usize {
    let (mut instances, mut agreed) = (0, 0);
    for _ in 0..ATTEMPTS {
        globals.target.exact_widths = 0;
        let mut func = Function::new(Value::NONE, 0);
        let b = &mut Builder::new(globals, &mut func);
        let ty = types[rng.usize(..types.len())];
        let mut instance = Instance {
            types,
            slots: [Value::NONE; SLOTS],
            inputs: Vec::new(),
            rng,
        };
        let Some(value) = instance.build(b, &rule.pattern, ty) else {
            continue;
        };
        let Instance { slots, inputs, .. } = instance;
        // What an exact rule makes must not be rewritten further by an inexact one.
        if !rule.is_inexact {
            b.globals.target.exact_widths = Target::ALL_WIDTHS;
        }
        let Some(result) = b.build(Label::BODY, |b| {
            Simplifier::new(0, true).apply_first(b, value, [rule].into_iter())
        }) else {
            continue;
        };
        b.globals.target.exact_widths = 0;
        let code = b.code();
        for &new in &code.func[Label::BODY].insts {
            let checked = typecheck(code, &code.func[new]);
            assert_eq!(checked, Ok(()), "{:?}", rule.pattern);
        }
        for _ in 0..SAMPLES {
            let sample = |&input: &Value| (input, random_lanes(code.globals, code.ty(input), rng));
            let inputs: Vec<_> = inputs.iter().map(sample).collect();
            let Some(expected) = interpret(code, value, &inputs) else {
                continue;
            };
            match interpret(code, result, &inputs) {
                Some(found) => assert!(
                    agree(code, rule, value, &expected, &found),
                    "{:?} gives {found:x?} for {expected:x?} on {inputs:x?}",
                    rule.pattern
                ),
                // The evaluator gives up on a float that leaves the normal range.
                None if rule.is_inexact => continue,
                None if slots.iter().any(|&slot| code.globals.is_undef(slot)) => continue,
                None => panic!("{:?} becomes undefined on {inputs:x?}", rule.pattern),
            }
            agreed += 1;
        }
        instances += 1;
        if instances == INSTANCES {
            break;
        }
    }
    agreed
}

#[test]
fn every_rule_keeps_the_value() {
    let mut globals = Globals::new(Target::default(), 0);
    globals.target.require(Capability::Float16);
    let (types, mut rng) = (types(&mut globals), Rng::with_seed(0));
    for rule in (0..Op::COUNT as u16).flat_map(|number| rules_for(Op(number))) {
        let agreed = check(rule, &mut globals, &types, &mut rng);
        assert!(agreed >= SAMPLES, "{:?} is hardly reached", rule.pattern);
    }
}
