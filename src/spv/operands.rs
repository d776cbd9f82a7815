//! Tells an instruction's ids from its literals and strings.

use super::grammar::{Kind, Op, parameters};
use super::{ExtSet, Instruction};
use crate::error::{Result, bail, ensure};

#[derive(Clone, Copy)]
pub enum Operand<'a> {
    Id(u32),
    Literal(u32),
    /// With its terminator and padding.
    String(&'a [u32]),
}

/// Hands each operand to `visit`, and checks that `words` holds exactly what `op` takes.
#[inline(always)]
pub fn decode<'a>(
    op: Op,
    words: &'a [u32],
    mut visit: impl FnMut(Operand<'a>) -> Result,
) -> Result {
    let Some(mut ids) = op.plain_operands(words.len()) else {
        return decode_by_signature(op, words, &mut visit);
    };
    for &word in words {
        match ids & 1 {
            0 => visit(Operand::Literal(word))?,
            _ => visit(Operand::Id(word))?,
        }
        ids >>= 1;
    }
    Ok(())
}

#[inline(never)]
fn decode_by_signature<'a>(
    op: Op,
    words: &'a [u32],
    visit: impl FnMut(Operand<'a>) -> Result,
) -> Result {
    let mut decoder = Decoder { words, visit };
    decoder.operands_of(op)?;
    ensure!(decoder.words.is_empty(), "there are too many operands");
    Ok(())
}

/// Like `decode`, but knows which operands of an extended instruction are literals.
#[inline(always)]
pub fn decode_inst<'a>(
    source: Instruction<'a>,
    set: Option<ExtSet>,
    mut visit: impl FnMut(Operand<'a>) -> Result,
) -> Result {
    let Some(set) = set else {
        return decode(source.op, source.operands, visit);
    };
    for (index, &word) in source.operands.iter().enumerate() {
        let is_id = index == 0 || index > 1 && set.operand_is_id(source.operands[1], index - 2);
        visit(match is_id {
            true => Operand::Id(word),
            false => Operand::Literal(word),
        })?;
    }
    Ok(())
}

/// The words up to the first with a zero byte.
#[inline]
pub fn leading_string(words: &[u32]) -> Option<&[u32]> {
    let has_zero_byte = |&word: &u32| word.wrapping_sub(0x0101_0101) & !word & 0x8080_8080 != 0;
    Some(&words[..=words.iter().position(has_zero_byte)?])
}

pub fn words_from_string(string: &str) -> Vec<u32> {
    let mut bytes = string.as_bytes().to_vec();
    bytes.resize(bytes.len() / 4 * 4 + 4, 0);
    let (words, _) = bytes.as_chunks();
    words.iter().map(|&word| u32::from_le_bytes(word)).collect()
}

pub fn string_from_words(words: &[u32]) -> String {
    let bytes = words.iter().flat_map(|word| word.to_le_bytes());
    let bytes: Vec<u8> = bytes.take_while(|&byte| byte != 0).collect();
    String::from_utf8_lossy(&bytes).into_owned()
}

struct Decoder<'a, F> {
    words: &'a [u32],
    visit: F,
}

impl<'a, F: FnMut(Operand<'a>) -> Result> Decoder<'a, F> {
    fn operands_of(&mut self, op: Op) -> Result {
        let Some(signature) = op.signature() else {
            bail!(Unsupported, "{op:?} is unknown");
        };
        self.all(signature.required)?;
        for &kind in signature.optional {
            if !self.words.is_empty() {
                self.operand(kind)?;
            }
        }
        while !self.words.is_empty() && !signature.repeated.is_empty() {
            self.all(signature.repeated)?;
        }
        Ok(())
    }

    #[inline(always)]
    fn all(&mut self, kinds: &[Kind]) -> Result {
        kinds.iter().try_for_each(|&kind| match kind {
            Kind::Id => {
                let id = self.word()?;
                (self.visit)(Operand::Id(id))
            }
            _ => self.operand(kind),
        })
    }

    fn operand(&mut self, kind: Kind) -> Result {
        if kind == Kind::String {
            return self.string();
        }
        let word = self.word()?;
        if kind == Kind::Id {
            return (self.visit)(Operand::Id(word));
        }
        (self.visit)(Operand::Literal(word))?;
        match kind {
            Kind::Id | Kind::String | Kind::Literal => Ok(()),
            Kind::Number => (0..self.words.len()).try_for_each(|_| self.operand(Kind::Literal)),
            Kind::Opcode => match Op::core(word) {
                Some(Op::SpecConstantOp) => bail!(Invalid, "{word} is no operation"),
                None => bail!(Unsupported, "operation {word} is unknown"),
                Some(op) => self.operands_of(op),
            },
            Kind::Decoration | Kind::ExecutionMode => self.parameters(kind, word),
            Kind::ImageOperands
            | Kind::LoopControl
            | Kind::MemoryAccess
            | Kind::TensorAddressingOperands
            | Kind::TensorOperands => (0..u32::BITS - word.leading_zeros())
                .map(|bit| 1 << bit)
                .filter(|bit| word & bit != 0)
                .try_for_each(|bit| self.parameters(kind, bit)),
        }
    }

    fn parameters(&mut self, kind: Kind, value: u32) -> Result {
        match parameters(kind, value) {
            Some(kinds) => self.all(kinds),
            None => bail!(Unsupported, "{kind:?} {value} is unknown"),
        }
    }

    #[inline(always)]
    fn word(&mut self) -> Result<u32> {
        match self.words.split_off_first() {
            Some(&word) => Ok(word),
            None => bail!(Invalid, "an operand is missing"),
        }
    }

    fn string(&mut self) -> Result {
        let Some(string) = leading_string(self.words) else {
            bail!(Invalid, "a string has no end");
        };
        self.words = &self.words[string.len()..];
        (self.visit)(Operand::String(string))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_of_plain_operands_agrees_with_the_signatures() {
        let mut compared = 0;
        for op in (0..Op::COUNT as u16).map(Op) {
            for count in 0..10 {
                let Some(expected) = op.plain_operands(count) else {
                    continue;
                };
                let mut is_id = Vec::new();
                let decoded = decode_by_signature(op, &[1; 10][..count], |operand| {
                    is_id.push(matches!(operand, Operand::Id(_)));
                    Ok(())
                });
                assert_eq!(decoded, Ok(()), "{op:?} with {count} operands");
                let expected = Vec::from_iter((0..count).map(|index| expected >> index & 1 != 0));
                assert_eq!(is_id, expected, "{op:?}");
                compared += 1;
            }
        }
        assert!(compared > 500);
    }
}
