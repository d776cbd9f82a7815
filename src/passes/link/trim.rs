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
use crate::analysis::{Path, Use, all_lanes, mask_of, may_gain_user, module_variable_uses};
use crate::ir::{Args, Builder, Class, Flags, Inst, Kind, Label, Module, Op, Value};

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
    let (is_read, writes) = (
        scalars_read(&modules[reader], &link.inputs),
        Writes::of(&modules[writer], &link.outputs),
    );
    let input = |output: usize| link.inputs.matching(&link.outputs, output);
    let mut is_needed: Vec<bool> = (0..link.outputs.scalars.len())
        .map(|output| input(output).is_some_and(|input| is_read[input]))
        .collect();
    let may_reshape = !options.preserve.contains(Preserve::INTERFACE);
    for (output, usage) in link.outputs.list.iter().zip(&writes.usages) {
        let globals = &modules[writer].globals;
        let block = globals.leaf_type(output.ty);
        let is_captured = [output.variable, block.into()]
            .iter()
            .any(|&global| globals.is_decorated(global, Decoration::Offset));
        // Neither a block's decorations nor numbers that are only for storage fit a `Private` variable.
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
    edit_stores(
        &mut modules[writer],
        link,
        &is_needed,
        |b, store, is_needed| {
            if lanes_needed(is_needed) & !b.func[store].args[2].number() == 0 {
                b.func.set_arg(store, 2, Inst::WHOLE);
            }
            b.place(store);
        },
    );
}

/// Whether loads and stores are all the uses of an output, so that it can be replaced.
fn is_replaceable(module: &Module, output: &Varying) -> bool {
    let mut is_plain = !output.is_shared;
    module_variable_uses(
        module,
        |_, variable| variable == output.variable,
        |code, _, user, role| {
            is_plain &= role == Use::Load || role == Use::Store && may_gain_user(code, user.args[1])
        },
    );
    is_plain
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
    let mut is_loaded = false;
    module_variable_uses(
        module,
        |_, variable| variable == output,
        |_, _, _, role| is_loaded |= role != Use::Store,
    );
    for index in module.trees() {
        module.edit(index, |b| {
            b.rewrite_each(
                |_| true,
                |b, value| {
                    let inst = &b.func[value];
                    let is_dead = !is_loaded
                        && matches!(inst.op, Op::Store | Op::AccessChain)
                        && Path::of(b.code(), inst.args[0]).root == output;
                    if !is_dead {
                        b.place(value);
                    }
                },
            );
            b.func
                .substitute(Label::BODY, |value| (value == output).then_some(private));
            b.rewrite_each(
                |op| op == Op::AccessChain,
                |b, deref| {
                    b.follow_base_class(deref);
                    b.place(deref);
                },
            );
            true
        });
    }
    module.replace_variable(output, is_loaded.then_some(private));
}

fn narrow(modules: &mut [Module], link: &Link, output: &Varying, is_needed: &[bool]) -> Option<()> {
    let [writer, reader] = link.stages.map(|stage| stage.module);
    let input = &link.inputs.list[link
        .inputs
        .owner(link.inputs.matching(&link.outputs, output.scalars.start)?)];
    let width = |module: &Module, varying: &Varying| {
        let leaf = module.globals.info(module.globals.leaf_type(varying.ty));
        let is_array =
            |ty| module.globals.info(ty).kind != Kind::Matrix && module.globals.info(ty).len > 0;
        let is_plain = module
            .globals
            .levels(module.globals.code().pointee(varying.variable))
            .all(is_array)
            && leaf.is_plain_data()
            && leaf.width <= 32;
        (leaf.kind == Kind::Vector
            && is_plain
            && !varying.is_shared
            && is_accessed_by_vectors(module, varying))
        .then_some(leaf.len)
    };
    let len = width(&modules[writer], output)
        .filter(|&len| width(&modules[reader], input) == Some(len))?;
    let inputs = output
        .scalars
        .clone()
        .map(|scalar| link.inputs.matching(&link.outputs, scalar));
    let lanes = mask_of(
        (0..)
            .zip(is_needed)
            .filter(|(_, needed)| **needed)
            .map(|(scalar, _)| scalar % len),
    );
    if inputs.eq(input.scalars.clone().map(Some)) && lanes != 0 && lanes != all_lanes(len) {
        narrow_global(&mut modules[writer], output.variable, lanes);
        narrow_global(&mut modules[reader], input.variable, lanes);
    }
    Some(())
}

/// Whether each use loads or stores one vector, or one lane that is known.
fn is_accessed_by_vectors(module: &Module, varying: &Varying) -> bool {
    let mut holds = true;
    module_variable_uses(
        module,
        |_, variable| variable == varying.variable,
        |code, _, user, role| {
            holds &= matches!(role, Use::Load | Use::Store)
                && match code.globals.info(code.pointee(user.args[0])).kind {
                    Kind::Scalar => code.globals.is_constant(code.inst(user.args[0]).args[1]),
                    kind => kind == Kind::Vector,
                };
        },
    );
    holds
}

/// Lets `edit` place each store to an output, given which of the stored scalars may be needed.
fn edit_stores(
    module: &mut Module,
    link: &Link,
    is_needed: &[bool],
    edit: impl Fn(&mut Builder, Value, &[bool]),
) {
    for index in module.trees() {
        module.edit(index, |b| {
            b.rewrite_each(
                |_| true,
                |b, value| {
                    let inst = &b.func[value];
                    let place = (inst.op == Op::Store)
                        .then(|| link.outputs.place(b.code(), inst.args[0]))
                        .flatten();
                    let place = place.filter(|place| {
                        place.indices.len() >= link.outputs.list[place.varying].is_arrayed.into()
                    });
                    let Some(ranges) = place.map(|place| link.outputs.ranges(b.globals, &place))
                    else {
                        return b.place(value);
                    };
                    let is_any_needed =
                        |scalar| ranges.iter().any(|range| is_needed[range.start + scalar]);
                    let needs = Vec::from_iter(
                        (0..count_scalars(b.globals, b.ty(inst.args[1]))).map(is_any_needed),
                    );
                    edit(b, value, &needs);
                },
            );
            true
        });
    }
}

fn drop_unread_parts(b: &mut Builder, store: Value, is_needed: &[bool]) {
    let (data, mask) = (b.func[store].args[1], b.func[store].args[2].number());
    if b.info(data).kind != Kind::Vector {
        let data = without_unread_parts(b, data, is_needed);
        b.func.set_arg(store, 1, data);
    } else if is_needed.contains(&false) && b.info(data).is_plain_data() {
        b.func
            .set_arg(store, 2, Value::literal(mask & lanes_needed(is_needed)));
    }
    if is_needed.contains(&true) && b.func[store].args[2] != Value::literal(0) {
        b.place(store);
    }
}

fn lanes_needed(is_needed: &[bool]) -> u32 {
    mask_of(
        (0..32)
            .zip(is_needed)
            .filter(|(_, needed)| **needed)
            .map(|(lane, _)| lane),
    )
}

/// Makes the unread parts of a constructed value undefined.
fn without_unread_parts(b: &mut Builder, value: Value, mut is_needed: &[bool]) -> Value {
    let (inst, info) = (b.inst(value).clone(), b.info(value));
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
            let sizes = Vec::from_iter(
                part_types(b.globals, inst.ty).map(|ty| count_scalars(b.globals, ty)),
            );
            let mut parts = Args::new();
            for (&part, size) in Args::from_slice(b.code().args_of(&inst)).iter().zip(sizes) {
                parts.push(without_unread_parts(b, part, &is_needed[..size]));
                is_needed = &is_needed[size..];
            }
            b.emit(Op::CompositeConstruct, inst.ty, &parts)
        }
        _ => value,
    }
}
