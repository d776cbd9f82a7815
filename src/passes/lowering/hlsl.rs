//! Repairs what HLSL front ends leave for a legalizer. Inlining and promotion do most of it, by
//! resolving the locals and parameters that hold resources.

use crate::analysis::root_of;
use crate::error::{Result, bail};
use crate::ir::{Builder, Class, Inst, Kind, Label, Module, Op, Traits, Value, verify};
use crate::passes::Options;

/// Gives each pointer the storage class of the one that it derives from, and makes interpolation
/// take an input's address in place of its value.
pub fn fix_pointers(b: &mut Builder, _: &Options) -> bool {
    let mut changed = false;
    b.rewrite_all(|b, value| {
        let inst = &b.func[value];
        if interpolates(inst)
            && let Some(address) = input_address(b, inst.args[0])
        {
            b.func.set_arg(value, 0, address);
            changed = true;
        }
        changed |= b.follow_base_class(value);
        b.place(value);
    });
    changed
}

fn interpolates(inst: &Inst) -> bool {
    matches!(
        inst.op,
        Op::InterpolateAtCentroid | Op::InterpolateAtSample | Op::InterpolateAtOffset
    )
}

/// The pointer that a value was loaded through, if the value is an input or a part of one.
fn input_address(b: &mut Builder, value: Value) -> Option<Value> {
    let inst = *b.inst(value);
    match inst.op {
        Op::Load => (b.info(inst.args[0]).class == Class::INPUT).then_some(inst.args[0]),
        Op::CompositeExtract => {
            let whole = input_address(b, inst.args[0])?;
            let args = b.func.copy_args(value);
            args[1..].iter().try_fold(whole, |pointer, index| {
                let index = b.globals.uint(index.number());
                b.deref(pointer, index)
            })
        }
        _ => None,
    }
}

/// Fails unless the module now keeps the rules that raw output may break.
pub fn check(module: &mut Module) -> Result {
    module.globals.target.has_loose_pointers = false;
    for code in module.tree_codes() {
        verify(code).or_else(|fault| bail!(Options, "a pointer cannot be legalized at {fault}"))?;
        let (mut holder, mut interpolates_value) = (None, false);
        code.func.walk(Label::BODY, &mut |_, inst| {
            interpolates_value |=
                interpolates(inst) && code.info(inst.args[0]).class != Class::INPUT;
            if inst.op == Op::Store && code.info(inst.args[1]).traits.contains(Traits::HANDLE) {
                let has_variable_pointers = code.info(inst.args[1]).kind == Kind::Pointer
                    && code.globals.target.has_variable_pointers();
                holder = holder.or((!has_variable_pointers).then(|| root_of(code, inst.args[0])));
            }
        });
        if interpolates_value {
            bail!(
                Options,
                "an `EvaluateAttribute` cannot be legalized: its argument is no input, nor one part of an input"
            );
        }
        if let Some(variable) = holder {
            let name = code.globals.name(code.inst(variable).name);
            bail!(
                Options,
                "variable {name:?} cannot be legalized: which resource it holds is only known at run time"
            );
        }
    }
    Ok(())
}
