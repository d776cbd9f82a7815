//! Replaces the execution modes and built-ins of OpenGL that Vulkan lacks.

use super::derefs;
use crate::error::{Result, ensure};
use crate::ir::{Builder, Class, Code, Flags, Inst, Kind, Module, Op, Operands, Scalar, Value};
use crate::spv::Version;
use spirv::{BuiltIn, Capability, Decoration, ExecutionMode};

#[derive(Default)]
pub struct Conversion {
    pub flips_frag_coord: bool,
    pub changed: bool,
}

pub fn convert(module: &mut Module) -> Result<Conversion> {
    check_types(module)?;
    let is_mode = |inst: &Inst, mode: ExecutionMode| {
        inst.op == Op::ExecutionMode && inst.args[1].number() == mode as u32
    };
    let mut conversion = Conversion::default();
    let mut flips = false;
    for inst in &mut module.preamble {
        if is_mode(inst, ExecutionMode::OriginLowerLeft) {
            let origin = Value::literal(ExecutionMode::OriginUpperLeft as u32);
            inst.args = Operands::new([inst.args[0], origin]);
            flips = true;
        }
    }
    let is_integer_center = |inst: &mut Inst| is_mode(inst, ExecutionMode::PixelCenterInteger);
    let has_integer_centers = module.preamble.extract_if(.., is_integer_center).count() > 0;
    conversion.changed = flips || has_integer_centers;

    for variable in module.variables().collect::<Vec<_>>() {
        match module.globals.built_in(variable) {
            Some(BuiltIn::FragCoord) if flips || has_integer_centers => {
                let is_read = subtract_from_loads(module, variable, |b, load| {
                    has_integer_centers.then(|| half_pixel(b, load))
                });
                conversion.flips_frag_coord |= flips && is_read;
                continue;
            }
            Some(BuiltIn::VertexId) => set_built_in(module, variable, BuiltIn::VertexIndex),
            Some(BuiltIn::InstanceId) => {
                set_built_in(module, variable, BuiltIn::InstanceIndex);
                if subtract_from_loads(module, variable, |_, _| None) {
                    let base = base_instance(module, variable);
                    subtract_from_loads(module, variable, |b, _| Some(b.load(base)));
                }
            }
            _ => continue,
        }
        conversion.changed = true;
    }
    Ok(conversion)
}

/// Checks the built-ins that the conversion computes with.
fn check_types(module: &Module) -> Result {
    let globals = &module.globals;
    for variable in module.variables() {
        let info = globals.info(globals.code().pointee(variable));
        let fits = match globals.built_in(variable) {
            Some(BuiltIn::FragCoord) => {
                (info.kind, info.scalar, info.width) == (Kind::Vector, Scalar::Float, 32)
            }
            Some(BuiltIn::InstanceId | BuiltIn::BaseInstance) => {
                info.kind == Kind::Scalar && info.is_int() && info.width == 32
            }
            _ => true,
        };
        let name = || globals.describe(variable);
        ensure!(fits, "built-in {} has the wrong type", name());
    }
    Ok(())
}

fn set_built_in(module: &mut Module, variable: Value, built_in: BuiltIn) {
    let globals = &mut module.globals;
    let mut set = globals.undecorated(globals[variable].decorations, Decoration::BuiltIn);
    globals.decorate(&mut set, None, Decoration::BuiltIn, &[built_in as u32]);
    globals[variable].decorations = set;
}

/// Vulkan's instance index counts from the first instance of the draw, which this input holds.
fn base_instance(module: &mut Module, instance: Value) -> Value {
    let is_base = |&own: &Value| module.globals.built_in(own) == Some(BuiltIn::BaseInstance);
    let existing = module.variables().find(is_base);
    let base = existing.unwrap_or_else(|| {
        let class = Value::literal(Class::INPUT.0);
        module.globals.declare(Inst {
            flags: Flags::READ_ONLY,
            ..Inst::new(Op::Variable, module.globals[instance].ty, [class])
        })
    });
    set_built_in(module, base, BuiltIn::BaseInstance);
    module.add_beside(instance, base);
    module.globals.target.require(Capability::DrawParameters);
    if module.globals.target.version < Version::V1_3 {
        module.require_extension("SPV_KHR_shader_draw_parameters");
    }
    base
}

/// Half a pixel in `x` and `y`, for a load of `FragCoord` or of one of its components.
fn half_pixel(b: &mut Builder, load: Value) -> Value {
    let (variable, lane) = source(b.code(), load);
    let ty = b.code().pointee(variable);
    let half = 0.5f32.to_bits().into();
    let offset = |lane| if lane < 2 { half } else { 0 };
    let lanes: Vec<u64> = (0..b.globals.info(ty).len).map(offset).collect();
    let offsets = b.globals.constant_from_lanes(ty, &lanes);
    match lane {
        Some(lane) => b.emit(Op::VectorExtractDynamic, b.ty(load), &[offsets, lane]),
        None => offsets,
    }
}

/// The variable that a load reads, and the first index on the way, if it reads only a part.
fn source(code: Code, load: Value) -> (Value, Option<Value>) {
    let (variable, steps) = derefs(code, code.inst(load).args[0]);
    (variable, steps.last().map(|&step| code.func[step].args[1]))
}

/// Subtracts `amount` from each load of a variable. Returns whether there is any load.
fn subtract_from_loads(
    module: &mut Module,
    variable: Value,
    amount: impl Fn(&mut Builder, Value) -> Option<Value>,
) -> bool {
    let mut is_read = false;
    module.edit_trees(|b| {
        b.rewrite_op(Op::Load, |b, value| {
            let reads = source(b.code(), value).0 == variable;
            is_read |= reads;
            let Some(amount) = reads.then(|| amount(b, value)).flatten() else {
                return b.place(value);
            };
            let load = b.insert(b.func[value]);
            let is_int = b.info(value).is_int();
            let op = if is_int { Op::ISub } else { Op::FSub };
            let difference = b.emit(op, b.ty(value), &[load, amount]);
            b.replace(value, difference);
        });
        true
    });
    is_read
}
