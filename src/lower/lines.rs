//! Writes the instructions that set a source location, wherever it changes.

use super::function::FunctionWriter;
use crate::ir::{Inst, Loc, Location, Op, Value};
use crate::spv::debug;

impl FunctionWriter<'_> {
    #[inline]
    pub fn set_location(&mut self, loc: Loc) {
        if loc != self.loc {
            self.change_location(loc);
        }
    }

    fn change_location(&mut self, loc: Loc) {
        let [old, new]: [Location; 2] = [self.loc, loc].map(|loc| self.globals.location(loc));
        self.loc = loc;
        self.change_debug_part(old.scope, new.scope, debug::NO_SCOPE);
        self.change_debug_part(old.debug_line, new.debug_line, debug::NO_LINE);
        let (globals, writer) = (&*self.globals, &mut *self.writer);
        match new.line.some() {
            _ if new.line == old.line => {}
            Some(line) => writer.write(globals, &globals[line], 0, self.out),
            None => self.out.push(Op::NoLine, &[]),
        }
    }

    fn change_debug_part(&mut self, old: Value, new: Value, unset: u32) {
        if old == new {
            return;
        }
        let (id, old) = (self.writer.fresh_id(), &self.globals[old]);
        let inst = match new.some() {
            Some(new) => &self.globals[new],
            None => &Inst::new(old.op, old.ty, [old.args[0], Value::literal(unset)]),
        };
        self.writer.write(self.globals, inst, id, self.out);
    }

    /// Sets the `OpLine` alone, where no extended instruction may stand.
    pub fn set_line(&mut self, loc: Loc) {
        let mut location = self.globals.location(loc);
        (location.scope, location.debug_line) = (Value::NONE, Value::NONE);
        let loc = self.globals.intern_location(location);
        self.set_location(loc);
    }
}
