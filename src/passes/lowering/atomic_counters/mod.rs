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
use crate::ir::{Args, Builder, Class, Code, Effect, Globals, Inst, Kind, Module, Op, Type, Value};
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
    let takes_counter = |code: Code| {
        code.func
            .params
            .iter()
            .any(|&param| is_counter(code, param))
    };
    changed |= inline::dissolve(module, takes_counter)?;

    let variables: Vec<Value> = buffers
        .iter()
        .map(|buffer| declare_buffer(&mut module.globals, buffer))
        .collect();
    let places = counters
        .iter()
        .map(|counter| (counter.variable, (variables[counter.buffer], counter.first)))
        .collect();
    for index in module.trees() {
        let mut result = Ok(());
        changed |= module.edit(index, |b| {
            lower_function(b, &places)
                .map_err(|error| result = Err(error))
                .unwrap_or(false)
        });
        result?;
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
    for variable in module
        .variables()
        .filter(|&variable| is_counter(code, variable))
    {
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
            Choice::Offset { set, base } => base
                .checked_add(counter_binding)
                .map(|binding| (*set, binding)),
            Choice::Table(table) => table.get(&counter_binding).copied(),
        };
        let Some((set, binding)) = place else {
            bail!(
                Options,
                "counter {name} has binding {counter_binding}, which has no place; add --counter-map {counter_binding}=SET:BINDING"
            );
        };
        let buffer = buffers
            .iter()
            .position(|buffer| buffer.counter_binding == counter_binding)
            .unwrap_or_else(|| {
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
        _ => (globals[ty].op == Op::TypeInt && globals.args(ty)[..] == [32, 0].map(Value::literal))
            .then_some(1),
    }
}

/// The form of the module's own buffers, since it may not have both, or else that of its version.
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
    let mut array = Inst::new(
        Op::TypeRuntimeArray,
        Type::NONE,
        [globals.uint_type().into()],
    );
    globals.decorate(
        &mut array.decorations,
        None,
        Decoration::ArrayStride,
        &[COUNTER_BYTES],
    );
    let mut structure = Inst::new(
        Op::TypeStruct,
        Type::NONE,
        [globals.intern_with(array, Globals::declare)],
    );
    globals.decorate(&mut structure.decorations, None, block, &[]);
    globals.decorate(
        &mut structure.decorations,
        Some(0),
        Decoration::Offset,
        &[0],
    );
    structure.name = globals.add_name(&words_from_string(&format!(
        "Counters{}",
        buffer.counter_binding
    )));
    let structure = globals.declare(structure);
    let mut variable = Inst::new(
        Op::Variable,
        globals.pointer_type(class, structure.as_type()),
        [Value::literal(class.0)],
    );
    globals.decorate(
        &mut variable.decorations,
        None,
        Decoration::DescriptorSet,
        &[buffer.set],
    );
    globals.decorate(
        &mut variable.decorations,
        None,
        Decoration::Binding,
        &[buffer.binding],
    );
    globals.declare(variable)
}

/// `places` has the buffer and the first element of each counter variable.
fn lower_function(b: &mut Builder, places: &FxHashMap<Value, (Value, u32)>) -> Result<bool> {
    let (mut changed, mut stray) = (false, None);
    b.rewrite_each(
        |_| true,
        |b, value| {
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
            if !op.is_debug()
                && b.func
                    .args(value)
                    .iter()
                    .any(|&arg| is_counter(b.code(), arg))
            {
                stray = Some(op);
            }
            b.place(value);
        },
    );
    match stray {
        Some(op) => bail!(
            Options,
            "a counter is used by Op{}; only atomic operations and calls can be lowered",
            op.ir_name()
        ),
        None => Ok(changed),
    }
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

fn element_pointer(
    b: &mut Builder,
    pointer: Value,
    places: &FxHashMap<Value, (Value, u32)>,
) -> Option<Value> {
    let (variable, steps) = derefs(b.code(), pointer);
    let &(buffer, first) = places.get(&variable)?;
    let (uint, mut element) = (b.globals.uint_type(), b.globals.uint(first));
    for step in steps {
        let mut index = b.func[step].args[1];
        if b.ty(index) != uint {
            index = b.emit(
                if b.info(index).width == 32 {
                    Op::Bitcast
                } else {
                    Op::UConvert
                },
                uint,
                &[index],
            );
        }
        let stride = b
            .globals
            .uint(counters_in(b.globals, b.code().pointee(step))?);
        let offset = b.emit(Op::IMul, uint, &[index, stride]);
        element = b.emit(Op::IAdd, uint, &[offset, element]);
    }
    let member = b.globals.uint(0);
    let array = b.deref(buffer, member)?;
    b.deref(array, element)
}

/// What ordered counters now has to order buffers. The old constant may have other users.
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
    let globals = &mut module.globals;
    let code = globals.code();
    // Types stay only if they are used, which those of the counters no longer are.
    module.kept.retain(|&global| {
        !is_counter(code, global) && globals.info(global.as_type()).kind == Kind::None
    });
    module.entry_points.iter_mut().for_each(|entry| {
        entry
            .interface
            .retain(|&variable| !is_counter(code, variable))
    });
    module.preamble.retain(|inst| {
        inst.op != Op::Extension
            || globals.text(inst.args[0]) != "SPV_KHR_shader_atomic_counter_ops"
    });
    let had_capability = globals.target.has(Capability::AtomicStorage)
        || globals.target.has(Capability::AtomicStorageOps);
    let unwanted = [
        Capability::AtomicStorage as u32,
        Capability::AtomicStorageOps as u32,
    ];
    globals
        .target
        .capabilities
        .retain(|capability| !unwanted.contains(capability));
    if had_capability {
        globals.target.require(Capability::Shader);
    }
    had_capability || !counters.is_empty()
}
