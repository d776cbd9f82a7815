//! Finds what a stage writes to its outputs.

use super::varyings::{Varyings, count_scalars, part_types};
use crate::analysis::{Lane, Path, Use};
use crate::ir::{Code, Effect, Inst, Kind, Label, Module, Op, Value};

#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    Undefined,
    Constant(u64),
    /// A value, and which of its scalars.
    Part(Value, usize),
}

#[derive(Clone, Copy, PartialEq)]
pub struct Write {
    /// Two writes of one moment either both happen, or neither, before a vertex is emitted.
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
    /// For each scalar, in the order of the text.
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
        for code in module.trees().into_iter().map(|index| module.code(index)) {
            code.func
                .walk_with_phis(Label::BODY, &mut |_, inst| writes.note(code, outputs, inst));
        }
        writes
    }

    fn note(&mut self, code: Code, outputs: &Varyings, inst: &Inst) {
        if matches!(
            inst.op.effect(),
            Effect::Construct | Effect::Terminator | Effect::Barrier | Effect::Unknown
        ) {
            self.moment += 1;
        }
        for (index, &arg) in code
            .args_of(inst)
            .iter()
            .enumerate()
            .filter(|_| inst.op != Op::AccessChain && !inst.op.is_debug())
        {
            let Some(place) = outputs.place(code, arg) else {
                continue;
            };
            let (is_arrayed, usage) = (
                outputs.list[place.varying].is_arrayed,
                &mut self.usages[place.varying],
            );
            match Use::of(inst, index) {
                Use::Load => usage.is_loaded = true,
                Use::Store if !is_arrayed || !place.indices.is_empty() => {
                    let ranges = outputs.ranges(code.globals, &place);
                    let vertex = if is_arrayed {
                        Path::of(code, arg).indices[0]
                    } else {
                        Value::NONE
                    };
                    for range in &ranges {
                        for (part, scalar) in range.clone().enumerate() {
                            // A write at a dynamic index is like no other.
                            self.moment += u32::from(ranges.len() > 1);
                            if inst.args[2] == Inst::WHOLE || inst.args[2].number() >> part & 1 != 0
                            {
                                self.histories[scalar].push(Write {
                                    moment: self.moment,
                                    vertex,
                                    source: source(code, inst.args[1], part),
                                });
                            }
                        }
                    }
                    self.moment += u32::from(ranges.len() > 1);
                }
                _ => usage.is_opaque = true,
            }
        }
    }
}

/// Where one scalar of a value comes from.
fn source(code: Code, value: Value, mut scalar: usize) -> Source {
    let inst = code.inst(value);
    match (inst.op, code.info(value).kind) {
        (Op::Undef, _) => Source::Undefined,
        (Op::ConstantNull, _) => Source::Constant(0),
        (_, Kind::Scalar) => match (
            code.globals.bits(value),
            Lane::of_scalar(code, value).vector,
        ) {
            (Some(bits), _) => Source::Constant(bits),
            (_, Some((vector, lane))) => Source::Part(vector, lane as usize),
            _ => Source::Part(value, 0),
        },
        (_, Kind::Vector) => match Lane::trace(code, value, scalar as u32) {
            Lane {
                vector: Some((vector, lane)),
                ..
            } => Source::Part(vector, lane as usize),
            lane => lane
                .scalar
                .map_or(Source::Undefined, |scalar| source(code, scalar, 0)),
        },
        (Op::CompositeConstruct | Op::ConstantComposite, _) => {
            for (&part, ty) in code
                .args_of(inst)
                .iter()
                .zip(part_types(code.globals, inst.ty))
            {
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
