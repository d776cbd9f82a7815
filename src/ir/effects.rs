//! The one table of what instructions do besides computing their result.

use super::{Code, Inst, Kind, Op, Value};
use crate::spv::ExtSet;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// Depends on its operands alone, and may run where it did not.
    Pure,
    /// Depends on its operands alone, but is costly, or undefined for some of them.
    Guarded,
    /// Reads neighbouring invocations, so it never moves under a branch or past an exit.
    Derivative,
    /// Depends on which invocations are active, so it neither moves nor has twins.
    Subgroup,
    /// Reads through its first operand.
    Load,
    /// Reads other state, through any pointer operand or none, and changes nothing.
    Query,
    /// Writes through its first operand.
    Store,
    /// Reads and writes through its first operand, and may order other accesses.
    Atomic,
    /// Writes texels, which a buffer may share.
    ImageWrite,
    /// Orders accesses to memory that other invocations see.
    Barrier,
    /// Is observable, but touches no variable.
    Signal,
    /// A debug record.
    Debug,
    /// Has the effects of its arms.
    Construct,
    /// Ends an arm.
    Terminator,
    /// May do anything. Calls do, and so does every opcode that the table lacks.
    Unknown,
}

impl Effect {
    /// Whether the instruction can go if nothing uses its result.
    pub fn is_removable(self) -> bool {
        use Effect::*;
        matches!(self, Pure | Guarded | Derivative | Subgroup | Load | Query)
    }

    /// Whether a second instruction with the same operands has the same result.
    pub fn is_repeatable(self) -> bool {
        matches!(self, Effect::Pure | Effect::Guarded | Effect::Derivative)
    }
}

macro_rules! effects {
    ($($effect:ident: $($first:ident $(..= $last:ident)?),*;)*) => {
        static EFFECTS: [Effect; Op::COUNT] = {
            let mut table = [Effect::Unknown; Op::COUNT];
            $($(
                let range = [Op::$first $(, Op::$last)?];
                let mut number = range[0].0;
                while number <= range[range.len() - 1].0 {
                    table[number as usize] = Effect::$effect;
                    number += 1;
                }
            )*)*
            table
        };
    };
}

// A range runs in the order of the opcodes' numbers. Later rows override earlier ones.
effects! {
    Pure: Undef, Phi, AccessChain, VectorShuffle..=Transpose, SampledImage, Image,
        ConvertFToU..=Bitcast, SNegate..=SMulExtended, Any..=FUnordGreaterThanEqual,
        ShiftRightLogical..=BitCount, CopyLogical, FmaKHR, SDot..=SUDotAccSat,
        FDot2MixAcc32VALVE..=FDot4MixAcc32VALVE, CompositeConstructReplicateEXT,
        CooperativeMatrixLengthKHR, CooperativeMatrixLengthNV, ImageSparseTexelsResident,
        Round..=NClamp;
    Guarded: UDiv, SDiv, UMod, SRem, SMod, VectorExtractDynamic, VectorInsertDynamic,
        BitFieldInsert..=BitFieldUExtract, PtrAccessChain, InBoundsPtrAccessChain, ArrayLength,
        PtrEqual..=PtrDiff, ImageTexelPointer, UntypedAccessChainKHR, UntypedInBoundsAccessChainKHR,
        UntypedPtrAccessChainKHR..=UntypedArrayLengthKHR, ImageSampleImplicitLod..=ImageDrefGather,
        ImageQueryFormat..=ImageQuerySamples, ImageSparseSampleImplicitLod..=ImageSparseDrefGather,
        ConvertUToAccelerationStructureKHR, GroupNonUniformBallotBitExtract,
        CreateTensorLayoutNV..=TensorViewSetStrideNV, TensorViewSetClipNV, TensorLayoutSetBlockSizeNV;
    Derivative: PureCall, DPdx..=FwidthCoarse, ImageSampleImplicitLod, ImageSampleDrefImplicitLod,
        ImageSampleProjImplicitLod, ImageSampleProjDrefImplicitLod, ImageQueryLod,
        ImageSparseSampleImplicitLod, ImageSparseSampleDrefImplicitLod,
        ImageSparseSampleProjImplicitLod, ImageSparseSampleProjDrefImplicitLod,
        InterpolateAtCentroid..=InterpolateAtOffset;
    Subgroup: GroupNonUniformElect..=GroupNonUniformInverseBallot,
        GroupNonUniformBallotBitCount..=GroupNonUniformQuadSwap, SubgroupBallotKHR,
        SubgroupFirstInvocationKHR, SubgroupAllKHR..=SubgroupReadInvocationKHR,
        GroupNonUniformQuadAllKHR, GroupNonUniformQuadAnyKHR, GroupNonUniformPartitionEXT,
        GroupIAddNonUniformAMD..=GroupSMaxNonUniformAMD, CooperativeMatrixMulAddKHR,
        CooperativeMatrixMulAddNV, CooperativeMatrixConvertNV, CooperativeMatrixTransposeNV;
    Load: Load;
    Query: ImageRead, ImageSparseRead, IsHelperInvocationEXT, RayQueryGetIntersectionTypeKHR,
        RayQueryGetRayTMinKHR..=RayQueryGetIntersectionWorldToObjectKHR;
    Store: Store;
    Atomic: AtomicLoad..=AtomicXor, AtomicFlagTestAndSet, AtomicFlagClear, AtomicFMinEXT,
        AtomicFMaxEXT, AtomicFAddEXT;
    ImageWrite: ImageWrite;
    Barrier: ControlBarrier, MemoryBarrier, BeginInvocationInterlockEXT, EndInvocationInterlockEXT;
    Signal: EndPrimitive, EndStreamPrimitive, AssumeTrueKHR;
    Debug: DebugDeclare, DebugValue;
    Construct: If, Loop, Scope, Switch;
    Terminator: Jump, Return, ReturnValue, Kill, Unreachable, TerminateInvocation,
        IgnoreIntersectionKHR, TerminateRayKHR, EmitMeshTasksEXT, AbortKHR;
    Unknown: Modf, Frexp;
}

impl Op {
    #[inline]
    pub fn effect(self) -> Effect {
        EFFECTS[usize::from(self.0)]
    }

    /// Whether it works on each lane by itself, given operands with as many lanes as the result.
    #[inline]
    pub fn is_lanewise(self) -> bool {
        const RANGES: [(Op, Op); 11] = [
            (Op::CopyObject, Op::CopyObject),
            (Op::ConvertFToU, Op::QuantizeToF16),
            (Op::Bitcast, Op::VectorTimesScalar),
            (Op::IsNan, Op::BitCount),
            (Op::DPdx, Op::FwidthCoarse),
            (Op::Round, Op::InverseSqrt),
            (Op::FMin, Op::Fma),
            (Op::Ldexp, Op::Ldexp),
            (Op::FindILsb, Op::FindUMsb),
            (Op::NMin, Op::NClamp),
            (Op::FmaKHR, Op::FmaKHR),
        ];
        RANGES
            .iter()
            .any(|(first, last)| (first.0..=last.0).contains(&self.0))
    }

    /// Whether the order of the first two operands makes no difference.
    pub fn is_commutative(self) -> bool {
        matches!(
            self,
            Op::IAdd
                | Op::IMul
                | Op::FAdd
                | Op::FMul
                | Op::Dot
                | Op::BitwiseOr
                | Op::BitwiseXor
                | Op::BitwiseAnd
                | Op::LogicalEqual
                | Op::LogicalNotEqual
                | Op::LogicalOr
                | Op::LogicalAnd
                | Op::IEqual
                | Op::INotEqual
                | Op::FOrdEqual
                | Op::FUnordEqual
                | Op::FOrdNotEqual
                | Op::FUnordNotEqual
                | Op::UMin
                | Op::SMin
                | Op::UMax
                | Op::SMax
        )
    }
}

impl Code<'_> {
    /// Whether an instruction gives a vector in which each lane depends on the same lane of the
    /// operands, and on nothing else.
    #[inline]
    pub fn is_lanewise(self, inst: &Inst) -> bool {
        let result = self.globals.info(inst.ty);
        let has_same_lanes = |&arg: &Value| {
            let info = self.info(arg);
            info.has_lanes() && (info.len == result.len || info.len == 1 && inst.op != Op::Bitcast)
        };
        result.kind == Kind::Vector && inst.op.is_lanewise() && inst.args.iter().all(has_same_lanes)
    }

    /// The opcode's effect, refined by the operands.
    #[inline]
    pub fn effect(self, inst: &Inst) -> Effect {
        match inst.op {
            Op::ExtInst if self.globals.ext_set(inst.args[0]) == Some(ExtSet::NonSemantic) => {
                let is_pointer = |&arg| self.info(arg).kind == Kind::Pointer;
                if inst.args.iter().any(is_pointer) {
                    Effect::Unknown
                } else {
                    Effect::Signal
                }
            }
            op => op.effect(),
        }
    }
}
