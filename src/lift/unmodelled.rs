//! Tells a module that we do not model from one that is invalid.

use crate::error::{Error, Result, bail};
use crate::ir::Op;
use crate::spv::Binary;
use spirv::Capability;

/// Whether an instruction changes the module's layout, or binds to its neighbours, so that it
/// cannot be carried as one that merely has unknown effects.
pub fn is_unmodelled(op: Op) -> bool {
    let ranges = [
        Op::GraphConstantARM.0..=Op::TypeGraphARM.0,
        Op::ConstantFunctionPointerINTEL.0..=Op::AsmCallINTEL.0,
        Op::VariableLengthArrayINTEL.0..=Op::RestoreMemoryINTEL.0,
        Op::AliasDomainDeclINTEL.0..=Op::AliasScopeListDeclINTEL.0,
        Op::TypeStructContinuedINTEL.0..=Op::CompositeConstructContinuedINTEL.0,
        Op::ConditionalExtensionINTEL.0..=Op::ConditionalCopyObjectINTEL.0,
    ];
    let others = [Op::LoopControlINTEL, Op::UntypedVariableLengthArrayINTEL];
    op.0 >= Op::GraphConstantARM.0
        && (ranges.iter().any(|range| range.contains(&op.0)) || others.contains(&op))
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

/// Whether a capability may loosen a rule that lift checks. The capabilities of Khronos, of several
/// vendors together and of the other desktop GPU vendors are known not to.
fn may_loosen_rules(capability: u32) -> bool {
    let vendors = ["INTEL", "ALTERA", "AMDX", "ARM", "QCOM"];
    Capability::from_u32(capability).is_none_or(|known| {
        let name = format!("{known:?}");
        vendors.iter().any(|vendor| name.ends_with(vendor))
    })
}

fn capabilities(binary: &Binary) -> impl Iterator<Item = u32> {
    let insts = binary.instructions();
    let leading = insts.take_while(|inst| inst.op == Op::Capability);
    leading.filter_map(|inst| inst.operands.first().copied())
}

fn capability_name(capability: u32) -> String {
    Capability::from_u32(capability).map_or(capability.to_string(), |known| format!("{known:?}"))
}

pub fn check_modelled(binary: &Binary) -> Result {
    let mut ops = binary.notable(0).map(|index| binary.op(index));
    if let Some(op) = ops.find(|&op| is_unmodelled(op)) {
        bail!(Unsupported, "{op:?} is not modelled");
    }
    let capability = capabilities(binary).find(|&capability| changes_meanings(capability));
    match capability.map(capability_name) {
        Some(name) => bail!(Unsupported, "capability {name} is not modelled"),
        None => Ok(()),
    }
}

/// Reports a complete module as unsupported rather than invalid, if a capability may make it legal.
#[cold]
pub fn give_benefit_of_doubt(binary: &Binary, error: Error) -> Error {
    let count = |op| binary.instructions().filter(|inst| inst.op == op).count();
    let is_truncated = count(Op::Function) != count(Op::FunctionEnd);
    let capability = capabilities(binary).find(|&capability| may_loosen_rules(capability));
    match capability.map(capability_name) {
        Some(name) if !is_truncated => error.excused(format_args!("capability {name} may allow")),
        _ => error,
    }
}

#[cfg(test)]
mod tests {
    use super::super::placement::{belongs_in_block, is_preamble, may_be_global};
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
            let name = op.name().unwrap();
            let name = name.replace("Named", "").replace("SetSource", "");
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
            let is_accepted = has_place || is_unmodelled(op);
            assert!(is_accepted, "{op:?} would be called invalid");
        }
    }
}
