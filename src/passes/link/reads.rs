//! Finds where a stage reads its inputs.

use super::varyings::{Place, Varyings};
use crate::analysis::components_read;
use crate::ir::{Code, Kind, Label, Module, Op, Value};
use rustc_hash::FxHashMap;

pub enum Read {
    /// A load or an extract gives this scalar or vector.
    Lanes(Value),
    /// An aggregate is used whole.
    Whole,
    /// A pointer is used other than by a load.
    Pointer,
}

pub fn each_read(code: Code, inputs: &Varyings, mut visit: impl FnMut(&Place, Read)) {
    let mut aggregates: FxHashMap<Value, Place> = FxHashMap::default();
    code.func.walk_with_phis(Label::BODY, &mut |value, inst| {
        let place = match inst.op {
            op if op == Op::AccessChain || op.is_debug() => None,
            Op::Load => inputs.place(code, inst.args[0]),
            Op::CompositeExtract => aggregates.get(&inst.args[0]).cloned().map(|mut place| {
                let path = code.args_of(inst)[1..].iter();
                place.indices.extend(path.map(|index| Some(index.number())));
                place
            }),
            _ => {
                for &arg in code.args_of(inst) {
                    if let Some(place) = aggregates.get(&arg) {
                        visit(place, Read::Whole);
                    }
                    if let Some(place) = inputs.place(code, arg) {
                        visit(&place, Read::Pointer);
                    }
                }
                None
            }
        };
        match place {
            Some(place) if code.info(value).has_lanes() => visit(&place, Read::Lanes(value)),
            place => aggregates.extend(place.map(|place| (value, place))),
        }
    });
}

/// Whether each of the inputs' scalars is read.
pub fn scalars_read(module: &Module, inputs: &Varyings) -> Vec<bool> {
    let mut is_read = vec![false; inputs.scalars.len()];
    for code in module.tree_codes() {
        let components = components_read(code);
        each_read(code, inputs, |place, read| {
            let lanes = match read {
                Read::Lanes(value) if code.info(value).kind == Kind::Vector => {
                    Some(components[value])
                }
                _ => None,
            };
            for range in inputs.ranges(code.globals, place) {
                for (lane, scalar) in range.enumerate() {
                    is_read[scalar] |= lanes.is_none_or(|lanes| lanes >> lane & 1 != 0);
                }
            }
        });
    }
    is_read
}
