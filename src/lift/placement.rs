//! In which part of a module each opcode may stand.

use crate::ir::{Effect, Op};
use crate::spv::Defines;

/// The position of an opcode's section in SPIR-V's layout, if it comes before the types.
pub fn section(op: Op) -> Option<u8> {
    Some(match op {
        Op::Capability => 0,
        Op::Extension => 1,
        Op::ExtInstImport => 2,
        Op::MemoryModel | Op::SamplerImageAddressingModeNV => 3,
        Op::EntryPoint => 4,
        Op::ExecutionMode | Op::ExecutionModeId => 5,
        Op::String | Op::Source | Op::SourceContinued | Op::SourceExtension => 6,
        Op::Name | Op::MemberName => 7,
        Op::ModuleProcessed => 8,
        Op::Decorate
        | Op::DecorateId
        | Op::DecorateString
        | Op::MemberDecorate
        | Op::MemberDecorateString
        | Op::MemberDecorateIdEXT
        | Op::DecorationGroup
        | Op::GroupDecorate
        | Op::GroupMemberDecorate => 9,
        _ => return None,
    })
}

pub fn is_preamble(op: Op) -> bool {
    section(op).is_some()
}

pub fn may_be_global(op: Op) -> bool {
    let is_code = op.effect() != Effect::Unknown && op != Op::Undef
        || matches!(op, Op::Label | Op::FunctionParameter | Op::FunctionCall);
    op.defines() != Some(Defines::Nothing) && !is_code && !is_preamble(op)
}

#[inline]
pub fn belongs_in_block(op: Op) -> bool {
    if op.effect() != Effect::Unknown {
        return op != Op::Phi;
    }
    let is_constant = (Op::ConstantTrue.0..=Op::SpecConstantOp.0).contains(&op.0);
    let is_structure = matches!(
        op,
        Op::Function
            | Op::FunctionParameter
            | Op::LoopMerge
            | Op::SelectionMerge
            | Op::TypeForwardPointer
    );
    !(is_constant || is_structure || is_preamble(op) || op.defines() == Some(Defines::Type))
}
