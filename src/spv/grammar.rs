//! Opcodes and the operands that each takes. The data is in `tables.rs`.

use std::fmt;

/// An opcode: SPIR-V's own, a GLSL.std.450 instruction, or one that only the IR has.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Op(pub u16);

/// Where the GLSL.std.450 instructions start, above all of SPIR-V's opcodes.
const GLSL: u16 = 0x2000;
const FIRST_EXTENSION: u16 = 4096;

/// The ids that an instruction has before its operands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Defines {
    Nothing,
    /// A result id that is no type and has none, such as a label.
    Id,
    Type,
    /// A result type and a result id.
    Value,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Id,
    Literal,
    String,
    /// A literal that takes all remaining words.
    Number,
    /// An opcode, followed by its operands.
    Opcode,
    // An enumerant, followed by its parameters.
    Decoration,
    ExecutionMode,
    // A mask, followed by the parameters of each bit.
    ImageOperands,
    LoopControl,
    MemoryAccess,
    TensorAddressingOperands,
    TensorOperands,
}

pub struct Signature {
    pub required: &'static [Kind],
    pub optional: &'static [Kind],
    pub repeated: &'static [Kind],
}

/// What decoding asks of every instruction.
#[derive(Clone, Copy)]
struct Layout {
    defines: Option<Defines>,
    leading_ids: u8,
    is_ordinary: bool,
    /// A bit for each length that a list of ids and one-word literals may have.
    counts: u8,
    /// A bit for each position that holds an id.
    ids: u8,
}

impl Layout {
    const UNKNOWN: Self = Self {
        defines: None,
        leading_ids: 0,
        is_ordinary: false,
        counts: 0,
        ids: 0,
    };

    const fn of(op: Op) -> Self {
        let Some(signature) = op.signature() else {
            return Self::UNKNOWN;
        };
        let defines = op.defines_by_search();
        let leading_ids = match defines {
            Some(Defines::Value) => 2,
            Some(Defines::Type | Defines::Id) => 1,
            _ => 0,
        };
        let (mut plain, mut count) = (Self::UNKNOWN, 0);
        (plain.defines, plain.leading_ids) = (defines, leading_ids);
        let is_special = matches!(op, Op::Function | Op::FunctionEnd | Op::Line | Op::NoLine)
            || matches!(op, Op::ExtInst | Op::ExtInstImport);
        plain.is_ordinary = op.0 < FIRST_EXTENSION && !is_special;
        let (mut required, mut optional) = (signature.required, signature.optional);
        while count < u8::BITS {
            plain.counts |= (required.is_empty() as u8) << count;
            let kind;
            (kind, required, optional) = match (required, optional, signature.repeated) {
                ([kind, rest @ ..], ..) => (*kind, rest, optional),
                ([], [kind, rest @ ..], _) => (*kind, required, rest),
                ([], [], [kind]) => (*kind, required, optional),
                _ => break,
            };
            match kind {
                Kind::Id => plain.ids |= 1 << count,
                Kind::Literal | Kind::Number => {}
                _ => break,
            }
            count += 1;
        }
        plain
    }
}

macro_rules! opcodes {
    ($($name:ident = $number:expr, $defines:ident
        [$($required:ident)*] [$($optional:ident)*] [$($repeated:ident)*];)*) => {
        #[allow(non_upper_case_globals, reason = "the specification's spelling")]
        impl Op {
            $(pub const $name: Op = Op($number);)*

            pub fn name(self) -> Option<&'static str> {
                match self {
                    $(Op::$name => Some(stringify!($name)),)*
                    _ => None,
                }
            }

            const fn defines_by_search(self) -> Option<Defines> {
                match self {
                    $(Op::$name => Some(Defines::$defines),)*
                    _ => None,
                }
            }

            pub(super) const fn signature(self) -> Option<&'static Signature> {
                match self {
                    $(Op::$name => Some(&Signature {
                        required: &[$(Kind::$required),*],
                        optional: &[$(Kind::$optional),*],
                        repeated: &[$(Kind::$repeated),*],
                    }),)*
                    _ => None,
                }
            }
        }
    };
}

macro_rules! enumerants {
    ($($kind:ident $value:literal [$($parameter:ident)*];)*) => {
        /// The operands that follow an enumerant, or one bit of a mask.
        pub fn parameters(kind: Kind, value: u32) -> Option<&'static [Kind]> {
            match (kind, value) {
                $((Kind::$kind, $value) => Some(&[$(Kind::$parameter),*]),)*
                _ => None,
            }
        }
    };
}

include!("tables.rs");

impl Op {
    /// The first number that is free for the IR's own opcodes.
    pub const FIRST_FREE: u16 = GLSL + 0x60;
    /// Every opcode, the IR's included, is below this.
    pub const COUNT: usize = GLSL as usize + 0x80;

    /// The opcode with this number in a binary, if the grammar has it.
    pub fn core(number: u32) -> Option<Op> {
        let op = Op(number as u16);
        (number < GLSL.into() && op.defines().is_some()).then_some(op)
    }

    pub fn from_glsl(number: u32) -> Option<Op> {
        let op = Op(GLSL + u16::from(u8::try_from(number).ok()?));
        op.defines().map(|_| op)
    }

    pub fn glsl_number(self) -> Option<u32> {
        let is_glsl = (GLSL..Self::FIRST_FREE).contains(&self.0);
        is_glsl.then(|| (self.0 - GLSL).into())
    }

    /// Whether it stands for an instruction of an extended set.
    #[inline]
    pub fn is_extended(self) -> bool {
        matches!(self, Op::ExtInst | Op::ExtInstWithForwardRefsKHR)
    }

    #[inline]
    fn layout(self) -> &'static Layout {
        static TABLE: [Layout; Op::COUNT] = {
            let mut table = [Layout::UNKNOWN; Op::COUNT];
            let mut number = 0;
            while number < Op::COUNT {
                table[number] = Layout::of(Op(number as u16));
                number += 1;
            }
            table
        };
        TABLE.get(usize::from(self.0)).unwrap_or(&Layout::UNKNOWN)
    }

    #[inline]
    pub fn defines(self) -> Option<Defines> {
        self.layout().defines
    }

    /// How many of a result type and a result id it has.
    #[inline]
    pub(super) fn leading_ids(self) -> usize {
        self.layout().leading_ids.into()
    }

    /// Whether it is of the core specification, has room for its result in this many words, and
    /// neither bounds a function nor may be debug information.
    #[inline]
    pub(super) fn is_ordinary(self, words: usize) -> bool {
        self.layout().is_ordinary && words > self.leading_ids()
    }

    /// If the grammar allows this many operands of one word each, a bit for each that is an id.
    #[inline]
    pub fn plain_operands(self, count: usize) -> Option<u8> {
        let Layout { counts, ids, .. } = *self.layout();
        (counts.unbounded_shr(count as u32) & 1 != 0).then_some(ids)
    }
}

impl fmt::Debug for Op {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.name() {
            Some(name) => write!(f, "Op{name}"),
            None => write!(f, "opcode {}", self.0),
        }
    }
}
