//! Replaces values. There are no use lists: the old value becomes a forwarding mark, which is
//! followed when a walk reaches each user.

use super::{Function, Label, Op, Operands, Value};

impl Function {
    /// Makes all uses of `old` use `new`, at the latest when the pass ends.
    pub fn replace(&mut self, old: Value, new: Value) {
        debug_assert_ne!(old, self.resolve(new));
        let inst = &mut self[old];
        (inst.op, inst.args) = (Op::Replaced, Operands::new([new]));
        self.has_replacements = true;
    }

    #[inline]
    pub fn resolve(&self, mut value: Value) -> Value {
        while let Some(inst) = self.get(value)
            && inst.op == Op::Replaced
        {
            value = inst.args[0];
        }
        value
    }

    /// Brings one instruction's operands up to date with all replacements.
    #[inline(always)]
    pub fn resolve_args(&mut self, value: Value) {
        if self.has_replacements {
            let mut is_stale = false;
            self.each_arg(&self[value], |arg| {
                is_stale |= self.get(arg).is_some_and(|inst| inst.op == Op::Replaced)
            });
            if is_stale {
                self.update_args(value);
            }
        }
    }

    #[inline(never)]
    fn update_args(&mut self, value: Value) {
        let mut args = self.copy_args(value);
        args.iter_mut().for_each(|arg| *arg = self.resolve(*arg));
        self.edit_args(value, |old| old.copy_from_slice(&args));
    }

    /// Changes operands in one arm only, and in all that it contains.
    pub fn substitute(&mut self, arm: Label, new: impl Fn(Value) -> Option<Value>) {
        let mut users = Vec::new();
        self.walk_with_phis(arm, &mut |value, _| users.push(value));
        for user in users {
            self.resolve_args(user);
            self.edit_args(user, |args| {
                args.iter_mut()
                    .for_each(|arg| *arg = new(*arg).unwrap_or(*arg))
            });
        }
    }

    /// Spares the final sweep, for a pass that has visited every use after replacing its operand.
    pub fn declare_resolved(&mut self) {
        self.has_replacements = false;
    }

    /// Brings all operands up to date.
    pub fn apply_replacements(&mut self) {
        if self.has_replacements {
            self.resolve_arm(Label::BODY);
            self.has_replacements = false;
        }
    }

    #[inline(always)]
    pub fn resolve_phis(&mut self, arm: Label) {
        if self.has_replacements {
            for index in 0..self[arm].phis.len() {
                self.resolve_args(self[arm].phis[index]);
            }
        }
    }

    fn resolve_arm(&mut self, arm: Label) {
        self.resolve_phis(arm);
        let insts = std::mem::take(&mut self[arm].insts);
        for &value in &insts {
            self.resolve_args(value);
            for index in 0..self.arms(value).len() {
                self.resolve_arm(self.arms(value)[index]);
            }
        }
        self[arm].insts = insts;
    }
}
