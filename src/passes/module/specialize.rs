//! Makes specialization constants plain ones, and folds all that derives from them: operations,
//! composites, array lengths and workgroup sizes.
//!
//! A constant changes in place, so that the types and modes which name it follow.

use crate::analysis::{Lanes, constant_lanes, evaluate};
use crate::error::{Result, bail};
use crate::ir::{
    Builder, Data, GlobalMap, Globals, Inst, Module, Op, Type, Value, typecheck, verify,
};
use spirv::{BuiltIn, Decoration, ExecutionMode};

/// A longer composite of one value is not written out.
const MAX_REPLICATED: u32 = 64;

/// Makes specialization constants plain ones, with their defaults for values.
pub fn freeze(module: &mut Module, constants: &[Value]) -> Result {
    if constants.is_empty() {
        return Ok(());
    }
    for &constant in constants {
        become_plain(&mut module.globals, constant);
    }
    fold(module);
    check_workgroup_sizes(module)?;
    fit_array_lengths(module)
}

fn become_plain(globals: &mut Globals, constant: Value) {
    let (inst, width) = (&globals[constant], globals.code().info(constant).width);
    let operands = globals.args_of(inst).iter().rev();
    let words = operands.filter_map(|&word| globals.as_word(word));
    let bits = words.fold(u64::from(inst.op == Op::SpecConstantTrue), |bits, word| {
        bits << 32 | u64::from(word)
    });
    globals[constant].decorations = globals.undecorated(inst.decorations, Decoration::SpecId);
    globals[constant].op = Op::Constant;
    globals.set_args(constant, &[]);
    globals.set_data(constant, Data::Bits(bits & u64::MAX >> (64 - width)));
}

/// Folds what derives from constants alone.
fn fold(module: &mut Module) {
    let globals = &mut module.globals;
    // Passes compare constants by handle, so uses of equal constants must get the same one.
    let mut shared = GlobalMap::<Value>::default();
    let share = |shared: &GlobalMap<Value>, args: &mut [Value]| {
        args.iter_mut()
            .for_each(|arg| *arg = shared[*arg].some().unwrap_or(*arg))
    };
    for global in globals.order.clone() {
        let inst = globals[global];
        if let Some(info) = globals.describe_type(&inst) {
            globals.set_info(global.as_type(), info);
        } else if matches!(
            inst.op,
            Op::SpecConstantComposite | Op::SpecConstantCompositeReplicateEXT | Op::SpecConstantOp
        ) {
            let mut args = globals.copy_args(global);
            share(&shared, &mut args);
            if let Some(constant) = folded(globals, inst.op, inst.ty, &args) {
                (globals[global].op, globals[global].args) =
                    (globals[constant].op, globals[constant].args);
                globals.set_data(global, *globals.data(constant));
            }
        }
        if let (Op::Constant, Some(bits)) = (globals[global].op, globals.bits(global)) {
            shared[global] = globals.share_scalar(global, bits);
        }
    }
    globals.declare_scalars_first();
    for func in &mut module.functions {
        for value in (0..func.value_count()).map(Value::local) {
            func.edit_args(value, |args| share(&shared, args));
        }
        func.touch_all();
    }
}

/// A constant that equals the instruction, and whose parts have been declared or are scalars.
fn folded(globals: &mut Globals, op: Op, ty: Type, args: &[Value]) -> Option<Value> {
    let is_known = |&arg: &Value| arg.as_literal().is_some() || globals.is_constant(arg);
    if !args.iter().all(is_known) {
        return None;
    }
    if op == Op::SpecConstantComposite {
        return Some(globals.composite(ty, args));
    }
    if op == Op::SpecConstantCompositeReplicateEXT {
        let len = Some(globals.info(ty).len).filter(|len| (1..=MAX_REPLICATED).contains(len))?;
        let inst = globals.make(Op::ConstantComposite, ty, &vec![args[0]; len as usize]);
        typecheck(globals.code(), &inst).ok()?;
        return Some(globals.intern_with(inst, Globals::declare));
    }
    let inst = globals.make(Op(args[0].number() as u16), ty, &args[1..]);
    typecheck(globals.code(), &inst).ok()?;
    folded_operation(globals, &inst, &args[1..])
}

/// The result of what an `OpSpecConstantOp` holds, whose operands are constants.
fn folded_operation(globals: &mut Globals, inst: &Inst, args: &[Value]) -> Option<Value> {
    let lanes =
        |value| constant_lanes(globals, value).filter(|_| globals.code().info(value).has_lanes());
    let result: Lanes = match (inst.op, args) {
        (Op::CompositeExtract, [composite, path @ ..]) => {
            let step = |whole, index: &Value| globals.constant_part(whole, index.number());
            let part = path.iter().try_fold(*composite, step)?;
            return globals.is_constant(part).then_some(part);
        }
        (Op::Select, &[condition, then, otherwise]) if globals.bits(condition).is_some() => {
            let holds = globals.bits(condition) != Some(0);
            return Some(if holds { then } else { otherwise });
        }
        // Any result will do, and `d != 0 ? n / d : 1` needs one.
        (Op::UDiv | Op::SDiv | Op::UMod | Op::SRem | Op::SMod, &[_, divisor])
            if globals.bits(divisor) == Some(0) =>
        {
            Lanes::from_slice(&[0])
        }
        (Op::CompositeInsert, &[object, whole, index])
            if globals[whole].op == Op::ConstantComposite
                && globals.info(inst.ty).is_aggregate() =>
        {
            let mut parts = globals.copy_args(whole);
            *parts.get_mut(index.number() as usize)? = object;
            return Some(globals.composite(inst.ty, &parts));
        }
        (Op::CompositeInsert, &[object, vector, lane]) => {
            let mut result = lanes(vector)?;
            result[lane.number() as usize] = lanes(object)?[0];
            result
        }
        (Op::VectorShuffle, [first, second, picks @ ..]) => {
            let all = [lanes(*first)?, lanes(*second)?].concat();
            let picked = |pick: &Value| all.get(pick.number() as usize).copied().unwrap_or(0);
            picks.iter().map(picked).collect()
        }
        (_, args) => {
            let operands: Option<Vec<_>> = args.iter().map(|&arg| lanes(arg)).collect();
            evaluate(globals.code(), inst, &operands?)?
        }
    };
    let has_lanes = globals.info(inst.ty).has_lanes();
    has_lanes.then(|| globals.constant_from_lanes(inst.ty, &result))
}

fn check_workgroup_sizes(module: &Module) -> Result {
    let globals = &module.globals;
    let built_in = (module.kept.iter())
        .filter(|&&global| globals.built_in(global) == Some(BuiltIn::WorkgroupSize));
    let local_size = Value::literal(ExecutionMode::LocalSizeId as u32);
    let modes = (module.preamble.iter())
        .filter(|inst| inst.op == Op::ExecutionModeId && inst.args[1] == local_size);
    let insts = built_in.map(|&global| &globals[global]).chain(modes);
    let mut sizes = insts.flat_map(|inst| globals.args_of(inst));
    if sizes.any(|&size| globals.bits(size) == Some(0)) {
        bail!(
            Options,
            "with these specialization constants, a workgroup has no invocations"
        );
    }
    Ok(())
}

/// Makes the code fit the lengths that arrays now have, or says why it cannot.
fn fit_array_lengths(module: &mut Module) -> Result {
    let globals = &module.globals;
    for inst in globals.order.iter().map(|&global| &globals[global]) {
        if inst.op == Op::ConstantComposite
            && let Err(fault) = typecheck(globals.code(), inst)
        {
            bail!(Options, "with these specialization constants, {fault}");
        }
    }
    for index in module.trees() {
        module.edit(index, drop_accesses_past_the_end);
        if let Err(fault) = verify(module.code(index)) {
            bail!(
                Options,
                "with these specialization constants, the code is invalid at {fault}"
            );
        }
    }
    Ok(())
}

/// Such extracts and inserts are dead as a rule, behind a test of the array's length.
fn drop_accesses_past_the_end(b: &mut Builder) -> bool {
    b.rewrite_all(|b, value| {
        let inst = &b.func[value];
        let is_past_the_end = |at: usize| {
            let path = &b.func.args(value)[at + 1..];
            b.globals.path_type(b.ty(inst.args[at]), path).is_none()
        };
        match inst.op {
            Op::CompositeExtract if is_past_the_end(0) => {
                let undef = b.globals.undef(inst.ty);
                b.replace(value, undef)
            }
            Op::CompositeInsert if is_past_the_end(1) => b.replace(value, inst.args[1]),
            _ => b.place(value),
        }
    });
    true
}
