//! Brings a value out of the construct that defines it.
//!
//! SPIR-V lets a value be used wherever its definition dominates. In the IR it is only visible in
//! its own arm, so it leaves through a phi at each construct's end. That also checks dominance: it
//! works exactly when every jump to that end sees the value.

use super::body::BodyLifter;
use super::symbols::Symbol;
use crate::analysis::{is_repeatable, may_pass_phi};
use crate::error::{Result, bail, ensure};
use crate::ir::{Class, Flags, Inst, Kind, Op, Traits, Value};

/// How many instructions may be repeated to rebuild one pointer or image.
const MAX_REBUILT: u32 = 256;

impl BodyLifter<'_, '_> {
    /// The value that stands for `id` at the current position.
    #[inline(always)]
    pub fn value(&mut self, id: u32) -> Result<Value> {
        match self.value_if_in_scope(id)?.some() {
            Some(value) => Ok(value),
            None => self.escaped_value(id, &mut { MAX_REBUILT }),
        }
    }

    /// Like `value`, but gives `Value::NONE` rather than add code.
    #[inline(always)]
    pub fn value_if_in_scope(&mut self, id: u32) -> Result<Value> {
        let symbol = self.symbols.get(id)?;
        let in_scope = symbol.value.is_global() && !symbol.is_function
            || symbol.value.is_local()
                && self.range.contains(&(symbol.definition as usize))
                && self.nesting.nodes[symbol.arm].closed_at.is_none();
        Ok(if in_scope { symbol.value } else { Value::NONE })
    }

    #[cold]
    fn escaped_value(&mut self, id: u32, budget: &mut u32) -> Result<Value> {
        let symbol = *self.symbols.get(id)?;
        // It has the type of its result, so the type rules would let it pass.
        ensure!(!symbol.is_function, "a function is used as a value");
        let is_ours = symbol.value.is_local() && self.range.contains(&(symbol.definition as usize));
        ensure!(is_ours, "id %{id} is not a value that is available here");
        if *budget > 0 && self.is_rebuildable(symbol.value) {
            *budget -= 1;
            return self.rebuild(id, budget);
        }
        match self.seen_at(symbol, self.b.func.value_count() as u32) {
            Some(value) => Ok(value),
            None => bail!(
                Invalid,
                "the definition of %{id} does not dominate this use"
            ),
        }
    }

    /// What may not pass through a phi is computed again, if that gives the same value.
    fn is_rebuildable(&self, value: Value) -> bool {
        let inst = &self.b.func[value];
        let is_handle = self.b.info(value).traits.contains(Traits::HANDLE);
        match inst.op {
            Op::Load => is_handle && self.b.info(inst.args[0]).class == Class::UNIFORM_CONSTANT,
            Op::Phi | Op::Select => false,
            _ => !may_pass_phi(self.b.code(), value) && is_repeatable(self.b.code(), inst),
        }
    }

    /// Whether a phi of the value could not be written.
    fn is_pinned(&self, value: Value) -> bool {
        let (target, info) = (&self.b.globals.target, self.b.info(value));
        let is_variable_pointer = info.kind == Kind::Pointer
            && target.has_variable_pointers()
            && matches!(info.class, Class::STORAGE_BUFFER | Class::WORKGROUP);
        !may_pass_phi(self.b.code(), value) && !is_variable_pointer && target.is_shader()
    }

    /// Lifts the definition of `id` once more, here.
    fn rebuild(&mut self, id: u32, budget: &mut u32) -> Result<Value> {
        let source = self.symbols.definition(id)?;
        if source.op == Op::Phi {
            *budget = 0;
            return self.escaped_value(id, budget);
        }
        let inst = self.translate(source, |this, id| {
            match this.value_if_in_scope(id)?.some() {
                Some(value) => Ok(value),
                None => this.escaped_value(id, budget),
            }
        })?;
        self.place(inst)
    }

    /// The value that stands for a symbol at a point in time. It adds the phis that this takes.
    fn seen_at(&mut self, symbol: Symbol, time: u32) -> Option<Value> {
        let nesting = &self.nesting;
        if time < symbol.time {
            return None;
        }
        if nesting.is_open(symbol.arm, time) {
            return Some(symbol.value);
        }
        let mut construct = nesting.nodes[symbol.arm].parent;
        while !nesting.is_open(nesting.nodes[construct].parent, time) {
            construct = nesting.nodes[nesting.nodes[construct].parent].parent;
        }
        if nesting.is_open(construct, time) {
            return None;
        }
        if let Some(&phi) = nesting.phis.get(&(symbol.value, construct)) {
            return Some(phi);
        }
        for jump in nesting.nodes[construct].jumps.clone() {
            let arg = self.seen_at(symbol, jump.index() as u32)?;
            self.b.func.push_arg(jump, arg);
        }
        let Inst { ty, flags, .. } = self.b.func[symbol.value];
        let phi = self.b.phi(construct, ty);
        self.b.func[phi].flags = flags & (Flags::RELAXED | Flags::NON_UNIFORM);
        if self.is_pinned(symbol.value) {
            self.b.func[phi].flags |= Flags::PINNED;
            self.b.globals.target.has_pinned_phis = true;
        }
        self.nesting.phis.insert((symbol.value, construct), phi);
        Some(phi)
    }
}
