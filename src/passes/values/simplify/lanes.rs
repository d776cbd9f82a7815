//! Spells each vector in one instruction, from the places where its lanes were computed.

use super::Simplifier;
use crate::analysis::Lane;
use crate::ir::{Args, Builder, Kind, Op, Type, Value};
use smallvec::SmallVec;

/// Like `Lane::trace`, but a lane of a null vector is a scalar constant.
fn trace(b: &mut Builder, vector: Value, lane: u32) -> Lane {
    let lane = Lane::trace(b.code(), vector, lane);
    match lane
        .vector
        .and_then(|(vector, lane)| b.globals.constant_part(vector, lane))
    {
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
        match trace(b, vector, lane) {
            Lane {
                scalar: Some(scalar),
                ..
            } => Some(scalar),
            Lane {
                vector: Some((vector, lane)),
                ..
            } => self.extract_from(b, value, vector, &[Value::literal(lane)]),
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
        if lanes
            .iter()
            .any(|lane| lane.vector.is_some_and(|(vector, _)| vector == value))
        {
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
        let inst = &b.func[value];
        (inst.op != op || b.func.args(value) != &args[..]).then(|| self.emit(b, op, ty, &args))
    }
}

/// Where the lanes have too many origins for one instruction, shuffles of shuffles still join.
fn joined_shuffles(b: &mut Builder, value: Value) -> Option<(Op, Args)> {
    let lane = |lane| Lane::trace_through(b.code(), value, lane, |op| op == Op::VectorShuffle);
    let lanes: SmallVec<[Lane; 4]> = (0..b.info(value).len).map(lane).collect();
    let is_further = lanes
        .iter()
        .all(|lane| lane.vector.is_none_or(|(vector, _)| vector != value));
    is_further.then(|| shuffle(b, b.ty(value), &lanes))?
}

fn is_constant(b: &Builder, lane: &Lane) -> bool {
    lane.scalar
        .is_some_and(|scalar| b.globals.is_constant(scalar))
}

fn constant(b: &mut Builder, ty: Type, lanes: &[Lane]) -> Option<Value> {
    if !lanes
        .iter()
        .all(|lane| lane.is_undefined() || is_constant(b, lane))
    {
        return None;
    }
    // An undefined lane copies another, which may make the whole a splat.
    let filler = lanes.iter().find_map(|lane| lane.scalar)?;
    let parts: Args = lanes
        .iter()
        .map(|lane| lane.scalar.unwrap_or(filler))
        .collect();
    Some(b.globals.composite(ty, &parts))
}

/// The vector of this type that has all the lanes where they belong, but for `except`.
fn in_place(b: &Builder, ty: Type, lanes: &[Lane], except: Option<u32>) -> Option<Value> {
    let mut others = lanes
        .iter()
        .zip(0..)
        .filter(|&(lane, index)| Some(index) != except && !lane.is_undefined());
    let (source, _) = others.clone().next()?.0.vector?;
    (b.ty(source) == ty && others.all(|(lane, index)| lane.vector == Some((source, index))))
        .then_some(source)
}

fn insert(b: &Builder, ty: Type, lanes: &[Lane]) -> Option<(Op, Args)> {
    lanes.iter().zip(0..).find_map(|(lane, index)| {
        let args = [
            lane.scalar?,
            in_place(b, ty, lanes, Some(index))?,
            Value::literal(index),
        ];
        Some((Op::CompositeInsert, Args::from_slice(&args)))
    })
}

/// Lanes of two vectors, or of one vector and constants.
fn shuffle(b: &mut Builder, ty: Type, lanes: &[Lane]) -> Option<(Op, Args)> {
    let mut sources: SmallVec<[Value; 2]> = SmallVec::new();
    for lane in lanes
        .iter()
        .filter(|lane| !lane.is_undefined() && !is_constant(b, lane))
    {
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
        let (inserted, constructed) = (insert(b, ty, lanes), construct(b, ty, lanes));
        let needs_no_extract = |(_, args): &(Op, Args)| {
            args.iter()
                .all(|&arg| b.inst(arg).op != Op::CompositeExtract)
        };
        if let Some(simpler) = inserted
            .into_iter()
            .chain(constructed)
            .find(needs_no_extract)
        {
            return Some(simpler);
        }
        let only_constants: SmallVec<[Lane; 4]> = lanes
            .iter()
            .map(|lane| {
                if is_constant(b, lane) {
                    *lane
                } else {
                    Lane::default()
                }
            })
            .collect();
        sources.push(constant(b, ty, &only_constants)?);
    }
    let second = b.info(sources[0]).len;
    let mut args = Args::from_slice(&[sources[0], sources[sources.len() - 1]]);
    args.extend(lanes.iter().zip(0..).map(|(lane, index)| {
        Value::literal(match lane.vector {
            Some((vector, picked)) if vector == sources[0] => picked,
            Some((_, picked)) => second + picked,
            None if lane.is_undefined() => lanes
                .iter()
                .find_map(|lane| lane.vector)
                .map_or(0, |(_, picked)| picked),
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
            let len = b.info(vector).len;
            (0..len).all(|lane| {
                rest.get(lane as usize)
                    .is_some_and(|own| own.vector == Some((vector, lane)))
            })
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
