//! Carries a function without structured control flow as the list of instructions that it is.

use super::body::BodyLifter;
use super::cfg::switch_targets;
use super::placement::belongs_in_block;
use super::symbols::literals;
use crate::error::{Result, ensure};
use crate::ir::{Effect, Inst, Label, Op, Type, Value};
use crate::spv::Instruction;
use std::ops::Range;

impl BodyLifter<'_, '_> {
    pub fn unstructured(&mut self, range: Range<usize>) -> Result {
        self.b.func.unstructured = true;
        // Phis and branches refer ahead, so every result gets its value first.
        let mut insts = Vec::with_capacity(range.len());
        self.each(range.clone(), |this, source| {
            let ty = this.symbols.result_type(this.b.globals, source)?;
            let value = this.b.create(Inst::new(source.op, ty, []));
            insts.push(value);
            match source.id {
                0 => Ok(()),
                id => this.bind(id, value),
            }
        })?;
        let mut values = insts.iter();
        self.each(range, |this, source| {
            let is_structure = matches!(source.op, Op::Phi | Op::LoopMerge | Op::SelectionMerge);
            let belongs = is_structure || belongs_in_block(source.op);
            ensure!(belongs, "the instruction does not belong here");
            let mut inst = match source.op {
                Op::Switch => this.unstructured_switch(source)?,
                _ => this.translate_possible_call(source, Self::unordered_value)?,
            };
            if inst.op == Op::Store {
                inst = this.with_write_mask(inst);
            }
            if inst.op != Op::AccessChain {
                this.check(&inst)?;
            }
            let next = values.next();
            let value = *next.expect("both sweeps see the same instructions");
            // Chains of operands are followed, so only phis and labels may be ahead.
            let is_ahead =
                |&arg: &Value| arg >= value && !matches!(this.b.func.op(arg), Op::Nop | Op::Label);
            let is_modelled = inst.op != Op::Phi && inst.op.effect() != Effect::Unknown;
            let refers_ahead = is_modelled && this.b.func.args_of(&inst).iter().any(is_ahead);
            ensure!(!refers_ahead, "an operand is used before it is defined");
            let loc = this.b.func[value].loc;
            this.b.func[value] = Inst { loc, ..inst };
            Ok(())
        })?;
        self.b.func[Label::BODY].insts = insts.into();
        Ok(())
    }

    fn unordered_value(&mut self, id: u32) -> Result<Value> {
        let value = self.value_if_in_scope(id)?;
        let is_visible = value.is_some();
        ensure!(is_visible, "id %{id} is not a value that is available here");
        Ok(value)
    }

    fn unstructured_switch(&mut self, source: Instruction) -> Result<Inst> {
        let (default, cases) = switch_targets(self.symbols, self.b.globals, source)?;
        let selector = self.unordered_value(source.operands[0])?;
        let mut args = vec![selector, self.unordered_value(default)?];
        for (literal, label) in cases {
            args.extend(literals(self.b.globals, literal));
            args.push(self.unordered_value(label)?);
        }
        Ok(self.b.func.make(Op::Switch, Type::NONE, &args))
    }
}
