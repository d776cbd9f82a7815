//! Tells a module that we do not model from one that is invalid.

use crate::error::{Error, Result, bail};
use crate::ir::Op;
use crate::spv::Binary;
use spirv::Capability;

/// Whether an instruction changes the module's layout, or binds to its neighbours, so that it
/// cannot be carried as one that merely has unknown effects.
pub fn is_unmodelled(op: Op) -> bool {
    let within = |first: Op, last: Op| (first.0..=last.0).contains(&op.0);
    op.0 >= Op::GraphConstantARM.0
        && (within(Op::GraphConstantARM, Op::TypeGraphARM)
            || within(Op::ConstantFunctionPointerINTEL, Op::AsmCallINTEL)
            || within(Op::VariableLengthArrayINTEL, Op::RestoreMemoryINTEL)
            || within(Op::AliasDomainDeclINTEL, Op::AliasScopeListDeclINTEL)
            || within(
                Op::TypeStructContinuedINTEL,
                Op::CompositeConstructContinuedINTEL,
            )
            || within(
                Op::ConditionalExtensionINTEL,
                Op::ConditionalCopyObjectINTEL,
            )
            || matches!(
                op,
                Op::LoopControlINTEL | Op::UntypedVariableLengthArrayINTEL
            ))
}

/// Under these, a decoration makes code conditional, gives it callers that the module does not
/// show, or replaces a function's body.
fn changes_meanings(capability: u32) -> bool {
    const INTRINSIC_SAMSUNG: u32 = 7041;
    let known = [
        Capability::SpecConditionalINTEL,
        Capability::FunctionVariantsINTEL,
        Capability::FunctionPointersINTEL,
        Capability::IndirectReferencesINTEL,
    ];
    capability == INTRINSIC_SAMSUNG || known.iter().any(|&own| own as u32 == capability)
}

/// Whether a capability may loosen a rule that lift checks. Those of Khronos, of several vendors
/// and of the makers of desktop GPUs' shader compilers have been gone through.
fn may_loosen_rules(capability: u32) -> bool {
    let vendors = ["INTEL", "ALTERA", "AMDX", "ARM", "QCOM"];
    Capability::from_u32(capability).is_none_or(|known| {
        let name = format!("{known:?}");
        vendors.iter().any(|vendor| name.ends_with(vendor))
    })
}

fn capabilities(binary: &Binary) -> impl Iterator<Item = u32> {
    let leading = binary
        .instructions()
        .take_while(|inst| inst.op == Op::Capability);
    leading.filter_map(|inst| inst.operands.first().copied())
}

fn capability_name(capability: u32) -> String {
    Capability::from_u32(capability).map_or(capability.to_string(), |known| format!("{known:?}"))
}

pub fn check_modelled(binary: &Binary) -> Result {
    if let Some(index) = binary
        .notable(0)
        .find(|&index| is_unmodelled(binary.op(index)))
    {
        bail!(Unsupported, "{:?} is not modelled", binary.op(index));
    }
    match capabilities(binary).find(|&capability| changes_meanings(capability)) {
        Some(capability) => bail!(
            Unsupported,
            "capability {} is not modelled",
            capability_name(capability)
        ),
        None => Ok(()),
    }
}

/// Withdraws the charge of being invalid from a whole module whose capabilities may allow it.
#[cold]
pub fn give_benefit_of_doubt(binary: &Binary, error: Error) -> Error {
    let count = |op| binary.instructions().filter(|inst| inst.op == op).count();
    let is_truncated = count(Op::Function) != count(Op::FunctionEnd);
    match capabilities(binary).find(|&capability| may_loosen_rules(capability)) {
        Some(capability) if !is_truncated => error.excused(format_args!(
            "capability {} may allow",
            capability_name(capability)
        )),
        _ => error,
    }
}

#[cfg(test)]
mod tests {
    use super::super::{
        body::belongs_in_block, declarations::may_be_global, preamble::is_preamble,
    };
    use super::*;

    /// The name of an opcode says in which part of a module it stands.
    #[test]
    fn every_opcode_has_its_place_or_is_unmodelled() {
        let preamble = [
            "Capability",
            "Extension",
            "EntryPoint",
            "ExecutionMode",
            "MemoryModel",
            "Decorat",
            "Source",
            "Name",
            "ModuleProcessed",
            "ExtInstImport",
            "AddressingMode",
        ];
        let structure = [
            Op::Function,
            Op::FunctionParameter,
            Op::FunctionEnd,
            Op::Label,
            Op::Phi,
            Op::LoopMerge,
            Op::SelectionMerge,
            Op::TypeForwardPointer,
        ];
        let ops = Vec::from_iter((0..Op::COUNT as u32).filter_map(Op::core));
        assert!(ops.len() > 800);
        for op in ops {
            let name = op
                .name()
                .unwrap()
                .replace("Named", "")
                .replace("SetSource", "");
            let is_declaration = ["Type", "Constant", "SpecConstant", "GraphConstant"]
                .iter()
                .any(|start| name.starts_with(start))
                || ["Decl", "Asm"].iter().any(|part| name.contains(part));
            let has_place = match () {
                () if structure.contains(&op) => true,
                () if is_declaration => may_be_global(op),
                () if name == "String" || preamble.iter().any(|part| name.contains(part)) => {
                    is_preamble(op)
                }
                () => belongs_in_block(op),
            };
            assert!(
                has_place || is_unmodelled(op),
                "{op:?} would be called invalid"
            );
        }
    }
}
