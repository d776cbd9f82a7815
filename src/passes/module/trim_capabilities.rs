//! Capability trimming: removes the capabilities and extensions that nothing needs any more. Only
//! those in the tables below are considered, since all that can need them is known.

use crate::ir::{Code, Effect, GlobalMap, Globals, Inst, Label, Module, Op, Value};
use crate::passes::Options;
use crate::spv::Version;
use Need::*;
use rustc_hash::FxHashSet;
use spirv::{BuiltIn, Capability, Capability::*, Dim, Scope};
use std::cell::OnceCell;

/// Something that a module may have.
#[derive(Clone, Copy)]
enum Need {
    Ops(Op, Op),
    Effects(Effect),
    Ints(u8),
    Floats(u8),
    Images(Dim),
    BuiltIns(BuiltIn, BuiltIn),
    SubgroupScope,
}

const GROUP_OPERATIONS: Need = Ops(Op::GroupNonUniformBroadcast, Op::GroupNonUniformLogicalXor);
const OLDER_GROUP_OPERATIONS: [Need; 2] = [
    Ops(Op::GroupIAdd, Op::GroupSMax),
    Ops(Op::GroupIAddNonUniformAMD, Op::GroupSMaxNonUniformAMD),
];
const MASKS: Need = BuiltIns(BuiltIn::SubgroupEqMask, BuiltIn::SubgroupLtMask);
const ROTATE: Need = Ops(Op::GroupNonUniformRotateKHR, Op::GroupNonUniformRotateKHR);
const STORAGE_16: &[Capability] = &[
    StorageBuffer16BitAccess,
    UniformAndStorageBuffer16BitAccess,
    StoragePushConstant16,
    StorageInputOutput16,
];
const STORAGE_8: &[Capability] = &[
    StorageBuffer8BitAccess,
    UniformAndStorageBuffer8BitAccess,
    StoragePushConstant8,
];
const DOT_PRODUCTS: &[Capability] = &[
    DotProduct,
    DotProductInputAll,
    DotProductInput4x8Bit,
    DotProductInput4x8BitPacked,
];

/// Capabilities, and what keeps them.
#[rustfmt::skip]
const CAPABILITIES: &[(&[Capability], &[Need])] = &[
    (&[Int64Atomics], &[Effects(Effect::Atomic)]),
    (DOT_PRODUCTS, &[Ops(Op::SDot, Op::SUDotAccSat)]),
    (&[Int8], &[Ints(8)]),
    (&[Int16], &[Ints(16)]),
    (&[Int64], &[Ints(64)]),
    (&[Float16], &[Floats(16)]),
    (&[Float64], &[Floats(64)]),
    (STORAGE_8, &[Ints(8), Floats(8)]),
    (STORAGE_16, &[Ints(16), Floats(16)]),
    (&[ImageQuery], &[Ops(Op::ImageQueryFormat, Op::ImageQuerySamples)]),
    (&[DerivativeControl], &[Ops(Op::DPdxFine, Op::FwidthCoarse)]),
    (&[InterpolationFunction], &[Ops(Op::InterpolateAtCentroid, Op::InterpolateAtOffset), Ops(Op::ExtInst, Op::ExtInst)]),
    (&[SparseResidency], &[Ops(Op::ImageSparseSampleImplicitLod, Op::ImageSparseRead)]),
    (&[Sampled1D, Image1D], &[Images(Dim::Dim1D)]),
    (&[SampledBuffer, ImageBuffer], &[Images(Dim::DimBuffer)]),
    (&[SampledCubeArray, ImageCubeArray], &[Images(Dim::DimCube)]),
    (&[InputAttachment], &[Images(Dim::DimSubpassData)]),
    (&[StorageImageExtendedFormats], &[Ops(Op::TypeImage, Op::TypeImage)]),
    (&[StorageImageReadWithoutFormat], &[Ops(Op::ImageRead, Op::ImageRead), Ops(Op::ImageSparseRead, Op::ImageSparseRead)]),
    (&[StorageImageWriteWithoutFormat], &[Effects(Effect::ImageWrite)]),
    (&[ShaderClockKHR], &[Ops(Op::ReadClockKHR, Op::ReadClockKHR)]),
    (&[GroupNonUniformVote], &[Ops(Op::GroupNonUniformAll, Op::GroupNonUniformAllEqual)]),
    (&[GroupNonUniformShuffle], &[Ops(Op::GroupNonUniformShuffle, Op::GroupNonUniformShuffleXor)]),
    (&[GroupNonUniformShuffleRelative], &[Ops(Op::GroupNonUniformShuffleUp, Op::GroupNonUniformShuffleDown)]),
    (&[GroupNonUniformQuad], &[Ops(Op::GroupNonUniformQuadBroadcast, Op::GroupNonUniformQuadSwap)]),
    // Each of these three also enables operands of the others' instructions.
    (&[GroupNonUniformBallot, GroupNonUniformArithmetic, GroupNonUniformClustered], &[GROUP_OPERATIONS, OLDER_GROUP_OPERATIONS[0], OLDER_GROUP_OPERATIONS[1], MASKS, ROTATE]),
    (&[GroupNonUniform], &[Effects(Effect::Subgroup), GROUP_OPERATIONS, ROTATE, MASKS, SubgroupScope, BuiltIns(BuiltIn::SubgroupSize, BuiltIn::SubgroupLocalInvocationId)]),
];

/// The capability that this one declares implicitly. It comes later in the table, so it may be
/// removed in its turn.
fn implied_by(capability: Capability) -> Option<Capability> {
    let is_subgroup =
        (GroupNonUniformVote as u32..=GroupNonUniformQuad as u32).contains(&(capability as u32));
    match capability {
        Int64Atomics => Some(Int64),
        DotProductInput4x8Bit => Some(Int8),
        _ => is_subgroup.then_some(GroupNonUniform),
    }
}

/// Extensions that only add these capabilities.
const EXTENSIONS: &[(&str, &[Capability])] = &[
    ("SPV_KHR_16bit_storage", STORAGE_16),
    ("SPV_KHR_8bit_storage", STORAGE_8),
    ("SPV_KHR_integer_dot_product", DOT_PRODUCTS),
    ("SPV_KHR_shader_clock", &[ShaderClockKHR]),
];

/// Extensions that are part of SPIR-V 1.3.
const INCORPORATED: &[&str] = &[
    "SPV_KHR_storage_buffer_storage_class",
    "SPV_KHR_16bit_storage",
];

pub fn run(module: &mut Module, _: &Options) -> bool {
    // Otherwise another capability stands in for `Shader`, or another module may need more.
    if !module.globals.target.has(Shader) || module.globals.target.has(Linkage) {
        return false;
    }
    let contents = OnceCell::new();
    let old_capabilities = module.globals.target.capabilities.clone();
    let old_preamble_len = module.preamble.len();
    for (capabilities, needs) in CAPABILITIES {
        for &capability in *capabilities {
            let is_met = |&need: &Need| {
                let contents = contents.get_or_init(|| Contents::of(module));
                contents.has(&module.globals, need)
            };
            if module.globals.target.has(capability) && !needs.iter().any(is_met) {
                let target = &mut module.globals.target;
                target.capabilities.retain(|&own| own != capability as u32);
                if let Some(implied) = implied_by(capability) {
                    target.require(implied);
                }
            }
        }
    }
    let (globals, target) = (&module.globals, &module.globals.target);
    let is_unneeded = |name: &str| {
        let mut tabled = EXTENSIONS.iter().filter(|(own, _)| *own == name);
        tabled.any(|(_, added)| !added.iter().any(|&capability| target.has(capability)))
            || target.version >= Version::V1_3 && INCORPORATED.contains(&name)
    };
    module
        .preamble
        .retain(|inst| inst.op != Op::Extension || !is_unneeded(&globals.text(inst.args[0])));
    old_capabilities != target.capabilities || old_preamble_len != module.preamble.len()
}

fn may_have_subgroup_scope(globals: &Globals, op: Op, args: &[Value]) -> bool {
    let scopes = match op.effect() {
        Effect::Barrier => args,
        Effect::Atomic => &args[1..2],
        // Memory operands and image operands follow their mask.
        Effect::Load | Effect::Store | Effect::Query | Effect::ImageWrite | Effect::Unknown => {
            let mask = args.iter().position(|arg| arg.as_literal().is_some());
            &args[mask.unwrap_or(args.len())..]
        }
        _ => &[],
    };
    scopes.iter().any(|&scope| match globals[scope].op {
        Op::SpecConstant | Op::SpecConstantOp => true,
        _ => globals.index(scope) == Some(Scope::Subgroup as u32),
    })
}

/// All that lowering will write.
#[derive(Default)]
struct Contents {
    /// Without the commonest, which no capability of the table is for.
    ops: FxHashSet<Op>,

    globals: Vec<Value>,
    is_listed: GlobalMap<bool>,
    has_subgroup_scope: bool,
}

impl Contents {
    fn of(module: &Module) -> Self {
        let globals = &module.globals;
        let mut contents = Self {
            is_listed: GlobalMap::with_len(globals.len()),
            ..Self::default()
        };
        let interfaces = module.entry_points.iter().flat_map(|own| &own.interface);
        for &global in module.kept.iter().chain(&module.epilogue).chain(interfaces) {
            contents.list(global);
        }
        for inst in &module.preamble {
            contents.add(globals.code(), inst);
        }
        for func in &module.functions {
            let code = Code { globals, func };
            contents.list(func.handle);
            for &variable in &func.variables {
                contents.add(code, &func[variable]);
            }
            func.walk_with_phis(Label::BODY, &mut |_, inst| {
                contents.add(code, inst);
                contents.has_subgroup_scope |=
                    may_have_subgroup_scope(globals, inst.op, func.args_of(inst));
            });
        }
        let mut next = 0;
        while let Some(&global) = contents.globals.get(next) {
            contents.add(globals.code(), &globals[global]);
            next += 1;
        }
        contents
    }

    fn list(&mut self, value: Value) {
        if let Some(is_listed) = self.is_listed.get_mut(value)
            && !std::mem::replace(is_listed, true)
        {
            self.globals.push(value);
        }
    }

    fn add(&mut self, code: Code, inst: &Inst) {
        let globals = code.globals;
        if !inst.op.is_numeric()
            && ![Op::Load, Op::Store, Op::AccessChain, Op::Jump].contains(&inst.op)
        {
            self.ops.insert(inst.op);
        }
        self.list(inst.ty.into());
        // Debug information keeps no variable, and so none of its type.
        let is_weak = inst.op.is_debug() || globals.debug_number(inst).is_some();
        for &operand in code.args_of(inst) {
            if !is_weak || globals[operand].op != Op::Variable {
                self.list(operand);
            }
        }
        for annotation in globals.annotations(inst.decorations) {
            annotation.args.iter().for_each(|&arg| self.list(arg));
        }
    }

    fn has(&self, globals: &Globals, need: Need) -> bool {
        let any_global =
            |holds: &dyn Fn(Value) -> bool| self.globals.iter().any(|&global| holds(global));
        let is_number = |ty: Value, op, width| {
            globals[ty].op == op && globals.info(ty.as_type()).width == width
        };
        match need {
            Ops(first, last) => self.ops.iter().any(|op| (first.0..=last.0).contains(&op.0)),
            SubgroupScope => self.has_subgroup_scope,
            Effects(effect) => self.ops.iter().any(|op| op.effect() == effect),
            Ints(width) => any_global(&|ty| is_number(ty, Op::TypeInt, width)),
            Floats(width) => any_global(&|ty| is_number(ty, Op::TypeFloat, width)),
            Images(dim) => any_global(&|ty| {
                globals[ty].op == Op::TypeImage && globals[ty].args[1].number() == dim as u32
            }),
            BuiltIns(first, last) => any_global(&|variable| {
                let range = first as u32..=last as u32;
                let built_in = globals.built_in(variable);
                built_in.is_some_and(|own| range.contains(&(own as u32)))
            }),
        }
    }
}
