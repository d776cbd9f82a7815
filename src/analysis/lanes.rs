//! Traces a lane of a vector back to where it was computed.

use crate::ir::{Code, Kind, Op, Value};

/// How many instructions a trace goes through, which keeps passes linear.
const MAX_STEPS: usize = 32;

/// Where one lane's value can be had. An undefined lane has neither.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Lane {
    pub scalar: Option<Value>,
    pub vector: Option<(Value, u32)>,
}

impl Lane {
    pub fn is_undefined(self) -> bool {
        self.scalar.is_none() && self.vector.is_none()
    }

    pub fn of_scalar(code: Code, scalar: Value) -> Self {
        let inst = code.inst(scalar);
        let vector = match (inst.op, code.args_of(inst)) {
            (Op::Undef, _) => return Self::default(),
            (Op::CompositeExtract, &[vector, lane]) if code.info(vector).kind == Kind::Vector => {
                Some((vector, lane.number()))
            }
            _ => None,
        };
        let scalar = Some(scalar);
        Self { scalar, vector }
    }

    pub fn trace(code: Code, vector: Value, lane: u32) -> Self {
        Self::trace_through(code, vector, lane, |_| true)
    }

    /// Like `trace`, but only through instructions with some opcodes.
    pub fn trace_through(
        code: Code,
        mut vector: Value,
        mut lane: u32,
        is_open: impl Fn(Op) -> bool,
    ) -> Self {
        for _ in 0..MAX_STEPS {
            let inst = code.inst(vector);
            let (source, index) = match inst.op {
                Op::Undef => return Self::default(),
                op if !is_open(op) || code.has_exotic_operand(inst) => break,
                Op::CompositeInsert if inst.args[2].number() == lane => (inst.args[0], 0),
                Op::CompositeInsert => (inst.args[1], lane),
                Op::CompositeConstruct | Op::ConstantComposite | Op::SpecConstantComposite => {
                    locate(code, code.args_of(inst), lane)
                }
                Op::VectorShuffle => match code.args_of(inst)[2 + lane as usize].number() {
                    u32::MAX => return Self::default(),
                    picked => locate(code, &code.args_of(inst)[..2], picked),
                },
                _ => break,
            };
            if code.info(source).kind != Kind::Vector {
                return Self::of_scalar(code, source);
            }
            (vector, lane) = (source, index);
        }
        Self {
            scalar: None,
            vector: Some((vector, lane)),
        }
    }
}

/// The part that holds a lane of several laid end to end, and the lane's index in it.
fn locate(code: Code, parts: &[Value], mut lane: u32) -> (Value, u32) {
    for &part in parts {
        match lane.checked_sub(code.info(part).len.max(1)) {
            Some(rest) => lane = rest,
            None => return (part, lane),
        }
    }
    unreachable!("the type check has counted the lanes")
}

/// The mask of all of a vector's lanes.
pub fn all_lanes(len: u32) -> u32 {
    u32::MAX.unbounded_shr(32u32.saturating_sub(len))
}

/// The lanes in a mask, lowest first.
pub fn lanes_in(mask: u32) -> impl Iterator<Item = u32> + Clone {
    (0..u32::BITS - mask.leading_zeros()).filter(move |lane| mask >> lane & 1 != 0)
}

/// The inverse of `lanes_in`.
pub fn mask_of(lanes: impl Iterator<Item = u32>) -> u32 {
    lanes.fold(0, |mask, lane| mask | 1 << lane)
}
