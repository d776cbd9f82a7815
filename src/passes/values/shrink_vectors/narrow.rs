//! Narrows each member of a web where it stands, and widens it again for its users. Simplification
//! then cancels the shuffles inside the web.

use crate::ir::{Args, Builder, Flags, Inst, Kind, Label, Op, Stop, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// The lanes that a web keeps, and which of those stands for each of the old ones.
pub struct Narrowing {
    pub kept: SmallVec<[u32; 4]>,
    pub stand_ins: SmallVec<[u32; 4]>,
}

pub fn narrow(b: &mut Builder, narrowings: FxHashMap<Value, &Narrowing>) {
    let mut narrower = Narrower { narrowings };
    b.rewrite_in_order(Label::BODY, &mut |b, stop| match stop {
        Stop::Inst(value) => narrower.visit(b, value),
        Stop::Phis(label) => narrower.narrow_phis(b, label),
    });
}

struct Narrower<'a> {
    narrowings: FxHashMap<Value, &'a Narrowing>,
}

impl Narrower<'_> {
    fn visit(&mut self, b: &mut Builder, value: Value) {
        let (op, label) = (b.func[value].op, b.func[value].label);
        if op == Op::Jump {
            for index in 0..b.func.args(value).len() {
                if let Some(narrowing) = self.narrowings.get(&b.func[label].phis[index]) {
                    let arg = b.swizzle(b.func.args(value)[index], &narrowing.kept);
                    b.func.set_arg(value, index, arg);
                }
            }
        }
        if op.is_construct() {
            let arms = b.func.copy_arms(label);
            let phis = arms.iter().flat_map(|&arm| b.func[arm].phis.clone());
            for phi in Args::from_iter(phis) {
                if let Some(narrowing) = self.narrowings.get(&phi) {
                    let entry = b.swizzle(b.func.resolve(b.func[phi].args[0]), &narrowing.kept);
                    b.func.set_arg(phi, 0, entry);
                }
            }
        }
        let Some(&narrowing) = self.narrowings.get(&value) else {
            return b.place(value);
        };
        let mut inst = narrowed(b, value, narrowing);
        let mut args = b.func.copy_args(value);
        for arg in &mut args {
            if b.info(*arg).kind == Kind::Vector {
                *arg = b.swizzle(*arg, &narrowing.kept);
            }
        }
        if inst.op == Op::VectorTimesScalar && narrowing.kept.len() == 1 {
            inst.op = Op::FMul;
        }
        let inst = b.func.with_args(inst, &args);
        let narrow = b.insert(inst);
        widen(b, value, narrow, narrowing);
    }

    fn narrow_phis(&mut self, b: &mut Builder, label: Label) {
        for (index, phi) in b.func[label].phis.clone().into_iter().enumerate() {
            if let Some(&narrowing) = self.narrowings.get(&phi) {
                let inst = narrowed(b, phi, narrowing);
                let narrow = b.func.add(inst);
                b.func[label].phis[index] = narrow;
                // A back edge is still to come.
                self.narrowings.insert(narrow, narrowing);
                widen(b, phi, narrow, narrowing);
            }
        }
    }
}

fn narrowed(b: &mut Builder, value: Value, narrowing: &Narrowing) -> Inst {
    let (mut inst, len) = (b.func[value], narrowing.kept.len() as u32);
    inst.ty = b.globals.vector_type(b.info(value).element, len);
    inst
}

fn widen(b: &mut Builder, old: Value, narrow: Value, narrowing: &Narrowing) {
    let wide = b.swizzle(narrow, &narrowing.stand_ins);
    // A copy that carried the flag instead would be narrowed in its turn, forever.
    b.func[wide].flags = b.func[old].flags & Flags::NON_UNIFORM;
    b.replace(old, wide);
}
