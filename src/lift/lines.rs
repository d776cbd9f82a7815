//! Follows the instructions that set the source location of those after them.

use super::symbols::Symbols;
use crate::error::{Result, ensure};
use crate::ir::{Globals, Loc, Location, Op, Value};
use crate::spv::{Instruction, debug};

#[derive(Clone, Copy, Default)]
pub struct Lines {
    location: Location,
    /// The handle of `location`, once something has needed it.
    interned: Loc,
}

impl Lines {
    /// Takes in `source` if it sets a location, and says whether it did.
    #[inline]
    pub fn track(
        &mut self,
        symbols: &mut Symbols,
        globals: &mut Globals,
        source: Instruction,
    ) -> Result<bool> {
        let is_line = matches!(source.op, Op::Line | Op::NoLine);
        Ok((is_line || source.op.is_extended()) && self.update(symbols, globals, source)?)
    }

    fn update(
        &mut self,
        symbols: &mut Symbols,
        globals: &mut Globals,
        source: Instruction,
    ) -> Result<bool> {
        let set = symbols.ext_set(globals, source)?;
        let is_debug = set.is_some_and(|set| set.is_debug_info());
        let location = &mut self.location;
        let (part, is_set) = match (source.op, is_debug.then(|| source.operands[1])) {
            (Op::Line | Op::NoLine, _) => (&mut location.line, source.op == Op::Line),
            (_, Some(debug::LINE)) => (&mut location.debug_line, true),
            (_, Some(debug::NO_LINE)) => (&mut location.debug_line, false),
            (_, Some(debug::SCOPE)) => (&mut location.scope, true),
            (_, Some(debug::NO_SCOPE)) => (&mut location.scope, false),
            _ => return Ok(false),
        };
        *part = Value::NONE;
        if is_set {
            let inst = symbols.marker(globals, source)?;
            ensure!(globals.args_of(&inst).len() > 2, "an operand is missing");
            let has_file = inst.op != Op::Line || globals[inst.args[0]].op == Op::String;
            ensure!(has_file, "the file is no string");
            *part = globals.intern_undeclared(inst);
        }
        self.interned = Loc::NONE;
        Ok(true)
    }

    #[inline]
    pub fn loc(&mut self, globals: &mut Globals) -> Loc {
        if !self.interned.is_some() && self.location != Location::default() {
            self.interned = globals.intern_location(self.location);
        }
        self.interned
    }
}
