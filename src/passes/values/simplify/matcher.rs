//! The language of the algebraic rules, and the engine that applies them.

use super::Simplifier;
use super::outline::{Needs, Outline};
use super::rules::rules_for;
use crate::analysis::{float_to_bits, sign_extend};
use crate::ir::{Args, Builder, Code, Flags, Op, Scalar, Type, TypeInfo, Value};

pub struct Rule {
    pub pattern: Term,
    pub needs: Needs,
    pub replacement: Term,
    /// Whether the rule may change a floating-point result.
    pub is_inexact: bool,
    pub condition: Option<fn(&Match) -> bool>,
}

#[derive(Clone, Copy, Debug)]
pub enum Term {
    /// Any value, but the same one wherever the slot recurs.
    Any(usize),
    /// Likewise, any constant.
    Constant(usize),
    /// This number in every lane, as an integer, a float or a boolean.
    Number(f64),
    Apply(Op, &'static [Term]),
}

pub const SLOTS: usize = 6;

/// What a pattern has matched.
#[derive(Clone, Copy)]
pub struct Match<'a> {
    pub code: Code<'a>,
    /// The type of the result.
    pub ty: Type,
    slots: [Value; SLOTS],
    /// Whether all the matched instructions have relaxed precision, and whether any is exact.
    is_relaxed: bool,
    is_exact: bool,
}

/// The bits of a number in one lane of a type.
pub fn number_bits(number: f64, info: &TypeInfo) -> Option<u64> {
    match info.scalar {
        Scalar::Float => float_to_bits(number, info.width),
        Scalar::Other => None,
        _ => Some(number as i64 as u64 & u64::MAX >> (64 - info.width)),
    }
}

impl Match<'_> {
    pub fn value(&self, term: Term) -> Value {
        match term {
            Term::Any(slot) | Term::Constant(slot) => self.slots[slot],
            _ => Value::NONE,
        }
    }

    pub fn info(&self, term: Term) -> &TypeInfo {
        self.code.info(self.value(term))
    }

    /// Whether `holds` for the bits in every lane of a constant.
    pub fn lanes(&self, term: Term, holds: impl Fn(u64) -> bool) -> bool {
        let lane = |lane| self.code.globals.lane_bits(self.value(term), lane as usize);
        (0..self.info(term).len).all(|index| lane(index).is_some_and(&holds))
    }

    /// The signed integer in all lanes of a constant.
    pub fn integer(&self, term: Term) -> Option<i64> {
        Some(sign_extend(
            self.code.globals.splat_bits(self.value(term))?,
            self.info(term).width,
        ))
    }

    fn term(&mut self, term: &Term, value: Value) -> bool {
        match *term {
            Term::Constant(_) if !self.code.globals.is_constant(value) => false,
            Term::Any(slot) | Term::Constant(slot) => {
                self.slots[slot] = self.slots[slot].some().unwrap_or(value);
                self.slots[slot] == value
            }
            Term::Number(number) => {
                let bits = value
                    .is_global()
                    .then(|| self.code.globals.splat_bits(value))
                    .flatten();
                bits.is_some() && bits == number_bits(number, self.code.info(value))
            }
            Term::Apply(op, terms) => {
                value.is_local() && self.code.func[value].op == op && self.operands(terms, value)
            }
        }
    }

    fn operands(&mut self, terms: &[Term], value: Value) -> bool {
        let inst = &self.code.func[value];
        let before = *self;
        let matches = terms
            .iter()
            .zip(self.code.func.args_of(inst))
            .all(|(term, &arg)| self.term(term, arg))
            || inst.op.is_commutative() && {
                *self = before;
                terms
                    .iter()
                    .zip(self.code.args_of(inst).iter().rev())
                    .all(|(term, &arg)| self.term(term, arg))
            };
        if !matches {
            return false;
        }
        let (result, source) = (self.code.info(value), self.code.info(inst.args[0]));
        let float_width = |info: &TypeInfo| {
            if info.scalar == Scalar::Float {
                info.width
            } else {
                0
            }
        };
        let widths = float_width(result) | float_width(source);
        let keeps_bits = matches!(inst.op, Op::Select | Op::Bitcast);
        if !keeps_bits && self.code.globals.target.flushing_widths & widths != 0 {
            return false;
        }
        self.is_exact |= self.code.is_exact(inst, widths);
        self.is_relaxed &= inst.flags.contains(Flags::RELAXED);
        let is_computable = |info: &TypeInfo| info.scalar != Scalar::Other && info.is_plain_data();
        inst.decorations.is_empty()
            && (inst.op == Op::Select && result.is_plain_data()
                || is_computable(result) && is_computable(source))
    }
}

impl Rule {
    fn fit<'a>(&self, code: Code<'a>, value: Value) -> Option<Match<'a>> {
        let mut found = Match {
            code,
            ty: code.ty(value),
            slots: [Value::NONE; SLOTS],
            is_relaxed: true,
            is_exact: false,
        };
        let fits = found.term(&self.pattern, value)
            && !(self.is_inexact && found.is_exact)
            && self.condition.is_none_or(|condition| condition(&found));
        fits.then_some(found)
    }
}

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
        let (
            rule,
            Match {
                ty,
                slots,
                is_relaxed,
                ..
            },
        ) = rules.find_map(|rule| Some((rule, rule.fit(b.code(), value)?)))?;
        self.flags.set(Flags::RELAXED, is_relaxed);
        let result = self.instantiate(b, &rule.replacement, ty, &slots);
        // Integer operations may change the signedness of their operands in passing.
        Some(if b.ty(result) == ty {
            result
        } else {
            self.emit(b, Op::Bitcast, ty, &[result])
        })
    }

    /// Builds a term. `ty` is its type, unless it is a slot.
    fn instantiate(
        &mut self,
        b: &mut Builder,
        term: &Term,
        ty: Type,
        slots: &[Value; SLOTS],
    ) -> Value {
        match *term {
            Term::Any(slot) | Term::Constant(slot) => slots[slot],
            Term::Number(number) => {
                let bits = number_bits(number, b.globals.info(ty))
                    .expect("every type has the rules' numbers");
                b.globals.splat(ty, bits)
            }
            Term::Apply(op, terms) => {
                let args: Args = (terms.iter().enumerate())
                    .map(|(index, term)| {
                        let ty = operand_type(b, op, terms, index, ty, slots);
                        self.instantiate(b, term, ty, slots)
                    })
                    .collect();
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
    slots: &[Value; SLOTS],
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
