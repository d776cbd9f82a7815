//! Extended instruction sets.

use rspirv::grammar::{self, OperandKind::IdRef, OperandKind::PairIdRefIdRef};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExtSet {
    Glsl,
    OpenCl,
    /// `NonSemantic.Shader.DebugInfo`, whose operands are all ids.
    ShaderDebugInfo,
    OpenClDebugInfo,
    /// The first debug set. Its records are carried as unknown instructions.
    LegacyDebugInfo,
    NonSemantic,
    /// One of AMD's, whose operands are all ids.
    Amd,
    Unknown,
}

/// Instruction numbers of the shader and OpenCL debug sets.
pub mod debug {
    pub const INFO_NONE: u32 = 0;
    pub const SCOPE: u32 = 23;
    pub const NO_SCOPE: u32 = 24;
    pub const INLINED_AT: u32 = 25;
    pub const DECLARE: u32 = 28;
    pub const VALUE: u32 = 29;
    pub const FUNCTION_DEFINITION: u32 = 101;
    pub const LINE: u32 = 103;
    pub const NO_LINE: u32 = 104;
}

impl ExtSet {
    pub fn from_name(name: &str) -> Self {
        match name {
            "GLSL.std.450" => Self::Glsl,
            "OpenCL.std" => Self::OpenCl,
            "OpenCL.DebugInfo.100" => Self::OpenClDebugInfo,
            "DebugInfo" => Self::LegacyDebugInfo,
            _ if name.starts_with("NonSemantic.Shader.DebugInfo.") => Self::ShaderDebugInfo,
            _ if name.starts_with("NonSemantic.") => Self::NonSemantic,
            _ if name.starts_with("SPV_AMD_") => Self::Amd,
            _ => Self::Unknown,
        }
    }

    pub fn is_debug_info(self) -> bool {
        matches!(self, Self::ShaderDebugInfo | Self::OpenClDebugInfo)
    }

    /// Whether operand `index` of instruction `number` is an id, rather than a literal.
    pub fn operand_is_id(self, number: u32, index: usize) -> bool {
        let operands = match self {
            Self::OpenCl => grammar::OPENCL_STD_100_INSTRUCTION_TABLE
                .lookup_opcode(number)
                .map(|inst| inst.operands),
            Self::OpenClDebugInfo => grammar::OPENCL_DEBUGINFO_100_INSTRUCTION_TABLE
                .lookup_opcode(number)
                .map(|inst| inst.operands),
            Self::LegacyDebugInfo => grammar::DEBUGINFO_INSTRUCTION_TABLE
                .lookup_opcode(number)
                .map(|inst| inst.operands),
            _ => None,
        };
        // Only the last operand repeats.
        let operand = operands.and_then(|operands| operands.get(index).or(operands.last()));
        operand.is_none_or(|operand| matches!(operand.kind, IdRef | PairIdRefIdRef))
    }
}
