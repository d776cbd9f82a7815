//! Writes instructions as words.

use super::grammar::Op;

/// A run of instructions under construction.
#[derive(Default)]
pub struct Section {
    pub words: Vec<u32>,
    /// Whether an instruction was too long for its 16-bit word count.
    pub overflowed: bool,
}

impl Section {
    /// Appends an instruction. `operands` starts with the result type and id, if there are any.
    #[inline]
    pub fn push(&mut self, op: Op, operands: &[u32]) {
        let count = operands.len() + 1;
        self.overflowed |= count > u16::MAX.into();
        self.words.push((count as u32) << 16 | u32::from(op.0));
        self.words.extend_from_slice(operands);
    }
}
