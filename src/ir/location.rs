//! Source locations: the line and the debug scope that an instruction belongs to.

use super::{Globals, Inst, Op, Type, Value};
use crate::spv::{ExtSet, debug};

/// Each part is an interned copy of the instruction that sets it, or `Value::NONE`.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Location {
    /// An `OpLine`.
    pub line: Value,
    /// A `DebugLine`.
    pub debug_line: Value,
    /// A `DebugScope`, with its chain of `DebugInlinedAt`.
    pub scope: Value,
}

/// Where `DebugScope` and `DebugInlinedAt` have their optional link to the next call site.
const SCOPE_LINK: usize = 3;
const INLINED_AT_LINK: usize = 4;

impl Globals {
    pub fn intern_location(&mut self, location: Location) -> Value {
        if location == Location::default() {
            return Value::NONE;
        }
        let parts = [location.line, location.debug_line, location.scope];
        self.intern_undeclared(Inst::new(Op::Location, Type::NONE, &parts))
    }

    pub fn location(&self, loc: Value) -> Location {
        match self[loc].args[..] {
            [line, debug_line, scope] => Location {
                line,
                debug_line,
                scope,
            },
            _ => Location::default(),
        }
    }

    /// The location that code at `loc` has once it is inlined into a call at `call`.
    pub fn inlined_location(&mut self, loc: Value, call: Value) -> Value {
        let mut location = self.location(loc);
        if location.scope.is_none() {
            return loc;
        }
        let Some(mut site) = self.call_site(call) else {
            return loc;
        };
        let mut scope = self[location.scope].clone();
        let link = |inst: &Inst, at: usize| inst.args.get(at).copied();
        let is_site = |&site: &Value| self.debug_number(&self[site]) == Some(debug::INLINED_AT);
        // Links point backwards, which bounds the chain even in a damaged module.
        let chain: Vec<Value> =
            std::iter::successors(link(&scope, SCOPE_LINK).filter(is_site), |&site| {
                link(&self[site], INLINED_AT_LINK).filter(|next| *next < site && is_site(next))
            })
            .collect();
        for &inner in chain.iter().rev() {
            let mut inst = self[inner].clone();
            inst.args.truncate(INLINED_AT_LINK);
            inst.args.push(site);
            site = self.intern(inst);
        }
        scope.args.truncate(SCOPE_LINK);
        scope.args.push(site);
        location.scope = self.intern_undeclared(scope);
        self.intern_location(location)
    }

    /// The `DebugInlinedAt` for a call at `call`, if that has a scope.
    fn call_site(&mut self, call: Value) -> Option<Value> {
        let location = self.location(call);
        let mut inst = self[location.scope.some()?].clone();
        let line = self[location.line]
            .args
            .get(1)
            .copied()
            .unwrap_or(Value::literal(0));
        let line = match self[location.debug_line].args.get(3) {
            _ if self.ext_set(inst.args[0]) == Some(ExtSet::OpenClDebugInfo) => line,
            Some(&constant) => constant,
            None => self.uint(self.as_word(line)?),
        };
        inst.args[1] = Value::literal(debug::INLINED_AT);
        inst.args.insert(2, line);
        Some(self.intern(inst))
    }
}
