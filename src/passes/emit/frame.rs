//! One function that is being copied, and what its values and labels have become.

use crate::ir::{Code, Function, Globals, Inst, Label, LabelMap, Loc, Op, Value, ValueMap};
use crate::passes::variables::to_ssa::Survey;
use rustc_hash::FxHashMap;

/// A bit for each instruction further that a change can make a rule apply.
pub const HOT: u32 = 0b111;

/// What stands for a value of the source. For a pointer into a promoted variable, that is the
/// variable's slot, as a literal.
#[derive(Clone, Copy, Default)]
pub struct Copied {
    pub value: Value,
    /// `HOT` where something has changed, and a bit less with each user from there.
    pub heat: u32,
}

impl Copied {
    pub fn cold(value: Value) -> Self {
        Self::new(value, 0)
    }

    pub fn new(value: Value, heat: u32) -> Self {
        Self { value, heat }
    }
}

pub struct Frame<'a> {
    pub func: &'a Function,
    pub survey: &'a Survey,
    pub copies: ValueMap<Copied>,
    /// The position of each open label's join.
    pub joins: LabelMap<usize>,
    /// The call that is being inlined. Its returns then are jumps to `Label::BODY`.
    call: Option<Inst>,
    /// A value past the function's own, which serves as the phi of those jumps.
    result: Option<Value>,
    /// Those of the callee's locations that have been linked to the call's.
    locations: FxHashMap<Loc, Loc>,
    /// The if that ends the loop being unrolled, and its condition in this trip.
    pub decided: (Value, bool),
}

impl<'a> Frame<'a> {
    pub fn new(func: &'a Function, survey: &'a Survey) -> Self {
        Self {
            func,
            survey,
            copies: ValueMap::with_len(func.value_count() + 1),
            joins: LabelMap::of(func),
            call: None,
            result: None,
            locations: FxHashMap::default(),
            decided: (Value::NONE, false),
        }
    }

    pub fn enter(&mut self, call: Inst, has_result: bool) {
        self.call = Some(call);
        self.result = has_result.then(|| Value::local(self.func.value_count()));
        self.locations.clear();
    }

    pub fn code(&self, globals: &'a Globals) -> Code<'a> {
        let func = self.func;
        Code { globals, func }
    }

    /// The instruction behind a local value. Behind the result, that is the call.
    pub fn inst(&self, value: Value) -> &Inst {
        (self.func.get(value).or(self.call.as_ref())).expect("the value is local")
    }

    #[inline(always)]
    pub fn operand(&self, operand: Value) -> Copied {
        *self.copies.get(operand).unwrap_or(&Copied::cold(operand))
    }

    /// The slot of the promoted variable that a pointer leads into.
    #[inline]
    pub fn slot(&self, pointer: Value) -> Option<Value> {
        Some(self.copies[pointer].value).filter(|slot| slot.as_literal().is_some())
    }

    /// Where an arm's own terminator goes, if it becomes a jump.
    #[inline]
    pub fn target(&self, arm: Label) -> Option<Label> {
        let inst = &self.func[self.func.terminator(arm)];
        match inst.op {
            Op::Jump => Some(inst.label),
            Op::Return | Op::ReturnValue if self.call.is_some() => Some(Label::BODY),
            _ => None,
        }
    }

    pub fn phis(&self, label: Label) -> &[Value] {
        match label {
            Label::BODY => self.result.as_slice(),
            _ => &self.func[label].phis,
        }
    }

    #[inline(always)]
    pub fn locate(&mut self, globals: &mut Globals, loc: Loc) -> Loc {
        if loc.is_some() {
            self.link_to_call(globals, loc)
        } else {
            loc
        }
    }

    #[inline(never)]
    fn link_to_call(&mut self, globals: &mut Globals, loc: Loc) -> Loc {
        let Some(call) = &self.call else {
            return loc;
        };
        let link = || globals.inlined_location(loc, call.loc);
        *self.locations.entry(loc).or_insert_with(link)
    }
}
