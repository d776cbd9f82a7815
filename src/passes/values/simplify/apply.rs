//! Finds the first algebraic rule that fits an instruction, and builds its replacement.

use super::Simplifier;
use super::matcher::Rule;
use super::outline::Outline;
use super::pattern::{Slots, Term, number_bits};
use super::rules::rules_for;
use crate::ir::{Args, Builder, Flags, Op, Type, Value};

impl Simplifier {
    pub(super) fn apply_rules(&mut self, b: &mut Builder, value: Value) -> Option<Value> {
        let inst = &b.func[value];
        let rules = rules_for(inst.op);
        if rules.is_empty() {
            return None;
        }
        let outline = Outline::of(b.code(), inst);
        let may_fit = |rule: &&Rule| outline.may_match(rule.needs);
        let first = rules.iter().position(|rule| may_fit(&rule))?;
        self.apply_first(b, value, rules[first..].iter().filter(may_fit))
    }

    #[inline(never)]
    pub(super) fn apply_first(
        &mut self,
        b: &mut Builder,
        value: Value,
        mut rules: impl Iterator<Item = &'static Rule>,
    ) -> Option<Value> {
        let (rule, found) = rules.find_map(|rule| Some((rule, rule.fit(b.code(), value)?)))?;
        let (ty, slots) = (found.ty, found.slots);
        self.flags.set(Flags::RELAXED, found.is_relaxed);
        let result = self.instantiate(b, &rule.replacement, ty, &slots);
        // Integer operations may change the signedness of their operands in passing.
        match b.ty(result) == ty {
            true => Some(result),
            false => Some(self.emit(b, Op::Bitcast, ty, &[result])),
        }
    }

    /// Builds a term. `ty` is its type, unless it is a slot.
    fn instantiate(&mut self, b: &mut Builder, term: &Term, ty: Type, slots: &Slots) -> Value {
        match *term {
            Term::Any(slot) | Term::Constant(slot) => slots[slot],
            Term::Number(number) => {
                let bits = number_bits(number, b.globals.info(ty))
                    .expect("every type has the rules' numbers");
                b.globals.splat(ty, bits)
            }
            Term::Apply(op, terms) => {
                let mut args = Args::new();
                for (index, term) in terms.iter().enumerate() {
                    let ty = operand_type(b, op, terms, index, ty, slots);
                    args.push(self.instantiate(b, term, ty, slots));
                }
                self.emit(b, op, ty, &args)
            }
        }
    }
}

/// An operand has the type of the result, unless the operation compares, chooses or scales. Then
/// it has that of the first slot in it or, for a number, beside it.
fn operand_type(
    b: &Builder,
    op: Op,
    terms: &[Term],
    index: usize,
    result: Type,
    slots: &Slots,
) -> Type {
    fn first_slot(term: &Term) -> Option<usize> {
        match *term {
            Term::Any(slot) | Term::Constant(slot) => Some(slot),
            Term::Number(_) => None,
            Term::Apply(_, terms) => terms.iter().find_map(first_slot),
        }
    }
    let compares = (Op::IEqual.0..=Op::FUnordGreaterThanEqual.0).contains(&op.0);
    let differs = compares || matches!((op, index), (Op::Select, 0) | (Op::VectorTimesScalar, 1));
    let slot = first_slot(&terms[index]).or_else(|| terms.iter().find_map(first_slot));
    slot.filter(|_| differs)
        .map_or(result, |slot| b.ty(slots[slot]))
}
