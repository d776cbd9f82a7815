//! Builds each vector in one instruction, from the values in which its lanes were computed.

use super::Simplifier;
use crate::analysis::Lane;
use crate::ir::{Args, Builder, Kind, Op, Type, Value};
use smallvec::SmallVec;

/// Like `Lane::trace`, but a lane of a null vector is a scalar constant.
fn trace(b: &mut Builder, vector: Value, lane: u32) -> Lane {
    let lane = Lane::trace(b.code(), vector, lane);
    let part = |(vector, lane)| b.globals.constant_part(vector, lane);
    match lane.vector.and_then(part) {
        Some(part) => Lane {
            scalar: Some(part),
            vector: None,
        },
        None => lane,
    }
}

impl Simplifier {
    /// What `value`, an extract, becomes if it takes one lane of `vector`.
    pub(super) fn extract_lane(
        &mut self,
        b: &mut Builder,
        value: Value,
        vector: Value,
        lane: u32,
    ) -> Option<Value> {
        let lane = trace(b, vector, lane);
        match (lane.scalar, lane.vector) {
            (Some(scalar), _) => Some(scalar),
            (_, Some((from, lane))) => self.extract_from(b, value, from, &[Value::literal(lane)]),
            _ => Some(b.globals.undef(b.ty(value))),
        }
    }

    /// Simplifies a construct, insert or shuffle that gives a vector.
    pub(super) fn vector(&mut self, b: &mut Builder, value: Value) -> Option<Value> {
        let (ty, info) = (b.ty(value), b.info(value));
        if !info.is_plain_data() || b.globals.info(info.element).kind != Kind::Scalar {
            return None;
        }
        let lanes: SmallVec<[Lane; 4]> = (0..info.len).map(|lane| trace(b, value, lane)).collect();
        if any_is_from(&lanes, value) {
            return None;
        }
        if lanes.iter().all(|lane| lane.is_undefined()) {
            return Some(b.globals.undef(ty));
        }
        if let Some(same) = constant(b, ty, &lanes).or_else(|| in_place(b, ty, &lanes, None)) {
            return Some(same);
        }
        let (op, args) = shuffle(b, ty, &lanes)
            .or_else(|| insert(b, ty, &lanes))
            .or_else(|| construct(b, ty, &lanes))
            .or_else(|| joined_shuffles(b, value))?;
        let is_new = b.func[value].op != op || *b.func.args(value) != *args;
        is_new.then(|| self.emit(b, op, ty, &args))
    }
}

/// Where the lanes have too many origins for one instruction, shuffles of shuffles still join.
fn joined_shuffles(b: &mut Builder, value: Value) -> Option<(Op, Args)> {
    let lane = |lane| Lane::trace_through(b.code(), value, lane, |op| op == Op::VectorShuffle);
    let lanes: SmallVec<[Lane; 4]> = (0..b.info(value).len).map(lane).collect();
    (!any_is_from(&lanes, value)).then(|| shuffle(b, b.ty(value), &lanes))?
}

fn any_is_from(lanes: &[Lane], vector: Value) -> bool {
    let mut sources = lanes.iter().filter_map(|lane| lane.vector);
    sources.any(|(source, _)| source == vector)
}

fn is_constant(b: &Builder, lane: &Lane) -> bool {
    lane.scalar.is_some_and(|own| b.globals.is_constant(own))
}

fn is_computed(b: &Builder, lane: &Lane) -> bool {
    !lane.is_undefined() && !is_constant(b, lane)
}

fn constant(b: &mut Builder, ty: Type, lanes: &[Lane]) -> Option<Value> {
    if lanes.iter().any(|lane| is_computed(b, lane)) {
        return None;
    }
    // An undefined lane copies another, which may make the whole a splat.
    let filler = lanes.iter().find_map(|lane| lane.scalar)?;
    let parts = Args::from_iter(lanes.iter().map(|lane| lane.scalar.unwrap_or(filler)));
    Some(b.globals.composite(ty, &parts))
}

/// The vector of this type that has all the lanes where they belong, but for `except`.
fn in_place(b: &Builder, ty: Type, lanes: &[Lane], except: Option<u32>) -> Option<Value> {
    let counts = |&(lane, index): &(&Lane, u32)| Some(index) != except && !lane.is_undefined();
    let mut others = lanes.iter().zip(0..).filter(counts);
    let (source, _) = others.clone().next()?.0.vector?;
    (b.ty(source) == ty && others.all(|(lane, index)| lane.vector == Some((source, index))))
        .then_some(source)
}

fn insert(b: &Builder, ty: Type, lanes: &[Lane]) -> Option<(Op, Args)> {
    lanes.iter().zip(0..).find_map(|(lane, index)| {
        let (scalar, vector) = (lane.scalar?, in_place(b, ty, lanes, Some(index))?);
        let args = [scalar, vector, Value::literal(index)];
        Some((Op::CompositeInsert, Args::from_slice(&args)))
    })
}

/// Lanes of two vectors, or of one vector and constants.
fn shuffle(b: &mut Builder, ty: Type, lanes: &[Lane]) -> Option<(Op, Args)> {
    let mut sources: SmallVec<[Value; 2]> = SmallVec::new();
    for lane in lanes.iter().filter(|lane| is_computed(b, lane)) {
        let (vector, _) = lane.vector?;
        if !sources.contains(&vector) {
            sources.push(vector);
        }
    }
    let has_constants = lanes.iter().any(|lane| is_constant(b, lane));
    if sources.len() + usize::from(has_constants) > 2 {
        return None;
    }
    if has_constants {
        // A constant vector is one more declaration, so it has to save an instruction.
        let simpler = [insert(b, ty, lanes), construct(b, ty, lanes)];
        let is_extract = |&arg: &Value| b.inst(arg).op == Op::CompositeExtract;
        let needs_no_extract = |(_, args): &(Op, Args)| !args.iter().any(is_extract);
        if let Some(simpler) = simpler.into_iter().flatten().find(needs_no_extract) {
            return Some(simpler);
        }
        let if_constant = |lane: &Lane| match is_constant(b, lane) {
            true => *lane,
            false => Lane::default(),
        };
        let only_constants: SmallVec<[Lane; 4]> = lanes.iter().map(if_constant).collect();
        sources.push(constant(b, ty, &only_constants)?);
    }
    let second = b.info(sources[0]).len;
    let mut args = Args::from_slice(&[sources[0], sources[sources.len() - 1]]);
    let filler = || lanes.iter().find_map(|lane| lane.vector);
    args.extend(lanes.iter().zip(0..).map(|(lane, index)| {
        Value::literal(match lane.vector {
            Some((vector, picked)) if vector == sources[0] => picked,
            Some((_, picked)) => second + picked,
            None if lane.is_undefined() => filler().map_or(0, |(_, picked)| picked),
            None => second + index,
        })
    }));
    Some((Op::VectorShuffle, args))
}

/// Scalars and whole vectors, end to end.
fn construct(b: &mut Builder, ty: Type, lanes: &[Lane]) -> Option<(Op, Args)> {
    let mut args = Args::new();
    let mut rest = lanes;
    while let Some(first) = rest.first() {
        let is_whole = |&(vector, _): &(Value, u32)| {
            let source = |lane: u32| rest.get(lane as usize)?.vector;
            (0..b.info(vector).len).all(|lane| source(lane) == Some((vector, lane)))
        };
        let part = match first.vector.filter(is_whole) {
            Some((vector, _)) => vector,
            None if first.is_undefined() => b.globals.undef(b.globals.lane_type(ty)),
            None => first.scalar?,
        };
        args.push(part);
        rest = &rest[b.info(part).len as usize..];
    }
    Some((Op::CompositeConstruct, args))
}
