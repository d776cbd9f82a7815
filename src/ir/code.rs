//! A read-only view of a function together with the globals that it refers to.

use super::{Flags, Function, Globals, Inst, Kind, Type, TypeInfo, Value};
use std::sync::LazyLock;

#[derive(Clone, Copy)]
pub struct Code<'a> {
    pub globals: &'a Globals,
    pub func: &'a Function,
}

impl<'a> Code<'a> {
    /// The instruction behind any operand. A literal has the empty one.
    #[inline]
    pub fn inst(self, value: Value) -> &'a Inst {
        self.func.get(value).unwrap_or_else(|| &self.globals[value])
    }

    /// All the operands of an instruction, local or global.
    #[inline]
    pub fn args_of(self, inst: &'a Inst) -> &'a [Value] {
        match inst.args.is_global() {
            true => self.globals.args_of(inst),
            false => self.func.args_of(inst),
        }
    }

    #[inline]
    pub fn args(self, value: Value) -> &'a [Value] {
        self.args_of(self.inst(value))
    }

    #[inline]
    pub fn ty(self, value: Value) -> Type {
        self.inst(value).ty
    }

    /// The facts about a value's type.
    #[inline]
    pub fn info(self, value: Value) -> &'a TypeInfo {
        self.globals.info(self.ty(value))
    }

    /// Whether an instruction that works on floats of this width must keep its result to the bit.
    pub fn is_exact(self, inst: &Inst, width: u8) -> bool {
        let target = &self.globals.target;
        inst.flags.intersects(Flags::EXACT | Flags::NO_CONTRACTION)
            || target.exact_widths & width != 0
            || target.awaits_exact_marks
    }

    /// Whether an operand has lanes that cannot be counted.
    pub fn has_exotic_operand(self, inst: &Inst) -> bool {
        self.globals.target.has_exotic_types
            && (self.args_of(inst).iter()).any(|&arg| self.info(arg).kind == Kind::Exotic)
    }

    pub fn pointee(self, pointer: Value) -> Type {
        self.info(pointer).element
    }
}

impl Globals {
    /// A view for questions about globals alone.
    pub fn code(&self) -> Code<'_> {
        static NO_FUNCTION: LazyLock<Function> = LazyLock::new(|| Function::new(Value::NONE, 0));
        Code {
            globals: self,
            func: &NO_FUNCTION,
        }
    }
}
