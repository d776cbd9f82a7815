//! Finds what a stage writes to its outputs.

use super::varyings::{Place, Varyings, count_scalars, part_types};
use crate::analysis::{Lane, Path, Use};
use crate::ir::{Code, Effect, Inst, Kind, Label, Module, Op, Store, Value};

#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    Undefined,
    Constant(u64),
    /// A value, and which of its scalars.
    Part(Value, usize),
}

#[derive(Clone, Copy, PartialEq)]
pub struct Write {
    /// Numbers the stretches of straight-line code. Two writes in one stretch either both happen
    /// before a vertex is emitted, or neither does.
    moment: u32,
    vertex: Value,
    pub source: Source,
}

#[derive(Clone, Copy, Default)]
pub struct Usage {
    pub is_loaded: bool,
    /// Whether it may be written in ways that the history lacks.
    pub is_opaque: bool,
}

pub struct Writes {
    /// The writes to each scalar, in program order.
    pub histories: Vec<Vec<Write>>,
    /// For each varying.
    pub usages: Vec<Usage>,
    moment: u32,
}

impl Writes {
    pub fn of(module: &Module, outputs: &Varyings) -> Self {
        let has_initializer = |variable: Value| module.globals.args(variable).len() > 1;
        let usages = outputs.list.iter().map(|varying| Usage {
            is_loaded: false,
            is_opaque: varying.is_shared || has_initializer(varying.variable),
        });
        let mut writes = Self {
            histories: vec![Vec::new(); outputs.scalars.len()],
            usages: usages.collect(),
            moment: 0,
        };
        for code in module.tree_codes() {
            let note = &mut |_, inst: &Inst| writes.note(code, outputs, inst);
            code.func.walk_with_phis(Label::BODY, note);
        }
        writes
    }

    fn note(&mut self, code: Code, outputs: &Varyings, inst: &Inst) {
        use Effect::{Barrier, Construct, Terminator, Unknown};
        if matches!(inst.op.effect(), Construct | Terminator | Barrier | Unknown) {
            self.moment += 1;
        }
        if inst.op == Op::AccessChain || inst.op.is_debug() {
            return;
        }
        for (index, &arg) in code.args_of(inst).iter().enumerate() {
            let Some(place) = outputs.place(code, arg) else {
                continue;
            };
            match Use::of(inst, index) {
                Use::Load => self.usages[place.varying].is_loaded = true,
                Use::Store if outputs.is_in_one_vertex(&place) => {
                    self.note_store(code, outputs, inst.as_store(), &place)
                }
                _ => self.usages[place.varying].is_opaque = true,
            }
        }
    }

    fn note_store(&mut self, code: Code, outputs: &Varyings, store: Store, place: &Place) {
        let ranges = outputs.ranges(code.globals, place);
        let vertex = match outputs.list[place.varying].is_arrayed {
            true => Path::of(code, store.pointer).indices[0],
            false => Value::NONE,
        };
        // A write at a dynamic index must compare equal to no other, so it gets its own moment.
        let step = u32::from(ranges.len() > 1);
        for (part, scalar) in ranges.into_iter().flat_map(Iterator::enumerate) {
            self.moment += step;
            if store.is_whole() || store.mask.number() >> part & 1 != 0 {
                self.histories[scalar].push(Write {
                    moment: self.moment,
                    vertex,
                    source: source(code, store.value, part),
                });
            }
        }
        self.moment += step;
    }
}

/// Where one scalar of a value comes from.
fn source(code: Code, value: Value, mut scalar: usize) -> Source {
    let inst = code.inst(value);
    match (inst.op, code.info(value).kind) {
        (Op::Undef, _) => Source::Undefined,
        (Op::ConstantNull, _) => Source::Constant(0),
        (_, Kind::Scalar) => {
            let lane = Lane::of_scalar(code, value);
            match (code.globals.bits(value), lane.vector) {
                (Some(bits), _) => Source::Constant(bits),
                (_, Some((vector, lane))) => Source::Part(vector, lane as usize),
                _ => Source::Part(value, 0),
            }
        }
        (_, Kind::Vector) => {
            let lane = Lane::trace(code, value, scalar as u32);
            match (lane.vector, lane.scalar) {
                (Some((vector, lane)), _) => Source::Part(vector, lane as usize),
                (_, Some(scalar)) => source(code, scalar, 0),
                _ => Source::Undefined,
            }
        }
        (Op::CompositeConstruct | Op::ConstantComposite, _) => {
            let types = part_types(code.globals, inst.ty);
            for (&part, ty) in code.args_of(inst).iter().zip(types) {
                match scalar.checked_sub(count_scalars(code.globals, ty)) {
                    Some(rest) => scalar = rest,
                    None => return source(code, part, scalar),
                }
            }
            Source::Undefined
        }
        _ => Source::Part(value, scalar),
    }
}
