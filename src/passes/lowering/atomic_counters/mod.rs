//! Turns OpenGL's atomic counters into elements of storage buffers, which Vulkan has instead.
//!
//! ```text
//! layout(binding = 1, offset = 12) uniform atomic_uint g[2][3];
//! g[i][2]   →   buffer1.counters[3 + 3 * i + 2]
//! ```
//!
//! Only pointers and semantics change. `OpAtomicIDecrement` needs no care, since front ends already
//! subtract one from its result.

mod opengl;
mod resources;

use crate::common::counters::{Choice, CounterBindings, CounterBuffer};
use crate::error::{Result, bail};
use crate::ir::{
    Args, Builder, Class, Code, Effect, Globals, Inst, Kind, Module, Op, Scalar, Type, Value,
};
use crate::passes::module::inline;
use crate::spv::{Version, words_from_string};
use rustc_hash::FxHashMap;
use spirv::{Capability, Decoration, MemorySemantics};

const COUNTER_BYTES: u32 = 4;

#[derive(Clone)]
pub struct Lowered {
    pub buffers: Vec<CounterBuffer>,
    /// Whether the shader reads a `FragCoord` whose origin has moved to the upper left.
    pub flips_frag_coord: bool,
    pub changed: bool,
}

/// The buffer and the first element of each counter variable.
type Places = FxHashMap<Value, (Value, u32)>;

struct Counter {
    variable: Value,
    /// Where it starts in its buffer, in counters.
    first: u32,
    /// An index into `Lowered::buffers`.
    buffer: usize,
}

pub fn run(module: &mut Module, bindings: &CounterBindings) -> Result<Lowered> {
    let (counters, buffers) = assign_buffers(module, bindings)?;
    let mut changed = resources::check_and_bind(module, &counters, &buffers)?;
    // Passing a pointer into a buffer would need variable pointers.
    let takes_counter = |code: Code| code.func.params.iter().any(|&own| is_counter(code, own));
    changed |= inline::dissolve(module, takes_counter)?;

    let declare = |buffer| declare_buffer(&mut module.globals, buffer);
    let variables: Vec<Value> = buffers.iter().map(declare).collect();
    let place = |counter: &Counter| (counter.variable, (variables[counter.buffer], counter.first));
    let places = counters.iter().map(place).collect();
    for index in module.trees() {
        let mut stray = None;
        changed |= module.edit(index, |b| lower_function(b, &places, &mut stray));
        if let Some(op) = stray.map(Op::ir_name) {
            bail!(
                Options,
                "a counter is used by Op{op}; only atomic operations and calls can be lowered"
            );
        }
    }
    changed |= replace_declarations(module, &counters, &variables);
    let conversion = opengl::convert(module)?;
    Ok(Lowered {
        buffers,
        flips_frag_coord: conversion.flips_frag_coord,
        changed: changed || conversion.changed,
    })
}

fn is_counter(code: Code, pointer: Value) -> bool {
    code.info(pointer).class == Class::ATOMIC_COUNTER
}

fn assign_buffers(
    module: &Module,
    bindings: &CounterBindings,
) -> Result<(Vec<Counter>, Vec<CounterBuffer>)> {
    let (globals, code) = (&module.globals, module.globals.code());
    let (mut counters, mut buffers) = (Vec::new(), Vec::<CounterBuffer>::new());
    for variable in module.variables().filter(|&own| is_counter(code, own)) {
        let name = globals.describe(variable);
        let [counter_binding, offset] = [Decoration::Binding, Decoration::Offset]
            .map(|d| globals.decoration_word(variable, d).unwrap_or(0));
        let end = counters_in(globals, code.pointee(variable))
            .and_then(|count| count.checked_mul(COUNTER_BYTES)?.checked_add(offset));
        let Some(bytes) = end.filter(|_| offset % COUNTER_BYTES == 0) else {
            bail!(
                Options,
                "counter {name} must be a 32-bit integer or an array of them, with a constant size and an offset that is a multiple of 4"
            );
        };
        let place = match &bindings.0 {
            Choice::Offset { set, base } => Some(*set).zip(base.checked_add(counter_binding)),
            Choice::Table(table) => table.get(&counter_binding).copied(),
        };
        let Some((set, binding)) = place else {
            bail!(
                Options,
                "counter {name} has binding {counter_binding}, which has no place; add --counter-map {counter_binding}=SET:BINDING"
            );
        };
        let is_same = |buffer: &CounterBuffer| buffer.counter_binding == counter_binding;
        let buffer = buffers.iter().position(is_same).unwrap_or_else(|| {
            buffers.push(CounterBuffer {
                counter_binding,
                set,
                binding,
                bytes,
            });
            buffers.len() - 1
        });
        buffers[buffer].bytes = buffers[buffer].bytes.max(bytes);
        counters.push(Counter {
            variable,
            first: offset / COUNTER_BYTES,
            buffer,
        });
    }
    Ok((counters, buffers))
}

fn counters_in(globals: &Globals, ty: Type) -> Option<u32> {
    let info = globals.info(ty);
    match info.kind {
        Kind::Array if info.len > 0 => counters_in(globals, info.element)?.checked_mul(info.len),
        Kind::Scalar if (info.scalar, info.width) == (Scalar::Unsigned, 32) => Some(1),
        _ => None,
    }
}

/// How to declare a storage buffer. A module may not mix the two forms, so this follows the buffers
/// that it has, or else its version.
fn buffer_form(globals: &Globals) -> (Class, Decoration) {
    let any = |holds: &dyn Fn(Value) -> bool| (0..globals.len()).map(Value::global).any(holds);
    let is_modern = any(&|ty| globals.info(ty.as_type()).class == Class::STORAGE_BUFFER)
        || globals.target.version >= Version::V1_3
            && !any(&|ty| globals.is_decorated(ty, Decoration::BufferBlock));
    match is_modern {
        true => (Class::STORAGE_BUFFER, Decoration::Block),
        false => (Class::UNIFORM, Decoration::BufferBlock),
    }
}

/// Declares `struct { uint counters[]; }`.
fn declare_buffer(globals: &mut Globals, buffer: &CounterBuffer) -> Value {
    let (class, block) = buffer_form(globals);
    let uint = globals.uint_type();
    let mut array = Inst::new(Op::TypeRuntimeArray, Type::NONE, [uint.into()]);
    let decorations = &mut array.decorations;
    globals.decorate(decorations, None, Decoration::ArrayStride, &[COUNTER_BYTES]);
    let array = globals.intern_with(array, Globals::declare);

    let mut structure = Inst::new(Op::TypeStruct, Type::NONE, [array]);
    let decorations = &mut structure.decorations;
    globals.decorate(decorations, None, block, &[]);
    globals.decorate(decorations, Some(0), Decoration::Offset, &[0]);
    let name = format!("Counters{}", buffer.counter_binding);
    structure.name = globals.add_name(&words_from_string(&name));
    let structure = globals.declare(structure);

    let pointer = globals.pointer_type(class, structure.as_type());
    let mut variable = Inst::new(Op::Variable, pointer, [Value::literal(class.0)]);
    let decorations = &mut variable.decorations;
    globals.decorate(decorations, None, Decoration::DescriptorSet, &[buffer.set]);
    globals.decorate(decorations, None, Decoration::Binding, &[buffer.binding]);
    globals.declare(variable)
}

/// `stray` gets the opcode of an instruction that uses a counter but cannot be lowered.
fn lower_function(b: &mut Builder, places: &Places, stray: &mut Option<Op>) -> bool {
    let mut changed = false;
    b.rewrite_all(|b, value| {
        let op = b.func[value].op;
        if matches!(op, Op::AccessChain | Op::CopyObject) && is_counter(b.code(), value) {
            changed = true;
            return;
        }
        changed |= convert_semantics(b, value);
        if op.effect() == Effect::Atomic
            && let Some(element) = element_pointer(b, b.func[value].args[0], places)
        {
            b.func.set_arg(value, 0, element);
            changed = true;
        }
        let args = b.func.args(value);
        if !op.is_debug() && args.iter().any(|&arg| is_counter(b.code(), arg)) {
            *stray = Some(op);
        }
        b.place(value);
    });
    changed
}

/// Where a pointer starts, and its derefs from the last to the first. Unlike `Path`, this sees
/// through copies, which no pass has removed yet.
fn derefs(code: Code, mut pointer: Value) -> (Value, Args) {
    let mut steps = Args::new();
    while matches!(code.inst(pointer).op, Op::AccessChain | Op::CopyObject) {
        steps.extend((code.func[pointer].op == Op::AccessChain).then_some(pointer));
        pointer = code.func[pointer].args[0];
    }
    (pointer, steps)
}

fn element_pointer(b: &mut Builder, pointer: Value, places: &Places) -> Option<Value> {
    let (variable, steps) = derefs(b.code(), pointer);
    let &(buffer, first) = places.get(&variable)?;
    let (uint, mut element) = (b.globals.uint_type(), b.globals.uint(first));
    for step in steps {
        let mut index = b.func[step].args[1];
        if b.ty(index) != uint {
            let op = match b.info(index).width {
                32 => Op::Bitcast,
                _ => Op::UConvert,
            };
            index = b.emit(op, uint, &[index]);
        }
        let stride = counters_in(b.globals, b.code().pointee(step))?;
        let stride = b.globals.uint(stride);
        let offset = b.emit(Op::IMul, uint, &[index, stride]);
        element = b.emit(Op::IAdd, uint, &[offset, element]);
    }
    let member = b.globals.uint(0);
    let array = b.deref(buffer, member)?;
    b.deref(array, element)
}

/// Makes memory semantics that name counter memory name buffer memory instead. They get a new
/// constant, since the old one may have other users.
fn convert_semantics(b: &mut Builder, value: Value) -> bool {
    let slots = match b.func[value].op {
        Op::MemoryBarrier => 1..2,
        Op::AtomicCompareExchange | Op::AtomicCompareExchangeWeak => 2..4,
        op if op == Op::ControlBarrier || op.effect() == Effect::Atomic => 2..3,
        _ => return false,
    };
    let mut changed = false;
    for slot in slots {
        let old = b.func.args(value)[slot];
        let semantics = MemorySemantics::from_bits_retain(b.globals.index(old).unwrap_or(0));
        if semantics.contains(MemorySemantics::ATOMIC_COUNTER_MEMORY) {
            let mut new = semantics - MemorySemantics::ATOMIC_COUNTER_MEMORY;
            // A relaxed operation names no memory.
            new.set(MemorySemantics::UNIFORM_MEMORY, !new.is_empty());
            b.func
                .set_arg(value, slot, b.globals.scalar(b.ty(old), new.bits().into()));
            changed = true;
        }
    }
    changed
}

fn replace_declarations(module: &mut Module, counters: &[Counter], buffers: &[Value]) -> bool {
    for counter in counters {
        module.add_beside(counter.variable, buffers[counter.buffer]);
    }
    module.remove_extension("SPV_KHR_shader_atomic_counter_ops");
    let globals = &mut module.globals;
    let code = globals.code();
    // Types stay only if they are used, which those of the counters no longer are.
    module.kept.retain(|&global| {
        !is_counter(code, global) && globals.info(global.as_type()).kind == Kind::None
    });
    for entry in &mut module.entry_points {
        entry.interface.retain(|&own| !is_counter(code, own));
    }
    let target = &mut globals.target;
    let unwanted = [Capability::AtomicStorage, Capability::AtomicStorageOps].map(|own| own as u32);
    let had_capability = unwanted.iter().any(|own| target.capabilities.contains(own));
    target.capabilities.retain(|own| !unwanted.contains(own));
    if had_capability {
        target.require(Capability::Shader);
    }
    had_capability || !counters.is_empty()
}
