//! Lays out a stage's inputs or outputs in locations, and checks them against the other side.

use super::stages::{Kind as StageKind, Stage};
use crate::analysis::Path;
use crate::error::{Result, bail};
use crate::ir::{Class, Code, Globals, Kind, Module, Type, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spirv::{Capability, Decoration};
use std::ops::Range;

/// Far more than any device passes between stages.
const MAX_SCALARS: usize = 4_096;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Slot {
    is_patch: bool,
    location: u32,
    component: u32,
}

pub struct Varying {
    pub variable: Value,
    /// Whether the variable has an element for each vertex. `ty` is then that element's.
    pub is_arrayed: bool,
    pub ty: Type,
    /// A range of `Varyings::scalars`, in the order of the type.
    pub scalars: Range<usize>,
    /// Whether another entry point uses the variable too.
    pub is_shared: bool,
}

#[derive(Default)]
pub struct Varyings {
    pub list: Vec<Varying>,
    /// Each with the scalar or vector type that it is a lane of.
    pub scalars: Vec<(Slot, Type)>,
    positions: FxHashMap<Slot, usize>,
}

/// A part of a varying.
#[derive(Clone)]
pub struct Place {
    pub varying: usize,
    /// `None` for an index that is dynamic.
    pub indices: SmallVec<[Option<u32>; 4]>,
}

impl Varyings {
    /// `None` if the layout is not known, as with an array whose length is yet to be specialized.
    pub fn of(module: &Module, stage: Stage, class: Class) -> Option<Self> {
        let (globals, mut varyings) = (&module.globals, Self::default());
        for &variable in &module.entry_points[stage.entry].interface {
            let whole = globals.code().pointee(variable);
            let is_array = |ty| globals.info(ty).kind == Kind::Array;
            let block = globals.levels(whole).find(|&ty| !is_array(ty))?;
            let has =
                |kind| globals.is_decorated(variable, kind) || globals.is_decorated(block, kind);
            let is_known = varyings.position(variable).is_some();
            if globals.code().info(variable).class != class || has(Decoration::BuiltIn) || is_known
            {
                continue;
            }
            let is_patch = has(Decoration::Patch);
            let is_arrayed = match (stage.kind, class) {
                (StageKind::TessellationControl, _)
                | (StageKind::TessellationEvaluation, Class::INPUT) => !is_patch,
                (StageKind::Geometry, Class::INPUT) | (StageKind::Mesh, Class::OUTPUT) => true,
                _ => has(Decoration::PerVertexKHR),
            };
            let element = globals.info(whole).element;
            let ty = if is_arrayed { element } else { whole };
            let word = |decoration| globals.decoration_word(variable, decoration);
            if !has(Decoration::Location)
                || has(Decoration::PerViewNV)
                || has(Decoration::PassthroughNV)
                || is_arrayed && !is_array(whole)
            {
                return None;
            }
            let start = varyings.scalars.len();
            let mut slot = Slot {
                is_patch,
                location: word(Decoration::Location).unwrap_or(0),
                component: word(Decoration::Component).unwrap_or(0),
            };
            varyings.lay_out(globals, ty, &mut slot)?;
            let entries = module.entry_points.iter();
            let users = entries.filter(|entry| entry.interface.contains(&variable));
            varyings.list.push(Varying {
                variable,
                is_arrayed,
                ty,
                scalars: start..varyings.scalars.len(),
                is_shared: users.count() > 1,
            });
        }
        Some(varyings)
    }

    /// Moves `next` on to the first location that the type leaves free.
    fn lay_out(&mut self, globals: &Globals, ty: Type, next: &mut Slot) -> Option<()> {
        let info = globals.info(ty);
        let is_too_far = next.location.max(next.component) > u16::MAX.into();
        if info.len == 0 || self.scalars.len() > MAX_SCALARS || is_too_far {
            return None;
        }
        if info.has_lanes() {
            let size = u32::from(info.width).div_ceil(32);
            for at in (0..info.len).map(|lane| next.component + lane * size) {
                let slot = Slot {
                    location: next.location + at / 4,
                    component: at % 4,
                    ..*next
                };
                if self.positions.insert(slot, self.scalars.len()).is_some() {
                    return None;
                }
                self.scalars.push((slot, ty));
            }
            next.location += (next.component + info.len * size).div_ceil(4);
            return Some(());
        }
        (0..info.len).try_for_each(|index| {
            if info.kind == Kind::Struct {
                let word = |decoration| {
                    let parameters = globals.member_decoration(ty, Some(index), decoration)?;
                    globals.as_word(*parameters.first()?)
                };
                next.location = word(Decoration::Location).unwrap_or(next.location);
                next.component = word(Decoration::Component).unwrap_or(0);
            }
            self.lay_out(globals, globals.part_type(ty, index)?, next)
        })
    }

    /// The scalar here that has the location and component of `scalar` in `other`.
    pub fn matching(&self, other: &Self, scalar: usize) -> Option<usize> {
        self.positions.get(&other.scalars[scalar].0).copied()
    }

    /// The index of the varying that a scalar is part of.
    pub fn owner(&self, scalar: usize) -> usize {
        self.list.partition_point(|own| own.scalars.end <= scalar)
    }

    pub fn varying_of(&self, scalar: usize) -> &Varying {
        &self.list[self.owner(scalar)]
    }

    fn position(&self, variable: Value) -> Option<usize> {
        self.list.iter().position(|own| own.variable == variable)
    }

    /// The part of a varying that a pointer points to, if any.
    pub fn place(&self, code: Code, pointer: Value) -> Option<Place> {
        let path = (code.info(pointer).kind == Kind::Pointer).then(|| Path::of(code, pointer))?;
        let varying = self.position(path.root)?;
        let indices = path.indices.iter().map(|&index| code.globals.index(index));
        let indices = indices.collect();
        Some(Place { varying, indices })
    }

    /// Whether a place is anything but a whole array of vertices.
    pub fn is_in_one_vertex(&self, place: &Place) -> bool {
        !self.list[place.varying].is_arrayed || !place.indices.is_empty()
    }

    /// The scalars that a place may be: a range for each choice of its dynamic indices.
    pub fn ranges(&self, globals: &Globals, place: &Place) -> Vec<Range<usize>> {
        let varying = &self.list[place.varying];
        let mut parts = vec![(varying.scalars.start, varying.ty)];
        for &wanted in place.indices.iter().skip(varying.is_arrayed.into()) {
            for (mut start, ty) in std::mem::take(&mut parts) {
                for (index, part) in part_types(globals, ty).enumerate() {
                    if wanted.is_none_or(|wanted| wanted as usize == index) {
                        parts.push((start, part));
                    }
                    start += count_scalars(globals, part);
                }
            }
        }
        let range = |(start, ty)| start..start + count_scalars(globals, ty);
        parts.into_iter().map(range).collect()
    }
}

pub fn part_types(globals: &Globals, ty: Type) -> impl Iterator<Item = Type> {
    (0..globals.info(ty).len).filter_map(move |index| globals.part_type(ty, index))
}

pub fn count_scalars(globals: &Globals, ty: Type) -> usize {
    let count = |part| count_scalars(globals, part);
    match globals.info(ty).kind {
        Kind::Scalar => 1,
        _ => part_types(globals, ty).map(count).sum(),
    }
}

/// The outputs of one stage and the inputs of the next.
pub struct Link {
    pub stages: [Stage; 2],
    pub outputs: Varyings,
    pub inputs: Varyings,
}

impl Link {
    pub fn of(modules: &[Module], stages: [Stage; 2]) -> Option<Self> {
        // Such a stage reads and writes without an instruction.
        let passes_through = |stage: &Stage| {
            let target = &modules[stage.module].globals.target;
            stage.kind == StageKind::Geometry && target.has(Capability::GeometryShaderPassthroughNV)
        };
        if stages.iter().any(passes_through) {
            return None;
        }
        Some(Self {
            stages,
            outputs: Varyings::of(&modules[stages[0].module], stages[0], Class::OUTPUT)?,
            inputs: Varyings::of(&modules[stages[1].module], stages[1], Class::INPUT)?,
        })
    }

    /// An output may have more lanes than its input. An input may lack an output unless one of its
    /// scalars `is_read`.
    pub fn check(&self, modules: &[Module], is_read: impl Fn(usize) -> bool) -> Result {
        let [writer, reader] = self.stages.map(|stage| &modules[stage.module].globals);
        let [from, to] = self.stages.map(|stage| stage.kind.name());
        let number = |globals: &Globals, ty| (globals.info(ty).scalar, globals.info(ty).width);
        for (index, &(slot, ty)) in self.inputs.scalars.iter().enumerate() {
            let written = |scalar| {
                let output = self.outputs.matching(&self.inputs, scalar)?;
                Some(self.outputs.scalars[output].1)
            };
            let earlier_lane = || {
                index.checked_sub(1).filter(|&before| {
                    self.inputs.scalars[before].0.location == slot.location
                        && self.inputs.owner(before) == self.inputs.owner(index)
                })
            };
            let found = match written(index) {
                Some(own) if number(writer, own) == number(reader, ty) => continue,
                own => own.or_else(|| written(earlier_lane()?)),
            };
            let input = self.inputs.varying_of(index);
            if found.is_some() || input.scalars.clone().any(&is_read) {
                let found = found.map_or("nothing".into(), |own| writer.glsl_name(own));
                let name = reader.describe(input.variable);
                bail!(
                    Link,
                    "at location {}, the {from} stage writes {found} but the {to} stage reads {} ({name})",
                    slot.location,
                    reader.glsl_name(ty)
                );
            }
        }
        Ok(())
    }
}
