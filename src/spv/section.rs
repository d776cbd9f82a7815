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
        let start = self.open(op);
        self.words.extend_from_slice(operands);
        self.close(start);
    }

    /// Starts an instruction, whose operands the caller adds to `words`. Returns where it is.
    #[inline]
    pub fn open(&mut self, op: Op) -> usize {
        self.words.push(op.0.into());
        self.words.len() - 1
    }

    #[inline]
    pub fn close(&mut self, start: usize) {
        let count = self.words.len() - start;
        self.overflowed |= count > u16::MAX.into();
        self.words[start] |= (count as u32) << 16;
    }

    pub fn with_capacity(words: usize) -> Self {
        Self {
            words: Vec::with_capacity(words),
            overflowed: false,
        }
    }
}
