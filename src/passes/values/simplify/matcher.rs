//! Matches an algebraic rule against an instruction.

use super::outline::Needs;
use super::pattern::{SLOTS, Slots, Term, number_bits};
use crate::analysis::sign_extend;
use crate::ir::{Code, Flags, Op, Scalar, Type, TypeInfo, Value};

pub struct Rule {
    pub pattern: Term,
    pub needs: Needs,
    pub replacement: Term,
    /// Whether the rule may change a floating-point result.
    pub is_inexact: bool,
    pub condition: Option<fn(&Match) -> bool>,
}

/// What a pattern has matched.
#[derive(Clone, Copy)]
pub struct Match<'a> {
    pub code: Code<'a>,
    /// The type of the result.
    pub ty: Type,
    pub slots: Slots,
    /// Whether all the matched instructions have relaxed precision, and whether any is exact.
    pub is_relaxed: bool,
    is_exact: bool,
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
        let bits = self.code.globals.splat_bits(self.value(term))?;
        Some(sign_extend(bits, self.info(term).width))
    }

    fn term(&mut self, term: &Term, value: Value) -> bool {
        match *term {
            Term::Constant(_) if !self.code.globals.is_constant(value) => false,
            Term::Any(slot) | Term::Constant(slot) => {
                self.slots[slot] = self.slots[slot].some().unwrap_or(value);
                self.slots[slot] == value
            }
            Term::Number(_) if !value.is_global() => false,
            Term::Number(number) => {
                let bits = self.code.globals.splat_bits(value);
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
        let args = self.code.func.args_of(inst).iter();
        let mut in_order = terms.iter().zip(args.clone());
        let matches = in_order.all(|(term, &arg)| self.term(term, arg))
            || inst.op.is_commutative() && {
                *self = before;
                let mut swapped = terms.iter().zip(args.rev());
                swapped.all(|(term, &arg)| self.term(term, arg))
            };
        if !matches {
            return false;
        }
        let (result, source) = (self.code.info(value), self.code.info(inst.args[0]));
        let float_width = |info: &TypeInfo| match info.scalar {
            Scalar::Float => info.width,
            _ => 0,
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
    pub fn fit<'a>(&self, code: Code<'a>, value: Value) -> Option<Match<'a>> {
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
