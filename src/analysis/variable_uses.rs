//! How variables are used, through every deref.

use crate::ir::{Class, Code, Effect, Flags, GlobalMap, Globals, Inst, Module, Op, Traits, Value};
use spirv::{Capability, Decoration};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Use {
    Load,
    Store,
    /// Both reads and writes one scalar.
    Atomic,
    /// The source of an `OpCopyMemorySized`.
    SizedCopySource,
    SizedCopyTarget,
    /// The pointer itself is passed on, or the access is of a kind that must stay as it is.
    Other,
}

/// The uses that a transformation can deal with, besides plain loads and stores.
#[derive(Clone, Copy, Default)]
pub struct ComplexUseOptions {
    pub allow_memcpy_src: bool,
    pub allow_memcpy_dst: bool,
    pub allow_atomics: bool,
}

impl ComplexUseOptions {
    /// For splitting and shrinking. An atomic touches one scalar, wherever that lives.
    pub const RESHAPING: Self = Self {
        allow_memcpy_src: false,
        allow_memcpy_dst: false,
        allow_atomics: true,
    };
}

impl Use {
    /// One complex use means that a variable has to keep its shape.
    pub fn is_complex(self, options: ComplexUseOptions) -> bool {
        match self {
            Use::Load | Use::Store => false,
            Use::Atomic => !options.allow_atomics,
            Use::SizedCopySource => !options.allow_memcpy_src,
            Use::SizedCopyTarget => !options.allow_memcpy_dst,
            Use::Other => true,
        }
    }

    /// The role of operand `index` of an instruction, given that it is a pointer.
    pub fn of(inst: &Inst, index: usize) -> Self {
        match (inst.op, index) {
            (Op::Load | Op::Store, _) if inst.flags.contains(Flags::VOLATILE) => Use::Other,
            (Op::Load, 0) => Use::Load,
            (Op::Store, 0) => Use::Store,
            (Op::CopyMemorySized, 0) => Use::SizedCopyTarget,
            (Op::CopyMemorySized, 1) => Use::SizedCopySource,
            (op, 0) if op.effect() == Effect::Atomic => Use::Atomic,
            _ => Use::Other,
        }
    }
}

/// Calls `visit` with the variable, the user and the role, for each use of a pointer into a
/// variable. Derefs and debug records are no uses.
#[inline]
pub fn variable_uses(code: Code, mut visit: impl FnMut(Value, &Inst, Use)) {
    for operand in code.variable_operands() {
        let user = &code.func[operand.user];
        let role = match code.func.unstructured {
            true => Use::Other,
            false => Use::of(user, operand.index as usize),
        };
        visit(operand.variable, user, role);
    }
}

/// Likewise over all functions, for the global variables that `is_wanted`. An initializer counts
/// as a complex use if it is a variable's address, or a constant that cannot be taken apart. So
/// does a kernel's constant that is computed from an address.
pub fn module_variable_uses(
    module: &Module,
    is_wanted: impl Fn(Code, Value) -> bool,
    mut visit: impl FnMut(Code, Value, &Inst, Use),
) {
    let (globals, outside) = (&module.globals, module.globals.code());
    let variables = module.variables();
    let mut wanted = GlobalMap::default();
    variables
        .clone()
        .for_each(|variable| wanted[variable] = is_wanted(outside, variable));
    if !variables.clone().any(|variable| wanted[variable]) {
        return;
    }
    let mut visit = |code: Code, variable: Value, user: &Inst, role| {
        if variable.is_global() && wanted[variable] {
            visit(code, variable, user, role);
        }
    };
    for variable in variables {
        let inst = &globals[variable];
        for &initializer in &globals.args_of(inst)[1..] {
            visit(outside, initializer, inst, Use::Other);
            if !is_divisible(globals, initializer) {
                visit(outside, variable, inst, Use::Other);
            }
        }
    }
    if globals.target.has(Capability::Addresses) {
        let insts = globals.order.iter().map(|&global| &globals[global]);
        for inst in insts.filter(|inst| globals.debug_number(inst).is_none()) {
            (globals.args_of(inst).iter()).for_each(|&arg| visit(outside, arg, inst, Use::Other));
        }
    }
    for code in (0..module.functions.len()).map(|index| module.code(index)) {
        variable_uses(code, |variable, user, role| {
            visit(code, variable, user, role)
        });
    }
}

/// Whether nothing outside the shader's own code depends on how the variable is laid out.
pub fn has_free_layout(code: Code, variable: Value) -> bool {
    let (globals, inst, pointer) = (code.globals, code.inst(variable), code.info(variable));
    let traits = globals.info(pointer.element).traits;
    let harmless = [
        Decoration::AliasedPointer,
        Decoration::RestrictPointer,
        Decoration::Coherent,
        Decoration::NonWritable,
    ];
    (pointer.class.is_private() || pointer.class == Class::WORKGROUP)
        && !inst.flags.intersects(Flags::VOLATILE | Flags::ALIASED)
        && !traits.contains(Traits::VOLATILE)
        && !globals.is_decorated(pointer.element, Decoration::Block)
        && (globals.annotations(inst.decorations).iter()).all(|own| own.is_among(&harmless))
}

fn is_divisible(globals: &Globals, constant: Value) -> bool {
    let (inst, info) = (&globals[constant], globals.info(globals[constant].ty));
    match inst.op {
        Op::ConstantComposite | Op::SpecConstantComposite if info.is_aggregate() => {
            let parts = globals.args_of(inst);
            parts.len() == info.len as usize
                && parts.iter().all(|&part| is_divisible(globals, part))
        }
        op => matches!(op, Op::ConstantNull | Op::Undef) || !info.is_aggregate(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_option_admits_its_own_use_and_no_other() {
        let uses = [
            (Op::CopyMemorySized, 1),
            (Op::CopyMemorySized, 0),
            (Op::AtomicIAdd, 0),
            (Op::AtomicIAdd, 3),
            (Op::Store, 1),
            (Op::Store, 0),
        ];
        for allowed in 0..3 {
            let options = ComplexUseOptions {
                allow_memcpy_src: allowed == 0,
                allow_memcpy_dst: allowed == 1,
                allow_atomics: allowed == 2,
            };
            let is_simple = uses.map(|(op, index)| {
                !Use::of(&Inst::new(op, crate::ir::Type::NONE, []), index).is_complex(options)
            });
            let expected = [allowed == 0, allowed == 1, allowed == 2, false, false, true];
            assert_eq!(is_simple, expected);
        }
    }
}
