//! Puts the entry points of some modules in the order of a pipeline.

use crate::error::{Result, bail, error};
use crate::ir::Module;
use spirv::ExecutionModel;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Vertex,
    TessellationControl,
    TessellationEvaluation,
    Geometry,
    Task,
    Mesh,
    Fragment,
}

#[derive(Clone, Copy)]
pub struct Stage {
    pub kind: Kind,
    /// Indices into the modules, and into that one's entry points.
    pub module: usize,
    pub entry: usize,
}

impl Kind {
    fn of(model: u32) -> Option<Self> {
        Some(match ExecutionModel::from_u32(model)? {
            ExecutionModel::Vertex => Self::Vertex,
            ExecutionModel::TessellationControl => Self::TessellationControl,
            ExecutionModel::TessellationEvaluation => Self::TessellationEvaluation,
            ExecutionModel::Geometry => Self::Geometry,
            ExecutionModel::TaskEXT | ExecutionModel::TaskNV => Self::Task,
            ExecutionModel::MeshEXT | ExecutionModel::MeshNV => Self::Mesh,
            ExecutionModel::Fragment => Self::Fragment,
            _ => return None,
        })
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Vertex => "vertex",
            Self::TessellationControl => "tessellation control",
            Self::TessellationEvaluation => "tessellation evaluation",
            Self::Geometry => "geometry",
            Self::Task => "task",
            Self::Mesh => "mesh",
            Self::Fragment => "fragment",
        }
    }

    fn can_feed(self, next: Self) -> bool {
        match self {
            Self::Vertex => matches!(
                next,
                Self::TessellationControl | Self::Geometry | Self::Fragment
            ),
            Self::TessellationControl => next == Self::TessellationEvaluation,
            Self::TessellationEvaluation => matches!(next, Self::Geometry | Self::Fragment),
            Self::Task => next == Self::Mesh,
            Self::Geometry | Self::Mesh => next == Self::Fragment,
            Self::Fragment => false,
        }
    }

    /// Whether several invocations share the outputs, so that one may read what another wrote.
    pub fn shares_outputs(self) -> bool {
        matches!(self, Self::TessellationControl | Self::Mesh)
    }
}

pub fn in_order(modules: &[Module]) -> Result<Vec<Stage>> {
    let mut stages = Vec::new();
    for (index, module) in modules.iter().enumerate() {
        for (entry, point) in module.entry_points.iter().enumerate() {
            let Some(kind) = Kind::of(point.model) else {
                let name = module.globals.text(point.name);
                let error = error!(
                    Link,
                    "entry point {name:?} is no stage of a graphics pipeline"
                );
                return Err(error.in_module(index));
            };
            stages.push(Stage {
                kind,
                module: index,
                entry,
            });
        }
    }
    stages.sort_by_key(|stage| stage.kind);
    for pair in stages.windows(2) {
        let [first, second] = [pair[0].kind.name(), pair[1].kind.name()];
        if first == second {
            bail!(Link, "there are two {first} stages, and a pipeline has one");
        } else if !pair[0].kind.can_feed(pair[1].kind) {
            bail!(
                Link,
                "a {first} stage cannot be followed by a {second} stage"
            );
        }
    }
    Ok(stages)
}
