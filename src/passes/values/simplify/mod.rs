//! Constant folding, instruction combining and CSE: one sweep that folds constants, applies the
//! algebraic rules, numbers values and removes branches that are decided. Each feeds the others, so
//! a chain of them takes one visit.

mod branches;
mod composites;
mod lanes;
mod matcher;
mod operands;
mod outline;
mod phis;
#[cfg(test)]
mod rule_tests;
mod rules;

use super::numbering::Numbering;
use crate::analysis::{
    Lane, Lanes, constant_lanes, evaluate, is_repeatable, lanes_in, mask_of, memory_flags,
};
use crate::ir::{
    Args, Builder, Effect, Flags, Function, Inst, Kind, Label, LabelMap, Op, Type, Value, ValueMap,
};
use crate::passes::Options;
use smallvec::SmallVec;

pub fn run(b: &mut Builder, _: &Options) -> bool {
    let mut simplifier = Simplifier::new(b.func);
    simplifier.arm(b, Label::BODY);
    if !simplifier.has_stale_uses {
        b.func.declare_resolved();
    }
    simplifier.changed
}

struct Simplifier {
    numbering: Numbering,
    /// The jumps to each label that have been placed.
    jumps: LabelMap<SmallVec<[Value; 4]>>,
    /// The values of the arms that have ended.
    out_of_scope: ValueMap<bool>,
    /// What new instructions inherit from the one that they replace.
    flags: Flags,
    /// Whether a loop phi has been replaced after its uses were visited.
    has_stale_uses: bool,
    changed: bool,
}

impl Simplifier {
    fn new(func: &Function) -> Self {
        Self {
            numbering: Numbering::new(func.value_count()),
            jumps: LabelMap::of(func),
            out_of_scope: ValueMap::with_len(func.value_count()),
            flags: Flags::empty(),
            has_stale_uses: false,
            changed: false,
        }
    }

    fn arm(&mut self, b: &mut Builder, arm: Label) {
        let (known, end) = (self.numbering.mark(), b.func.terminator(arm));
        let len = |func: &Function| {
            let ends_unreachable = func[func.terminator(arm)].op == Op::Unreachable;
            ends_unreachable.then(|| func.executable(arm).count())
        };
        let before = len(b.func);
        b.rewrite(arm, |b, value| self.visit(b, value));
        // What follows a construct that never ends is dropped in passing.
        self.changed |= b.func.terminator(arm) != end && len(b.func) != before;
        if arm != Label::BODY {
            self.numbering.forget_since(known);
            self.end_scope(b.func, &b.func[arm].phis);
            self.end_scope(b.func, &b.func[arm].insts);
        }
    }

    fn end_scope(&mut self, func: &Function, values: &[Value]) {
        for &value in values {
            self.out_of_scope[value] = true;
            if func[value].op.is_construct() {
                self.end_scope(func, &func[func[value].label].phis);
            }
        }
    }

    fn visit(&mut self, b: &mut Builder, value: Value) {
        self.skip_sign_casts(b, value);
        let inst = &b.func[value];
        match inst.op.effect() {
            Effect::Construct => self.construct(b, value),
            Effect::Terminator if inst.op == Op::Jump => self.place_jump(b, value),
            Effect::Store => self.store(b, value),
            _ if is_repeatable(b.code(), inst) => {
                let simplest = self.simplest(b, value);
                if simplest != value {
                    b.replace(value, simplest);
                    self.changed = true;
                }
            }
            _ => b.place(value),
        }
    }

    /// Storing an undefined lane may as well leave what is there. A whole store stays whole,
    /// since it is shorter than any partial one.
    fn store(&mut self, b: &mut Builder, store: Value) {
        let (code, inst) = (b.code(), &b.func[store]);
        let (data, mask) = (inst.args[1], inst.args[2]);
        let is_defined = |&lane: &u32| !Lane::trace(code, data, lane).is_undefined();
        let defined = match mask {
            _ if b.globals.is_undef(data) => Value::literal(0),
            Inst::WHOLE => mask,
            _ => Value::literal(mask_of(lanes_in(mask.number()).filter(is_defined))),
        };
        if defined != mask && !memory_flags(code, inst).contains(Flags::VOLATILE) {
            b.func.set_arg(store, 2, defined);
            self.changed = true;
        }
        if b.func[store].args[2] != Value::literal(0) {
            b.place(store);
        }
    }

    /// The value that stands for an instruction without effects. Places it if that is itself.
    fn simplest(&mut self, b: &mut Builder, value: Value) -> Value {
        let inst = &b.func[value];
        // A decoration that we do not model, such as a rounding mode, may forbid any rewrite.
        if inst.decorations.is_empty() {
            let outer = std::mem::replace(&mut self.flags, inst.flags);
            let reduced = self.reduce(b, value);
            self.flags = outer;
            if let Some(reduced) = reduced {
                return reduced;
            }
        }
        self.numbering
            .find_or_add(b.func, value, |_, _| true)
            .unwrap_or_else(|| {
                b.place(value);
                value
            })
    }

    /// Like `Builder::emit`, but simplified.
    fn emit(&mut self, b: &mut Builder, op: Op, ty: Type, args: &[Value]) -> Value {
        let inst = b.func.make(op, ty, args);
        let value = b.create(Inst {
            flags: self.flags,
            ..inst
        });
        self.simplest(b, value)
    }

    fn reduce(&mut self, b: &mut Builder, value: Value) -> Option<Value> {
        let inst = &b.func[value];
        match inst.op {
            Op::AccessChain => None,
            Op::Load => self.load_from_whole(b, value),
            Op::CopyObject => {
                let source = inst.args[0];
                let adds_flag = (inst.flags - b.inst(source).flags).contains(Flags::NON_UNIFORM);
                (!adds_flag || b.globals.is_constant(source)).then_some(source)
            }
            Op::CompositeExtract => self.extract(b, value),
            Op::CompositeConstruct | Op::CompositeInsert | Op::VectorShuffle => {
                match b.info(value).kind {
                    Kind::Vector => self.vector(b, value),
                    _ => self.aggregate(b, value),
                }
            }
            Op::VectorExtractDynamic | Op::VectorInsertDynamic => {
                self.constant_lane_access(b, value)
            }
            _ => self.arithmetic(b, value),
        }
    }

    #[inline]
    fn arithmetic(&mut self, b: &mut Builder, value: Value) -> Option<Value> {
        let inst = b.func[value];
        let first_local = b.func.args(value).iter().find_map(|&arg| b.func.get(arg));
        let (op, first_local) = (inst.op, first_local.map(|operand| operand.op));
        if first_local.is_none()
            && let Some(constant) = fold(b, &inst)
        {
            return Some(constant);
        }
        match self.apply_rules(b, value) {
            None if first_local == Some(Op::Select) || op == Op::FMul => self
                .fold_into_select(b, value)
                .or_else(|| self.scale(b, value)),
            result => result,
        }
    }
}

fn fold(b: &mut Builder, inst: &Inst) -> Option<Value> {
    let args = b.code().args_of(inst).iter();
    if !args.clone().all(|arg| arg.is_global()) {
        return None;
    }
    let operands: Option<SmallVec<[Lanes; 3]>> =
        args.map(|&arg| constant_lanes(b.globals, arg)).collect();
    let lanes = evaluate(b.code(), inst, &operands?)?;
    let globals = &mut *b.globals;
    let (ty, info) = (inst.ty, *globals.info(inst.ty));
    if info.kind != Kind::Matrix {
        return Some(globals.constant_from_lanes(ty, &lanes));
    }
    let columns = lanes.chunks(lanes.len() / info.len as usize);
    let columns: Args = columns
        .map(|column| globals.constant_from_lanes(info.element, column))
        .collect();
    Some(globals.composite(ty, &columns))
}
