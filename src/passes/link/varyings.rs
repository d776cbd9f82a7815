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
            let block = std::iter::successors(Some(whole), |&ty| {
                (globals.info(ty).kind == Kind::Array).then(|| globals.info(ty).element)
            })
            .last()?;
            let has = |decoration| {
                globals.is_decorated(variable, decoration)
                    || globals.is_decorated(block, decoration)
            };
            let is_known = varyings
                .list
                .iter()
                .any(|varying| varying.variable == variable);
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
            let ty = if is_arrayed {
                globals.info(whole).element
            } else {
                whole
            };
            let word = |decoration| globals.decoration_word(variable, decoration);
            if !has(Decoration::Location)
                || has(Decoration::PerViewNV)
                || has(Decoration::PassthroughNV)
                || is_arrayed && globals.info(whole).kind != Kind::Array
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
            let users = module
                .entry_points
                .iter()
                .filter(|entry| entry.interface.contains(&variable));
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
        if info.len == 0
            || self.scalars.len() > MAX_SCALARS
            || next.location.max(next.component) > u16::MAX.into()
        {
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
                    globals.as_word(
                        *globals
                            .member_decoration(ty, Some(index), decoration)?
                            .first()?,
                    )
                };
                next.location = word(Decoration::Location).unwrap_or(next.location);
                next.component = word(Decoration::Component).unwrap_or(0);
            }
            self.lay_out(globals, globals.part_type(ty, index)?, next)
        })
    }

    /// Which of these scalars meets one of the other side.
    pub fn matching(&self, other: &Self, scalar: usize) -> Option<usize> {
        self.positions.get(&other.scalars[scalar].0).copied()
    }

    pub fn owner(&self, scalar: usize) -> usize {
        self.list
            .partition_point(|varying| varying.scalars.end <= scalar)
    }

    /// The part of a varying that a pointer is to, if it is to one.
    pub fn place(&self, code: Code, pointer: Value) -> Option<Place> {
        let path = Path::of(
            code,
            Some(pointer).filter(|&pointer| code.info(pointer).kind == Kind::Pointer)?,
        );
        let varying = self
            .list
            .iter()
            .position(|varying| varying.variable == path.root)?;
        Some(Place {
            varying,
            indices: path
                .indices
                .iter()
                .map(|&index| code.globals.index(index))
                .collect(),
        })
    }

    /// The scalars that a place may be: a range for each choice of its dynamic indices.
    pub fn ranges(&self, globals: &Globals, place: &Place) -> Vec<Range<usize>> {
        let varying = &self.list[place.varying];
        let mut parts = vec![(varying.scalars.start, varying.ty)];
        for &wanted in place.indices.iter().skip(varying.is_arrayed.into()) {
            for (mut start, ty) in std::mem::take(&mut parts) {
                for (index, part) in part_types(globals, ty).enumerate() {
                    parts.extend(
                        wanted
                            .is_none_or(|wanted| wanted as usize == index)
                            .then_some((start, part)),
                    );
                    start += count_scalars(globals, part);
                }
            }
        }
        parts
            .into_iter()
            .map(|(start, ty)| start..start + count_scalars(globals, ty))
            .collect()
    }
}

pub fn part_types(globals: &Globals, ty: Type) -> impl Iterator<Item = Type> {
    (0..globals.info(ty).len).filter_map(move |index| globals.part_type(ty, index))
}

pub fn count_scalars(globals: &Globals, ty: Type) -> usize {
    match globals.info(ty).kind {
        Kind::Scalar => 1,
        _ => part_types(globals, ty)
            .map(|part| count_scalars(globals, part))
            .sum(),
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

    /// An output may have more lanes than its input. An input may lack an output unless one of its scalars `is_read`.
    pub fn check(&self, modules: &[Module], is_read: impl Fn(usize) -> bool) -> Result {
        let [writer, reader] = self.stages.map(|stage| &modules[stage.module].globals);
        let [from, to] = self.stages.map(|stage| stage.kind.name());
        let number = |globals: &Globals, ty| (globals.info(ty).scalar, globals.info(ty).width);
        for (index, &(slot, ty)) in self.inputs.scalars.iter().enumerate() {
            let written = |scalar| {
                self.outputs
                    .matching(&self.inputs, scalar)
                    .map(|scalar| self.outputs.scalars[scalar].1)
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
            if found.is_some()
                || self.inputs.list[self.inputs.owner(index)]
                    .scalars
                    .clone()
                    .any(&is_read)
            {
                let found = found.map_or("nothing".into(), |own| writer.glsl_name(own));
                let name = reader.describe(self.inputs.list[self.inputs.owner(index)].variable);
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
