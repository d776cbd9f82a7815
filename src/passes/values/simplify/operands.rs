//! Rewrites that apply to many opcodes alike, and so fit no row of the table of rules.

use super::{Simplifier, fold};
use crate::analysis::{Lane, changes_only_the_sign, speculation_cost};
use crate::ir::{Args, Builder, Class, Flags, Inst, Kind, Op, Value};
use std::ops::Range;

/// The operands whose signedness means nothing. naga reads all of these right.
fn signless_operands(b: &Builder, inst: &Inst) -> Range<usize> {
    let is_arrayed = |image| b.globals.args(b.ty(image)).get(3) != Some(&Value::literal(0));
    match inst.op {
        Op::IAdd
        | Op::ISub
        | Op::IMul
        | Op::BitwiseAnd
        | Op::BitwiseOr
        | Op::BitwiseXor
        | Op::IEqual
        | Op::INotEqual
        | Op::ULessThan
        | Op::ULessThanEqual
        | Op::UGreaterThan
        | Op::UGreaterThanEqual => 0..2,
        Op::AccessChain
        | Op::ShiftLeftLogical
        | Op::ShiftRightLogical
        | Op::ShiftRightArithmetic => 1..2,
        Op::ImageFetch | Op::ImageRead | Op::ImageWrite if !is_arrayed(inst.args[0]) => 1..2,
        _ => 0..0,
    }
}

/// Returns whether there were any.
#[inline]
pub fn skip_sign_casts(b: &mut Builder, user: Value) -> bool {
    let [first, second, _] = b.func[user].args.head();
    if (b.func.op(first) != Op::Bitcast) & (b.func.op(second) != Op::Bitcast) {
        return false;
    }
    for index in signless_operands(b, &b.func[user]) {
        while let cast = b.func[user].args[index]
            && changes_only_the_sign(b.code(), cast)
            && !b.inst(cast).flags.contains(Flags::NON_UNIFORM)
        {
            b.func.set_arg(user, index, b.inst(cast).args[0]);
        }
    }
    b.func[user].args.head()[..2] != [first, second]
}

impl Simplifier {
    /// `(c ? 1 : 2) + 3` becomes `c ? 4 : 5`.
    pub(super) fn fold_into_select(&mut self, b: &mut Builder, value: Value) -> Option<Value> {
        let inst = &b.func[value];
        let args = b.func.args(value);
        let position = args.iter().position(|arg| arg.is_local())?;
        let select = &b.func[args[position]];
        let (Op::Select, [condition, then, otherwise]) = (select.op, select.args.head()) else {
            return None;
        };
        let is_constant = args[position + 1..]
            .iter()
            .chain([&then, &otherwise])
            .all(|arg| arg.is_global());
        let are_scalars = [value, condition]
            .iter()
            .all(|&value| b.info(value).kind == Kind::Scalar);
        if !is_constant || !are_scalars || speculation_cost(b.code(), value)? > 1 {
            return None;
        }
        let (inst, mut args) = (*inst, Args::from_slice(args));
        let [then, otherwise] = [then, otherwise].map(|side| {
            args[position] = side;
            let folded = Inst {
                args: b.globals.list(&args),
                ..inst
            };
            fold(b, &folded)
        });
        Some(self.emit(b, Op::Select, inst.ty, &[condition, then?, otherwise?]))
    }

    /// `v * vec3(s)` becomes `v * s`.
    pub(super) fn scale(&mut self, b: &mut Builder, product: Value) -> Option<Value> {
        let (inst, info) = (&b.func[product], b.info(product));
        if inst.op != Op::FMul || info.kind != Kind::Vector {
            return None;
        }
        let (ty, factors) = (inst.ty, Args::from_slice(b.code().args_of(inst)));
        let args = (0..2).find_map(|side| {
            let lane = |lane| Lane::trace(b.code(), factors[side], lane).scalar;
            let scalar = lane(0).filter(|scalar| scalar.is_local())?;
            (1..info.len)
                .all(|index| lane(index) == Some(scalar))
                .then_some([factors[1 - side], scalar])
        })?;
        Some(self.emit(b, Op::VectorTimesScalar, ty, &args))
    }

    /// A load of a part of constant memory comes from the whole, if that has been loaded. An input
    /// vector is always loaded whole, which takes as many instructions and serves all its lanes.
    pub(super) fn load_from_whole(&mut self, b: &mut Builder, load: Value) -> Option<Value> {
        let inst = &b.func[load];
        let deref = b.inst(inst.args[0]);
        let (Op::AccessChain, &[base, index]) = (deref.op, b.code().args_of(deref)) else {
            return None;
        };
        let (ty, whole_type) = (inst.ty, b.code().pointee(base));
        let (info, flags) = (*b.globals.info(whole_type), inst.flags);
        let index = b.globals.index(index).filter(|&index| index < info.len)?;
        if !info.is_plain_data() || inst.has_memory_operands() {
            return None;
        }
        let whole = if base.is_global()
            && b.info(base).class == Class::INPUT
            && info.kind == Kind::Vector
        {
            self.emit(b, Op::Load, whole_type, &[base])
        } else {
            self.numbering.as_ref()?.find(
                b.func,
                &Inst {
                    flags,
                    ..Inst::new(Op::Load, whole_type, [base])
                },
            )?
        };
        Some(self.emit(b, Op::CompositeExtract, ty, &[whole, Value::literal(index)]))
    }
}
