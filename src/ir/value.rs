//! Handles to instructions, and tables indexed by them.

use std::fmt;
use std::ops::{Index, IndexMut};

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

    pub fn is_local(self) -> bool {
        self.0 < GLOBAL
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

/// A side table over one arena, locals or globals. It grows on writing; the rest reads as default.
#[derive(Clone, Default)]
pub struct ValueMap<T> {
    entries: Vec<T>,
    default: T,
}

impl<T: Clone + Default> ValueMap<T> {
    pub fn with_len(len: usize) -> Self {
        vec![T::default(); len].into()
    }

    #[cold]
    fn grow(&mut self, index: usize) -> &mut T {
        self.entries.resize(index + index / 2 + 16, T::default());
        &mut self.entries[index]
    }
}

impl<T> ValueMap<T> {
    /// For a table over locals: the entry of any operand. It takes no branch, which matters since
    /// locals and constants come in no pattern.
    #[inline]
    pub fn local(&self, operand: Value) -> &T {
        self.entries
            .get(operand.local_index())
            .unwrap_or(&self.default)
    }
}

impl<T: Default> From<Vec<T>> for ValueMap<T> {
    fn from(entries: Vec<T>) -> Self {
        Self {
            entries,
            default: T::default(),
        }
    }
}

impl<T> Index<Value> for ValueMap<T> {
    type Output = T;

    #[inline]
    fn index(&self, value: Value) -> &T {
        self.entries.get(value.index()).unwrap_or(&self.default)
    }
}

impl<T: Clone + Default> IndexMut<Value> for ValueMap<T> {
    #[inline]
    fn index_mut(&mut self, value: Value) -> &mut T {
        if value.index() >= self.entries.len() {
            return self.grow(value.index());
        }
        &mut self.entries[value.index()]
    }
}

/// Some of a function's values. Emptying it takes no time.
#[derive(Default)]
pub struct ValueSet {
    /// One more than `era` for the members.
    marks: ValueMap<u32>,
    era: u32,
}

impl ValueSet {
    #[inline]
    pub fn contains(&self, value: Value) -> bool {
        *self.marks.local(value) > self.era
    }

    pub fn insert(&mut self, value: Value) {
        self.marks[value] = self.era + 1;
    }

    pub fn clear(&mut self) {
        self.era += 1;
    }
}
