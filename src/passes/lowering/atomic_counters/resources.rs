//! Checks that an OpenGL module's resources have a Vulkan form, and a binding each to itself.

use super::Counter;
use crate::common::counters::CounterBuffer;
use crate::error::{Result, bail};
use crate::ir::{Class, Globals, Kind, Module, Op, Value};
use rustc_hash::FxHashMap;
use spirv::{Decoration, Dim};

/// OpenGL numbers each of these on its own, where Vulkan has one range of bindings for all.
#[derive(Clone, Copy, PartialEq)]
enum Resource {
    UniformBlock,
    StorageBlock,
    Sampler,
    Image,
    /// With the index of the buffer.
    Counters(usize),
}

/// Gives each resource a descriptor set and a binding. Returns whether one lacked them.
pub fn check_and_bind(
    module: &mut Module,
    counters: &[Counter],
    buffers: &[CounterBuffer],
) -> Result<bool> {
    let mut taken = FxHashMap::default();
    let mut changed = false;
    for variable in module.variables().collect::<Vec<_>>() {
        let globals = &mut module.globals;
        let Some(resource) = classify(globals, variable)? else {
            continue;
        };
        let place = [Decoration::DescriptorSet, Decoration::Binding]
            .map(|d| (d, globals.decoration_word(variable, d)));
        let mut decorations =
            globals.undecorated(globals[variable].decorations, Decoration::Location);
        for (decoration, _) in place.into_iter().filter(|(_, word)| word.is_none()) {
            globals.decorate(&mut decorations, None, decoration, &[0]);
        }
        changed |= globals[variable].decorations != decorations;
        globals[variable].decorations = decorations;
        let place = place.map(|(_, word)| word.unwrap_or(0));
        claim(globals, &mut taken, place, variable, resource)?;
    }
    for counter in counters {
        let CounterBuffer { set, binding, .. } = buffers[counter.buffer];
        let (globals, place) = (&module.globals, [set, binding]);
        let resource = Resource::Counters(counter.buffer);
        claim(globals, &mut taken, place, counter.variable, resource)?;
    }
    Ok(changed)
}

fn claim(
    globals: &Globals,
    taken: &mut FxHashMap<[u32; 2], (Value, Resource)>,
    place: [u32; 2],
    variable: Value,
    resource: Resource,
) -> Result {
    let &mut (other, kind) = taken.entry(place).or_insert((variable, resource));
    if kind == resource {
        return Ok(());
    }
    let remedy = match resource {
        Resource::Counters(_) => {
            "move the counters with --counter-set, --counter-binding-base or --counter-map"
        }
        _ => "give them different bindings in the source",
    };
    let ([set, binding], first, second) =
        (place, globals.describe(variable), globals.describe(other));
    bail!(
        Options,
        "{first} and {second} would share binding {binding} of set {set}; {remedy}"
    )
}

fn classify(globals: &Globals, variable: Value) -> Result<Option<Resource>> {
    let pointer = globals.info(globals[variable].ty);
    let (mut ty, mut dimensions) = (pointer.element, 0);
    while globals.info(ty).kind == Kind::Array {
        (ty, dimensions) = (globals.info(ty).element, dimensions + 1);
    }
    let name = globals.describe(variable);
    let image = match globals[ty].op {
        Op::TypeSampledImage => &globals[globals[ty].args[0]],
        _ => &globals[ty],
    };
    let resource = match (pointer.class, globals[ty].op) {
        (Class::UNIFORM, _) if !globals.is_decorated(ty, Decoration::BufferBlock) => {
            Resource::UniformBlock
        }
        (Class::UNIFORM | Class::STORAGE_BUFFER, _) => Resource::StorageBlock,
        (Class::UNIFORM_CONSTANT, Op::TypeImage) => Resource::Image,
        (Class::UNIFORM_CONSTANT, _) if globals.info(ty).kind == Kind::Opaque => Resource::Sampler,
        (Class::UNIFORM_CONSTANT, _) => bail!(
            Options,
            "Vulkan has no uniforms outside blocks; move {name} into a uniform block"
        ),
        _ => return Ok(None),
    };
    if dimensions > 1 {
        bail!(
            Options,
            "Vulkan has no arrays of arrays of resources; give {name} one dimension"
        );
    }
    if image.op == Op::TypeImage && image.args[1].number() == Dim::DimRect as u32 {
        bail!(
            Options,
            "Vulkan has no rectangle textures; make {name} two-dimensional and scale its coordinates"
        );
    }
    Ok(Some(resource))
}
