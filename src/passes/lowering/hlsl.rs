//! Repairs what HLSL front ends leave for a legalizer. Inlining and promotion do most of it, by
//! resolving the locals and parameters that hold resources.

use crate::analysis::root_of;
use crate::error::{Result, bail};
use crate::ir::{Builder, Kind, Label, Module, Op, Traits, verify};
use crate::passes::Options;

/// Gives each pointer the storage class of the one that it derives from, and makes interpolation
/// take an input's address in place of its value.
pub fn fix_pointers(b: &mut Builder, _: &Options) -> bool {
    let mut changed = false;
    b.rewrite_tree(Label::BODY, &mut |b, value| {
        let inst = &b.func[value];
        if let Op::InterpolateAtCentroid | Op::InterpolateAtSample | Op::InterpolateAtOffset =
            inst.op
            && b.inst(inst.args[0]).op == Op::Load
        {
            b.func[value].args[0] = b.inst(inst.args[0]).args[0];
            changed = true;
        }
        changed |= b.follow_base_class(value);
        b.place(value);
    });
    changed
}

/// Fails unless the module now keeps the rules that raw output may break.
pub fn check(module: &mut Module) -> Result {
    module.globals.target.has_loose_pointers = false;
    for code in module.trees().into_iter().map(|index| module.code(index)) {
        verify(code).or_else(|fault| bail!(Options, "a pointer cannot be legalized at {fault}"))?;
        let mut holder = None;
        code.func.walk(Label::BODY, &mut |_, inst| {
            if inst.op == Op::Store && code.info(inst.args[1]).traits.contains(Traits::HANDLE) {
                let has_variable_pointers = code.info(inst.args[1]).kind == Kind::Pointer
                    && code.globals.target.has_variable_pointers();
                holder = holder.or((!has_variable_pointers).then(|| root_of(code, inst.args[0])));
            }
        });
        if let Some(variable) = holder {
            let name = code.globals.text(code.inst(variable).name);
            bail!(
                Options,
                "variable {name:?} cannot be legalized: which resource it holds is only known at run time"
            );
        }
    }
    Ok(())
}
