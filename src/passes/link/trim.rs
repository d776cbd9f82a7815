//! Removes the outputs, and the parts of outputs, that the next stage does not read.
//!
//! | The output is | It |
//! |---|---|
//! | Unread, and no input is declared for it | Goes, or becomes `Private` if its stage reads it back |
//! | Vectors, of which some lanes are unread | Gets narrower on both sides |
//! | Anything else | Keeps its type, but nothing is computed for the unread parts |

use super::reads::scalars_read;
use super::varyings::{Link, Varying, count_scalars, part_types};
use super::writes::Writes;
use crate::analysis::{Use, all_lanes, mask_of, may_gain_user, module_variable_uses, root_of};
use crate::ir::{Args, Builder, Class, Code, Flags, Inst, Kind, Label, Module, Op, Store, Value};
use crate::passes::variables::shrink::narrow_global;
use crate::passes::{Options, Preserve};
use spirv::Decoration;

/// `optimize` gets the writing stage's module, to remove the code that fed what has gone.
pub fn run(
    modules: &mut [Module],
    link: &Link,
    options: &Options,
    optimize: impl FnOnce(&mut Module),
) {
    let [writer, reader] = link.stages.map(|stage| stage.module);
    let is_read = scalars_read(&modules[reader], &link.inputs);
    let writes = Writes::of(&modules[writer], &link.outputs);
    let input = |output: usize| link.inputs.matching(&link.outputs, output);
    let has_reader = |output: usize| input(output).is_some_and(|input| is_read[input]);
    let mut is_needed: Vec<bool> = (0..link.outputs.scalars.len()).map(has_reader).collect();
    let may_reshape = !options.preserve.contains(Preserve::INTERFACE);
    for (output, usage) in link.outputs.list.iter().zip(&writes.usages) {
        let globals = &modules[writer].globals;
        let block = globals.leaf_type(output.ty);
        let has_offset = |global: Value| globals.is_decorated(global, Decoration::Offset);
        let is_captured = has_offset(output.variable) || has_offset(block.into());
        // A `Private` variable can have neither a block's decorations nor storage-only types.
        let is_read_back = usage.is_loaded
            && (link.stages[0].kind.shares_outputs()
                || globals.is_decorated(block, Decoration::Block)
                || !globals.info(block).is_plain_data());
        let has_input = output.scalars.clone().any(|scalar| input(scalar).is_some());
        let is_fixed = is_captured || is_read_back || !is_replaceable(&modules[writer], output);
        if !is_fixed && !has_input && may_reshape {
            make_private(&mut modules[writer], output.variable);
        } else if is_fixed || usage.is_loaded || usage.is_opaque {
            is_needed[output.scalars.clone()].fill(true);
        } else if may_reshape {
            narrow(modules, link, output, &is_needed[output.scalars.clone()]);
        }
    }
    // Masks tell the passes which lanes are unread. But a whole store is shorter than a partial one.
    edit_stores(&mut modules[writer], link, &is_needed, drop_unread_parts);
    optimize(&mut modules[writer]);
    edit_stores(&mut modules[writer], link, &is_needed, drop_needless_mask);
}

/// Whether a condition holds for each use of a global variable.
fn all_uses(module: &Module, variable: Value, holds: impl Fn(Code, &Inst, Use) -> bool) -> bool {
    let mut all = true;
    let is_wanted = |_: Code, own| own == variable;
    module_variable_uses(module, is_wanted, |code, _, user, role| {
        all &= holds(code, user, role)
    });
    all
}

/// Whether loads and stores are all the uses of an output, so that it can be replaced.
fn is_replaceable(module: &Module, output: &Varying) -> bool {
    let is_plain = |code: Code, user: &Inst, role| {
        role == Use::Load || role == Use::Store && may_gain_user(code, user.args[1])
    };
    !output.is_shared && all_uses(module, output.variable, is_plain)
}

/// The optimizer then removes it, or keeps it in registers.
fn make_private(module: &mut Module, output: Value) {
    let globals = &mut module.globals;
    let ty = globals.pointer_type(Class::PRIVATE, globals.code().pointee(output));
    let mut args = globals.copy_args(output);
    args[0] = Value::literal(Class::PRIVATE.0);
    let inst = Inst {
        ty,
        args: globals.list(&args),
        flags: globals[output].flags & Flags::RELAXED,
        decorations: Default::default(),
        ..globals[output]
    };
    let private = globals.declare(inst);
    let is_loaded = !all_uses(module, output, |_, _, role| role == Use::Store);
    module.edit_trees(|b| {
        b.rewrite_all(|b, value| {
            let inst = &b.func[value];
            let is_dead = !is_loaded
                && matches!(inst.op, Op::Store | Op::AccessChain)
                && root_of(b.code(), inst.args[0]) == output;
            if !is_dead {
                b.place(value);
            }
        });
        b.func
            .substitute(Label::BODY, |value| (value == output).then_some(private));
        b.rewrite_op(Op::AccessChain, |b, deref| {
            b.follow_base_class(deref);
            b.place(deref);
        });
        true
    });
    module.replace_variable(output, is_loaded.then_some(private));
}

fn narrow(modules: &mut [Module], link: &Link, output: &Varying, is_needed: &[bool]) -> Option<()> {
    let [writer, reader] = link.stages.map(|stage| stage.module);
    let matching = |scalar| link.inputs.matching(&link.outputs, scalar);
    let input = link.inputs.varying_of(matching(output.scalars.start)?);
    let len = narrowable_lanes(&modules[writer], output)?;
    let inputs = output.scalars.clone().map(matching);
    let are_alike = narrowable_lanes(&modules[reader], input) == Some(len)
        && inputs.eq(input.scalars.clone().map(Some));
    let needed = (0..).zip(is_needed).filter(|(_, needed)| **needed);
    let lanes = mask_of(needed.map(|(scalar, _)| scalar % len));
    if are_alike && lanes != 0 && lanes != all_lanes(len) {
        narrow_global(&mut modules[writer], output.variable, lanes);
        narrow_global(&mut modules[reader], input.variable, lanes);
    }
    Some(())
}

/// The length of a varying's vectors, if it is a vector or an array of them that can lose lanes.
fn narrowable_lanes(module: &Module, varying: &Varying) -> Option<u32> {
    let globals = &module.globals;
    let leaf = globals.info(globals.leaf_type(varying.ty));
    let is_array = |ty| globals.info(ty).kind != Kind::Matrix && globals.info(ty).len > 0;
    let mut levels = globals.levels(globals.code().pointee(varying.variable));
    let is_plain = levels.all(is_array) && leaf.is_plain_data() && leaf.width <= 32;
    let fits = leaf.kind == Kind::Vector && is_plain && !varying.is_shared;
    (fits && all_uses(module, varying.variable, is_vector_access)).then_some(leaf.len)
}

/// Whether a use loads or stores one vector, or one lane at a constant index.
fn is_vector_access(code: Code, user: &Inst, role: Use) -> bool {
    matches!(role, Use::Load | Use::Store)
        && match code.globals.info(code.pointee(user.args[0])).kind {
            Kind::Scalar => code.globals.is_constant(code.inst(user.args[0]).args[1]),
            kind => kind == Kind::Vector,
        }
}

/// Lets `edit` place each store to an output, given which of the stored scalars may be needed.
fn edit_stores(
    module: &mut Module,
    link: &Link,
    is_needed: &[bool],
    edit: impl Fn(&mut Builder, Value, &[bool]),
) {
    module.edit_trees(|b| {
        b.rewrite_op(Op::Store, |b, store| {
            let Store { pointer, value, .. } = b.func[store].as_store();
            let place = link.outputs.place(b.code(), pointer);
            let Some(place) = place.filter(|place| link.outputs.is_in_one_vertex(place)) else {
                return b.place(store);
            };
            let ranges = link.outputs.ranges(b.globals, &place);
            let is_any_needed = |scalar| ranges.iter().any(|range| is_needed[range.start + scalar]);
            let scalars = 0..count_scalars(b.globals, b.ty(value));
            edit(b, store, &Vec::from_iter(scalars.map(is_any_needed)));
        });
        true
    });
}

fn drop_unread_parts(b: &mut Builder, store: Value, is_needed: &[bool]) {
    let (data, mask) = (b.func[store].args[1], b.func[store].args[2].number());
    if b.info(data).kind != Kind::Vector {
        let data = without_unread_parts(b, data, is_needed);
        b.func.set_arg(store, 1, data);
    } else if is_needed.contains(&false) && b.info(data).is_plain_data() {
        let mask = Value::literal(mask & lanes_needed(is_needed));
        b.func.set_arg(store, 2, mask);
    }
    if is_needed.contains(&true) && !b.func[store].as_store().is_empty() {
        b.place(store);
    }
}

fn drop_needless_mask(b: &mut Builder, store: Value, is_needed: &[bool]) {
    if lanes_needed(is_needed) & !b.func[store].as_store().mask.number() == 0 {
        b.func.set_arg(store, 2, Inst::WHOLE);
    }
    b.place(store);
}

fn lanes_needed(is_needed: &[bool]) -> u32 {
    let needed = (0..32).zip(is_needed).filter(|(_, needed)| **needed);
    mask_of(needed.map(|(lane, _)| lane))
}

/// Makes the unread parts of a constructed value undefined.
fn without_unread_parts(b: &mut Builder, value: Value, mut is_needed: &[bool]) -> Value {
    let (inst, info) = (*b.inst(value), b.info(value));
    if !value.is_local() || !info.is_plain_data() || !is_needed.contains(&false) {
        return value;
    }
    let undef = b.globals.undef(inst.ty);
    match inst.op {
        _ if !is_needed.contains(&true) => undef,
        Op::CompositeConstruct if info.kind == Kind::Vector => {
            b.blend(undef, value, lanes_needed(is_needed))
        }
        Op::CompositeConstruct => {
            let types = Vec::from_iter(part_types(b.globals, inst.ty));
            let mut parts = Args::new();
            for (part, ty) in b.func.copy_args(value).into_iter().zip(types) {
                let size = count_scalars(b.globals, ty);
                parts.push(without_unread_parts(b, part, &is_needed[..size]));
                is_needed = &is_needed[size..];
            }
            b.emit(Op::CompositeConstruct, inst.ty, &parts)
        }
        _ => value,
    }
}
