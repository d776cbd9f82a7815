//! A few bits about an instruction's first two operands, which turn most rules away unmatched.

use super::pattern::Term;
use crate::ir::{Code, Inst, Op, Scalar, Value};

// Each operand has 32 bits. Those below these stand for its opcode, and several share each.
/// A constant that is zero, of either sign.
const ZERO: u32 = 1 << 26;
/// One of its own operands is a global, as constants are.
const HAS_CONSTANT: u32 = 1 << 27;
/// One of its own operands is the other operand.
const HAS_OTHER: u32 = 1 << 28;
const CONSTANT: u32 = 1 << 29;
/// A constant that is one, of either sign.
const ONE: u32 = 1 << 30;
/// The same value as the other operand.
const TWIN: u32 = 1 << 31;

const fn opcode_bit(op: Op) -> u32 {
    1 << (op.0 % 26)
}

const fn pair(first: u32, second: u32) -> u64 {
    first as u64 | (second as u64) << 32
}

/// The bits that a pattern needs.
#[derive(Clone, Copy)]
pub struct Needs(u64);

impl Needs {
    pub const fn of(operands: &[Term]) -> Self {
        Self(match operands {
            [first, second, ..] => pair(Self::bits(first, second), Self::bits(second, first)),
            [only] => pair(Self::bits(only, &Term::Number(0.0)), 0),
            [] => 0,
        })
    }

    const fn bits(term: &Term, other: &Term) -> u32 {
        match *term {
            Term::Any(slot) if matches!(*other, Term::Any(same) if same == slot) => TWIN,
            Term::Any(_) => 0,
            Term::Number(0.0) => ZERO | CONSTANT,
            Term::Number(1.0 | -1.0) => ONE | CONSTANT,
            Term::Constant(_) | Term::Number(_) => CONSTANT,
            Term::Apply(op, mut terms) => {
                let mut bits = opcode_bit(op);
                while let [first, rest @ ..] = terms {
                    bits |= match (*first, *other) {
                        (Term::Any(slot), Term::Any(same)) if same == slot => HAS_OTHER,
                        (Term::Constant(_) | Term::Number(_), _) => HAS_CONSTANT,
                        _ => 0,
                    };
                    terms = rest;
                }
                bits
            }
        }
    }
}

/// The bits that an instruction has, in each order that its operands may be matched in.
#[derive(Clone, Copy)]
pub struct Outline([u64; 2]);

impl Outline {
    #[inline]
    pub fn of(code: Code, inst: &Inst) -> Self {
        let bits = |operand: Value, other: Value| {
            let own = match code.func.get(operand) {
                Some(inst) => {
                    let args = code.args_of(inst).iter().take(3);
                    args.fold(opcode_bit(inst.op), |bits, &arg| {
                        bits | (HAS_CONSTANT * u32::from(arg.is_global()))
                            | (HAS_OTHER * u32::from(arg == other))
                    })
                }
                None => bits_of_global(code, operand),
            };
            own | (TWIN * u32::from(operand == other))
        };
        let bits = match *code.args_of(inst) {
            [first, second, ..] => pair(bits(first, second), bits(second, first)),
            [only] => pair(bits(only, Value::NONE), 0),
            [] => 0,
        };
        let swapped = bits.rotate_left(32 * u32::from(inst.op.is_commutative()));
        Self([bits, swapped])
    }

    #[inline]
    pub fn may_match(self, Needs(needed): Needs) -> bool {
        self.0.iter().any(|&bits| needed & !bits == 0)
    }
}

/// The outline bits of a global. A vector is judged by its first lane.
fn bits_of_global(code: Code, global: Value) -> u32 {
    let Some(bits) = code.globals.lane_bits(global, 0) else {
        return CONSTANT * u32::from(code.globals.is_constant(global));
    };
    let info = code.globals.info(code.globals[global].ty);
    let ones = u64::MAX >> (64 - info.width.clamp(1, 64));
    let (magnitude, one) = match (info.scalar, info.width) {
        (Scalar::Float, 16) => (bits & ones >> 1, 0x3c00),
        (Scalar::Float, 32) => (bits & ones >> 1, 1f32.to_bits().into()),
        (Scalar::Float, _) => (bits & ones >> 1, 1f64.to_bits()),
        _ => (if bits == ones { 1 } else { bits }, 1),
    };
    CONSTANT | (ZERO * u32::from(magnitude == 0)) | (ONE * u32::from(magnitude == one))
}
