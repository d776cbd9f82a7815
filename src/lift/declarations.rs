//! Types, constants and global variables.

use super::Lifter;
use super::lines::Lines;
use super::placement::may_be_global;
use super::symbols::Symbols;
use crate::error::{Result, bail, ensure};
use crate::ir::{
    Class, Data, Flags, Globals, Inst, Kind, Op, Operands, Scalar, Type, TypeInfo, Value, typecheck,
};
use crate::spv::{Defines, Instruction};
use spirv::{BuiltIn, Capability, Decoration, StorageClass};

/// SPIR-V's universal limit on nested structs is 255.
const MAX_TYPE_DEPTH: u32 = 512;

impl Lifter<'_> {
    /// Lifts the declarations from `start` on, and returns where they end.
    pub(super) fn declarations(&mut self, start: usize) -> Result<usize> {
        let mut end = self.binary.first_function();
        // The line of the first function comes before it.
        while end > start && self.binary.op(end - 1) == Op::Line {
            end -= 1;
        }
        let mut lines = Lines::default();
        for index in start..end {
            self.declaration(index, &mut lines)
                .map_err(|error| self.binary.blame(index, error))?;
        }
        Ok(end)
    }

    fn declaration(&mut self, index: usize, lines: &mut Lines) -> Result {
        let source = self.binary.instruction(index);
        let globals = &mut self.module.globals;
        if lines.track(&mut self.symbols, globals, source)? {
            return Ok(());
        }
        if source.op == Op::TypeForwardPointer {
            return self.symbols.forward_pointer(globals, source);
        }
        let global = self.symbols.declare(globals, source)?;
        if source.op == Op::Variable {
            globals[global].loc = lines.loc(globals);
        }
        self.module.kept.push(global);
        Ok(())
    }
}

impl Symbols<'_> {
    fn forward_pointer(&mut self, globals: &mut Globals, source: Instruction) -> Result {
        let inst = self.global_inst(globals, source, true)?;
        let (pointer, id, class) = (inst.args[0], source.operands[0], source.operands[1]);
        let definition = self.definition(id)?;
        let fits = match (definition.op, definition.operands) {
            (Op::TypePointer, &[own, pointee]) => {
                own == class && self.definition(pointee)?.op == Op::TypeStruct
            }
            (Op::TypeUntypedPointerKHR, &[own]) => own == class,
            _ => false,
        };
        ensure!(
            fits,
            "id %{id} is no pointer to a struct in that storage class"
        );
        if globals[pointer].op == Op::Forward {
            let info = TypeInfo::pointer(Class(class), Type::NONE);
            globals.set_info(pointer.as_type(), info);
            globals.declare(inst);
        }
        Ok(())
    }

    /// Lifts one declaration.
    pub fn declare(&mut self, globals: &mut Globals, source: Instruction) -> Result<Value> {
        let set = self.ext_set(globals, source)?;
        ensure!(
            may_be_global(source.op),
            "the instruction does not belong among the declarations"
        );
        let mut inst = self.global_inst(globals, source, set.is_some())?;
        self.annotate(globals, source.id, &mut inst)?;
        check_declaration(globals, &inst)?;
        let promised = self.get(source.id)?.value.some();
        let global = match inst.op {
            Op::Constant | Op::ConstantTrue | Op::ConstantFalse => {
                declare_scalar(globals, inst, source.operands, promised)
            }
            _ if has_identity(&inst) => declare_distinct(globals, inst, promised),
            _ => {
                // Precision and uniformity mean nothing on something that all its users share.
                inst.flags = Flags::empty();
                let declare =
                    |globals: &mut Globals, inst| declare_distinct(globals, inst, promised);
                let global = globals.intern_with(inst, declare);
                match promised {
                    Some(own) if own != global => declare_distinct(globals, inst, promised),
                    _ => global,
                }
            }
        };
        if source.op == Op::ConstantNull && globals.info(inst.ty).kind == Kind::Scalar {
            globals.set_data(global, Data::Bits(0));
        }
        if globals.info(global.as_type()).depth > MAX_TYPE_DEPTH {
            bail!(Limit, "types nest more than {MAX_TYPE_DEPTH} deep");
        }
        globals.target.has_exotic_types |= globals.info(global.as_type()).kind == Kind::Exotic;
        if source.op == Op::Variable {
            let flags = variable_flags(globals, global);
            globals[global].flags |= flags;
            globals.target.awaits_exact_marks |= globals.is_invariant_output(global);
        }
        self.get(source.id)?.value = global;
        Ok(global)
    }
}

/// Whether an equal declaration is still something else.
fn has_identity(inst: &Inst) -> bool {
    match inst.op {
        Op::TypeStruct | Op::TypeOpaque => true,
        Op::ConstantComposite | Op::ConstantNull | Op::Undef => false,
        op => op.defines() != Some(Defines::Type),
    }
}

fn declare_distinct(globals: &mut Globals, inst: Inst, promised: Option<Value>) -> Value {
    let Some(global) = promised else {
        return globals.declare(inst);
    };
    globals.define(global, inst);
    global
}

fn declare_scalar(
    globals: &mut Globals,
    mut inst: Inst,
    words: &[u32],
    promised: Option<Value>,
) -> Value {
    let bits = match *words {
        [low, high, ..] => u64::from(high) << 32 | u64::from(low),
        [word] => u64::from(word & u32::MAX >> 32u8.saturating_sub(globals.info(inst.ty).width)),
        [] => (inst.op == Op::ConstantTrue).into(),
    };
    if promised.is_none() && inst.decorations.is_empty() {
        let constant = globals.scalar(inst.ty, bits);
        if !globals[constant].name.is_some() {
            globals[constant].name = inst.name;
        }
        return constant;
    }
    inst.op = Op::Constant;
    inst.args = Operands::NONE;
    let constant = declare_distinct(globals, inst, promised);
    globals.set_data(constant, Data::Bits(bits));
    constant
}

fn check_declaration(globals: &Globals, inst: &Inst) -> Result {
    let result = globals.info(inst.ty);
    let args = globals.args_of(inst);
    let operand = |index: usize| globals.info(args[index].as_type());
    let word = |index: usize| globals.as_word(inst.args[index]).unwrap_or_default();
    let is_data = |info: &TypeInfo| !matches!(info.kind, Kind::None | Kind::Void);
    let holds = match inst.op {
        Op::TypeInt => matches!(word(0), 8 | 16 | 32 | 64) && word(1) <= 1,
        Op::TypeFloat => (1..=64).contains(&word(0)),
        Op::TypeVector => {
            matches!(operand(0).kind, Kind::Scalar | Kind::Pointer)
                && (matches!(word(1), 2..=4 | 8 | 16)
                    || word(1) > 0 && globals.target.has(Capability::LongVectorEXT))
        }
        Op::TypeMatrix if operand(0).kind == Kind::Exotic => {
            bail!(Unsupported, "the columns of a matrix are long vectors")
        }
        Op::TypeMatrix => operand(0).kind == Kind::Vector && (2..=4).contains(&word(1)),
        Op::TypeArray => {
            let length = globals.info(globals[args[1]].ty);
            let is_count = length.is_int() && length.len == 1;
            is_data(operand(0)) && is_count && globals.bits(args[1]) != Some(0)
        }
        Op::TypeRuntimeArray
        | Op::TypeSampledImage
        | Op::TypeCooperativeMatrixKHR
        | Op::TypeCooperativeMatrixNV
        | Op::TypeVectorIdEXT
        | Op::TypeNodePayloadArrayAMDX => is_data(operand(0)),
        Op::TypeStruct => (0..args.len()).all(|member| is_data(operand(member))),
        Op::TypeImage => matches!(operand(0).kind, Kind::Scalar | Kind::Void),
        Op::TypePointer => operand(1).kind != Kind::None,
        Op::TypeFunction => (0..args.len()).all(|index| operand(index).kind != Kind::None),
        Op::Constant | Op::SpecConstant => {
            let words = usize::from(result.width).div_ceil(32);
            result.kind == Kind::Scalar && result.scalar != Scalar::Bool && args.len() == words
        }
        Op::ConstantTrue | Op::ConstantFalse | Op::SpecConstantTrue | Op::SpecConstantFalse => {
            result.kind == Kind::Scalar && result.scalar == Scalar::Bool
        }
        Op::ConstantComposite | Op::SpecConstantComposite => args
            .iter()
            .all(|&part| !matches!(globals[part].op, Op::Function | Op::Forward)),
        Op::ConstantNull | Op::Undef => is_data(result),
        Op::Variable => result.class != Class::FUNCTION,
        _ => true,
    };
    ensure!(holds, "the operands do not make a valid declaration");
    typecheck(globals.code(), inst).or_else(|fault| bail!(Invalid, "{fault}"))
}

fn variable_flags(globals: &Globals, variable: Value) -> Flags {
    let pointer = globals.info(globals[variable].ty);
    let block = globals.leaf_type(pointer.element);
    let has = |kind| globals.is_decorated(variable, kind) || globals.is_decorated(block, kind);
    let observed_input = Flags::READ_ONLY | Flags::OBSERVED;
    match (pointer.class, globals.built_in(variable)) {
        // These change while the shader runs.
        (_, Some(BuiltIn::HelperInvocation | BuiltIn::RayTmaxKHR)) => Flags::COHERENT,
        // Using any of these turns on sample shading.
        (_, Some(BuiltIn::SampleId | BuiltIn::SamplePosition)) => observed_input,
        // A passthrough input goes on to the next stage unread.
        (Class::INPUT, _) if has(Decoration::Sample) || has(Decoration::PassthroughNV) => {
            observed_input
        }
        (class, _) if is_named_by_location(globals, class) => Flags::OBSERVED,
        (Class::UNIFORM, _) if globals.is_decorated(block, Decoration::BufferBlock) => {
            Flags::empty()
        }
        (Class::INPUT | Class::UNIFORM | Class::UNIFORM_CONSTANT | Class::PUSH_CONSTANT, _) => {
            Flags::READ_ONLY
        }
        _ => Flags::empty(),
    }
}

/// NVIDIA's instructions for tracing and calling take the `Location` of their data, not its id.
fn is_named_by_location(globals: &Globals, class: Class) -> bool {
    use StorageClass::*;
    let is_data = matches!(
        StorageClass::from_u32(class.0),
        Some(RayPayloadKHR | IncomingRayPayloadKHR | CallableDataKHR | IncomingCallableDataKHR)
    );
    let has = |capability| globals.target.has(capability);
    is_data && (has(Capability::RayTracingNV) || has(Capability::RayTracingMotionBlurNV))
}
