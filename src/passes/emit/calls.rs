//! Emits a call, or the body of its callee in its place.

use super::frame::{Copied, Frame, HOT};
use super::{Emitter, Reducers};
use crate::analysis::{may_replace_parameter, qualifiers};
use crate::ir::{Code, Function, Inst, Kind, Label, Value};
use crate::passes::MAX_NESTING;
use crate::passes::variables::to_ssa::{Local, Survey};

/// The size past which a caller takes no more copies. It is absolute, so that a second run finds
/// nothing to grow.
const MAX_CALLER: usize = 100_000;

/// What the inliner has found out about a function.
#[derive(Default)]
pub struct Callee {
    pub is_chosen: bool,
    /// Whether it has one call, so that it only moves there.
    pub moves: bool,
    /// Whether it has to go, even at the cost of its parameters' qualifiers.
    pub is_forced: bool,
    pub size: usize,
    pub depth: usize,
    pub survey: Survey,
}

/// Both by the index of the function. A walk that does not inline has none.
#[derive(Clone, Copy, Default)]
pub struct Callees<'a> {
    pub functions: &'a [Function],
    pub facts: &'a [Callee],
}

impl<'a> Callees<'a> {
    /// How a function uses a parameter, if it is chosen.
    pub fn parameter(self, callee: usize, position: usize) -> Option<&'a Local> {
        let facts = self.facts.get(callee).filter(|facts| facts.is_chosen)?;
        facts.survey.parameter(position)
    }
}

impl<'a> Emitter<'a, '_> {
    /// Returns whether control can come back from the call.
    #[inline(never)]
    pub(super) fn call(&mut self, frame: &mut Frame<'a>, call: Value) -> bool {
        let (inst, arguments) = (&frame.func[call], &frame.func.args(call)[1..]);
        let index = self.b.globals.function_index(inst.args[0]);
        let index = index.expect("a callee is in the module");
        let Callees { functions, facts } = self.plan.callees;
        let Some(facts) = facts.get(index) else {
            self.instruction(frame, call);
            return true;
        };
        let callee = &functions[index];
        let keeps_qualifiers = |(&param, &argument): (&Value, &Value)| {
            let known = qualifiers(self.b.code(), frame.operand(argument).value);
            let (globals, func) = (&*self.b.globals, callee);
            may_replace_parameter(Code { globals, func }, param, known)
        };
        let fits = (facts.moves || self.visited + facts.size <= MAX_CALLER)
            && self.depth + facts.depth < MAX_NESTING;
        let is_legal = || callee.params.iter().zip(arguments).all(keeps_qualifiers);
        if !facts.is_chosen || !fits || !(facts.is_forced || is_legal()) {
            self.declined.extend(facts.is_chosen.then_some(index));
            self.keep_call(frame, call, &facts.survey);
            return true;
        }

        self.note(Reducers::INLINE);
        let inner = self.idle_frames.remove(&index);
        let mut inner = inner.unwrap_or_else(|| Frame::new(callee, &facts.survey));
        let (loc, has_result) = (self.b.loc, self.b.globals.info(inst.ty).kind != Kind::Void);
        inner.enter(Inst { loc, ..*inst }, has_result);
        for (&param, &argument) in callee.params.iter().zip(arguments) {
            self.replace(&mut inner, param, frame.operand(argument).value);
        }
        let slots = self.promoter.slot_count();
        self.declare_variables(&mut inner);
        self.depth += 1;
        let returns = self.scope(&mut inner, Label::BODY, |this, inner| {
            this.arm(inner, Label::BODY)
        });
        self.depth -= 1;
        self.promoter.truncate(slots);
        if let &[result] = inner.phis(Label::BODY) {
            frame.copies[call] = Copied::new(inner.copies[result].value, HOT);
        }
        if !facts.moves {
            self.idle_frames.insert(index, inner);
        }
        returns
    }

    /// A variable that was promoted in the hope of inlining is put into memory for the call.
    fn keep_call(&mut self, frame: &mut Frame, call: Value, callee: &Survey) {
        let arguments = frame.func.args(call)[1..].iter().enumerate();
        let slots = arguments
            .filter_map(|(position, &argument)| Some((position, argument, frame.slot(argument)?)));
        let slots = Vec::from_iter(slots);
        for &(_, argument, slot) in &slots {
            frame.copies[argument].value = self.promoter.spill(&mut self.b, slot);
        }
        self.instruction(frame, call);
        for (position, argument, slot) in slots {
            frame.copies[argument].value = slot;
            let parameter = callee.parameter(position);
            if parameter.is_some_and(|parameter| parameter.is_written) {
                self.promoter.reload(&mut self.b, slot);
            }
        }
    }
}
