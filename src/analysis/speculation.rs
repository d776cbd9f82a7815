//! Which instructions may run where they did not, and at what price.

use super::{Path, memory_flags};
use crate::ir::{Class, Code, Effect, Flags, Inst, Kind, Op, Value};

/// Whether a second instruction with the same operands has the same result.
#[inline]
pub fn is_repeatable(code: Code, inst: &Inst) -> bool {
    let changing = Flags::READ_ONLY | Flags::VOLATILE | Flags::COHERENT;
    match inst.op.effect() {
        Effect::Load => memory_flags(code, inst) & changing == Flags::READ_ONLY,
        effect => effect.is_repeatable(),
    }
}

/// Whether an instruction may run earlier, in the company of more invocations, if it runs anyway.
/// The index of a descriptor may be uniform only among those that take one branch.
#[inline]
pub fn is_movable(code: Code, inst: &Inst) -> bool {
    let picks_a_descriptor = |&pointer: &Value| {
        code.inst(pointer).op == Op::AccessChain && picks_a_descriptor(code, pointer)
    };
    is_repeatable(code, inst)
        && code.globals.info(inst.ty).kind != Kind::Exotic
        && (inst.op == Op::AccessChain || !inst.args.first().is_some_and(picks_a_descriptor))
}

fn picks_a_descriptor(code: Code, deref: Value) -> bool {
    let path = Path::of(code, deref);
    path.is_descriptor_array(code) && path.indices[0].is_local()
}

/// The work that an instruction adds, in simple operations, if it is safe to run anywhere that
/// its operands are known.
pub fn speculation_cost(code: Code, value: Value) -> Option<usize> {
    let inst = &code.func[value];
    // All invocations of a subgroup must work on a cooperative matrix together.
    if code.info(value).kind == Kind::Exotic {
        return None;
    }
    let divides_safely = || {
        let divisor = code.globals.splat_bits(inst.args[1]);
        divisor.is_some_and(|divisor| {
            super::sign_extend(divisor, code.info(inst.args[1]).width.clamp(1, 64)) > 0
        })
    };
    match inst.op {
        Op::AccessChain => (!inst.flags.contains(Flags::IN_BOUNDS)).then_some(0),
        Op::CompositeExtract
        | Op::CompositeConstruct
        | Op::CompositeInsert
        | Op::VectorShuffle
        | Op::CopyObject
        | Op::Bitcast
        | Op::FNegate
        | Op::FAbs => Some(0),
        // The descriptor is read only when the handle is used.
        Op::Load if is_handle_variable(code, inst.args[0]) => Some(0),
        Op::Load => cannot_fault(code, inst).then_some(1),
        Op::UDiv | Op::SDiv | Op::UMod | Op::SRem | Op::SMod => divides_safely().then_some(3),
        op if op.effect() != Effect::Pure => None,
        Op::FDiv | Op::Sqrt | Op::InverseSqrt | Op::Exp2 | Op::Log2 | Op::Dot | Op::FMix => Some(2),
        Op::Sin
        | Op::Cos
        | Op::Exp
        | Op::Log
        | Op::Pow
        | Op::Length
        | Op::Distance
        | Op::Normalize
        | Op::FMod
        | Op::FRem
        | Op::SmoothStep
        | Op::Cross
        | Op::Reflect
        | Op::FaceForward => Some(4),
        op if (Op::Tan.0..=Op::Atan2.0).contains(&op.0) => Some(12),
        Op::MatrixTimesVector
        | Op::VectorTimesMatrix
        | Op::MatrixTimesScalar
        | Op::OuterProduct
        | Op::Refract => Some(8),
        Op::MatrixTimesMatrix | Op::Determinant | Op::MatrixInverse => Some(32),
        _ => Some(1),
    }
}

fn is_handle_variable(code: Code, pointer: Value) -> bool {
    let handle = code.inst(code.pointee(pointer)).op;
    code.globals[pointer].flags & (Flags::READ_ONLY | Flags::VOLATILE) == Flags::READ_ONLY
        && matches!(
            handle,
            Op::TypeImage | Op::TypeSampler | Op::TypeSampledImage
        )
}

/// Whether a load reads, within bounds, memory that is always there. A descriptor may be unbound.
fn cannot_fault(code: Code, load: &Inst) -> bool {
    let path = Path::of(code, load.args[0]);
    let part = |ty, &index| {
        code.globals
            .part_type(ty, code.globals.index(index)?)
            .filter(|_| code.globals.info(ty).len > 0)
    };
    let is_there =
        path.class.is_private() || path.class == Class::PUSH_CONSTANT || path.class == Class::INPUT;
    is_there
        && code.inst(path.root).op == Op::Variable
        && !memory_flags(code, load).intersects(Flags::VOLATILE | Flags::COHERENT)
        && path
            .indices
            .iter()
            .try_fold(code.pointee(path.root), part)
            .is_some()
}
