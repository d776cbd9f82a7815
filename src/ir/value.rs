//! Handles to instructions, types and labels.

use std::fmt;

/// An operand: an instruction of the current function, a global, or a small literal.
///
/// Holding literals too lets every instruction keep its operands in SPIR-V's order, in one list.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Value(u32);

const GLOBAL: u32 = 1 << 30;
const LITERAL: u32 = 1 << 31;

impl Value {
    /// The first global, which has no opcode, type or operands.
    pub const NONE: Value = Value(GLOBAL);

    pub fn local(index: usize) -> Self {
        Self(index as u32)
    }

    pub fn global(index: usize) -> Self {
        Self(index as u32 | GLOBAL)
    }

    /// A literal known to fit 31 signed bits. `Globals::word` takes any.
    pub const fn literal(word: u32) -> Self {
        Self(word | LITERAL)
    }

    pub fn as_literal(self) -> Option<u32> {
        (self.0 >= LITERAL).then(|| self.number())
    }

    /// The word of a value that is known to be a literal.
    pub fn number(self) -> u32 {
        ((self.0 << 1) as i32 >> 1) as u32
    }

    /// For hashing.
    pub fn bits(self) -> u32 {
        self.0
    }

    pub fn is_local(self) -> bool {
        self.0 < GLOBAL
    }

    /// Whether it is local, and was among the first `count` values of its function.
    pub fn is_older_than(self, count: usize) -> bool {
        self.local_index() < count
    }

    pub fn is_global(self) -> bool {
        self.0 >> 30 == 1
    }

    pub fn is_some(self) -> bool {
        self != Self::NONE
    }

    pub fn is_none(self) -> bool {
        self == Self::NONE
    }

    pub fn some(self) -> Option<Self> {
        self.is_some().then_some(self)
    }

    /// The position among a function's instructions. For any other value it is past every end.
    pub(super) fn local_index(self) -> usize {
        self.0 as usize
    }

    /// Likewise among the globals.
    pub(super) fn global_index(self) -> usize {
        (self.0 ^ GLOBAL) as usize
    }

    /// The type that an operand names. For any other operand it is one without a kind.
    pub fn as_type(self) -> Type {
        Type(self.0 ^ GLOBAL)
    }

    /// The position in the function's or the globals' arena.
    pub fn index(self) -> usize {
        (self.0 & (GLOBAL - 1)) as usize
    }
}

impl Default for Value {
    fn default() -> Self {
        Self::NONE
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.as_literal() {
            Some(word) => write!(f, "{}", word as i32),
            None if self.is_local() => write!(f, "%{}", self.index()),
            None => write!(f, "@{}", self.index()),
        }
    }
}

/// A type. It is a global, and can be made an operand.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Type(u32);

impl Type {
    /// That of an instruction without a result.
    pub const NONE: Type = Type(0);

    pub fn is_some(self) -> bool {
        self != Self::NONE
    }

    pub fn is_none(self) -> bool {
        self == Self::NONE
    }

    pub fn some(self) -> Option<Self> {
        self.is_some().then_some(self)
    }

    pub fn as_value(self) -> Value {
        Value(self.0 ^ GLOBAL)
    }
}

impl From<Type> for Value {
    fn from(ty: Type) -> Self {
        ty.as_value()
    }
}

impl fmt::Debug for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.as_value().fmt(f)
    }
}

/// A place that a jump can go to: the end of a construct, or the start of one of its arms.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Label(pub(super) u32);

impl Label {
    /// The arm that is a function's body. No jump goes there.
    pub const BODY: Label = Label(0);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}
