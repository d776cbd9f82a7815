//! A short way for the loads, stores and arithmetic that make up most of a function. It only ever
//! accepts: for all else, and to name any fault, there is `BodyLifter::instruction`.

use super::body::BodyLifter;
use crate::error::Result;
use crate::ir::{Inst, Op, Operands, Type, Value, typecheck};
use crate::spv::Instruction;
use std::ops::Range;

impl BodyLifter<'_, '_> {
    /// Lifts a run of instructions that has no phi and no branch.
    pub fn instructions(&mut self, range: Range<usize>) -> Result {
        self.b.loc = self.lines.loc(self.b.globals);
        for index in range {
            if self
                .common(self.symbols.binary.instruction(index))
                .is_none()
            {
                self.each(index..index + 1, Self::instruction)?;
                self.b.loc = self.lines.loc(self.b.globals);
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn common(&mut self, source: Instruction) -> Option<()> {
        let op = source.op;
        let mut value = |id| self.value_if_in_scope(id).ok()?.some();
        let args = match (op, source.operands) {
            (Op::Store, &[pointer, data]) => {
                Operands::new([value(pointer)?, value(data)?, Inst::WHOLE])
            }
            (Op::Load, &[pointer]) => Operands::new([value(pointer)?]),
            (Op::CompositeExtract, &[composite, index @ ..0x100]) => {
                Operands::new([value(composite)?, Value::literal(index)])
            }
            (_, &[a, b]) if op.is_numeric() && op.plain_operands(2) == Some(0b11) => {
                Operands::new([value(a)?, value(b)?])
            }
            _ => return None,
        };
        let ty = if op == Op::Store {
            Type::NONE
        } else {
            value(source.ty)?.as_type()
        };
        let inst = Inst {
            args,
            ..Inst::new(op, ty, [])
        };
        typecheck(self.b.code(), &inst).ok()?;
        let has_result = op != Op::Store;
        if has_result && self.symbols.get(source.id).ok()?.notes != 0 {
            return None;
        }
        let value = self.b.insert(inst);
        if has_result {
            self.bind(source.id, value).ok()?;
        }
        Some(())
    }
}
