//! Lets a stage do without the inputs that are constant, or that repeat another input. Their
//! outputs are then unread.

use super::reads::{Read, each_read};
use super::varyings::{Link, Varying};
use super::writes::{Source, Write, Writes};
use crate::analysis::float_from_bits;
use crate::ir::{Annotation, Builder, Globals, Kind, Label, Module, Name, Scalar, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spirv::Decoration;

/// Returns whether the reading stage has changed.
pub fn run(modules: &mut [Module], link: &Link) -> bool {
    let [writer, reader] = link.stages.map(|stage| stage.module);
    let writes = Writes::of(&modules[writer], &link.outputs);
    let history = |input: usize| {
        let output = link.outputs.matching(&link.inputs, input)?;
        let is_known = !writes.usages[link.outputs.owner(output)].is_opaque
            && !link.inputs.varying_of(input).is_shared;
        is_known.then(|| &writes.histories[output][..])
    };
    let histories: Vec<_> = (0..link.inputs.scalars.len()).map(history).collect();
    let constants = Vec::from_iter(histories.iter().map(|&history| constant(history?)));
    let originals = duplicates(modules, link, &histories);
    modules[reader].edit_trees(|b| {
        let inserted = insert_constants(b, link, &constants);
        let original = |value| originals.get(&value).copied();
        b.func.substitute(Label::BODY, original);
        inserted || !originals.is_empty()
    })
}

/// An output that has not been written is undefined, and may as well be the constant.
fn constant(history: &[Write]) -> Option<u64> {
    let sources = history.iter().map(|write| write.source);
    let mut sources = sources.filter(|&source| source != Source::Undefined);
    match sources.next()? {
        first @ Source::Constant(bits) => sources.all(|source| source == first).then_some(bits),
        _ => None,
    }
}

fn insert_constants(b: &mut Builder, link: &Link, constants: &[Option<u64>]) -> bool {
    let code = b.code();
    let mut plan: FxHashMap<Value, SmallVec<[Option<u64>; 4]>> = FxHashMap::default();
    each_read(code, &link.inputs, |place, read| {
        let (Read::Lanes(value), ranges) = (read, link.inputs.ranges(code.globals, place)) else {
            return;
        };
        let info = code.info(value);
        let lane = |lane: usize| {
            let mut candidates = ranges.iter().map(|range| constants[range.start + lane]);
            let bits = candidates.next()??;
            // Interpolation makes a NaN of an infinity.
            let survives =
                info.scalar != Scalar::Float || float_from_bits(bits, info.width).is_some();
            (survives && candidates.all(|other| other == Some(bits))).then_some(bits)
        };
        let lanes: SmallVec<_> = (0..info.len as usize).map(lane).collect();
        if info.is_plain_data() && lanes.iter().any(Option::is_some) {
            plan.insert(value, lanes);
        }
    });
    b.rewrite_all(|b, value| {
        let Some(lanes) = plan.get(&value) else {
            return b.place(value);
        };
        // The read itself stays, since it may be what turns on sample shading.
        let mut result = b.insert(b.func[value]);
        b.func[result].name = Name::NONE;
        for (&bits, lane) in lanes.iter().zip(0..) {
            let Some(bits) = bits else { continue };
            let constant = b.globals.scalar(b.globals.lane_type(b.ty(value)), bits);
            result = match b.info(value).kind {
                Kind::Scalar => constant,
                _ => b.with_part(result, lane, constant),
            };
        }
        b.replace(value, result);
    });
    !plan.is_empty()
}

/// For each input that always equals an earlier one, that one.
fn duplicates(
    modules: &[Module],
    link: &Link,
    histories: &[Option<&[Write]>],
) -> FxHashMap<Value, Value> {
    let [writer, reader] = link.stages.map(|stage| &modules[stage.module].globals);
    let output = |input: usize| {
        let scalar = link.outputs.matching(&link.inputs, input)?;
        Some(link.outputs.varying_of(scalar).variable)
    };
    let is_same_scalar = |(a, b): (usize, usize)| {
        let outputs = || output(a).zip(output(b));
        histories[a].is_some()
            && histories[a] == histories[b]
            && outputs().is_some_and(|(a, b)| are_qualified_alike(writer, a, b))
    };
    let are_twins = |a: &Varying, b: &Varying| {
        reader[a.variable].ty == reader[b.variable].ty
            && are_qualified_alike(reader, a.variable, b.variable)
            && a.scalars.clone().zip(b.scalars.clone()).all(is_same_scalar)
    };
    let inputs = &link.inputs.list;
    let original = |(index, input): (usize, &Varying)| {
        let twin = inputs[..index].iter().find(|own| are_twins(own, input))?;
        Some((input.variable, twin.variable))
    };
    inputs.iter().enumerate().filter_map(original).collect()
}

/// Whether two variables have the same interpolation, precision and stream.
fn are_qualified_alike(globals: &Globals, a: Value, b: Value) -> bool {
    let places = [
        Decoration::Location,
        Decoration::Component,
        Decoration::UserSemantic,
        Decoration::Offset,
        Decoration::XfbBuffer,
        Decoration::XfbStride,
    ];
    let [own, others] = [a, b].map(|variable| globals.annotations(globals[variable].decorations));
    let has_all = |these: &[Annotation], those: &[Annotation]| {
        let mut qualifiers = those.iter().filter(|wanted| !wanted.is_among(&places));
        qualifiers.all(|wanted| these.contains(wanted))
    };
    globals[a].flags == globals[b].flags && has_all(own, others) && has_all(others, own)
}
