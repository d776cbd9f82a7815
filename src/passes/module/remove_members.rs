//! Dead field elimination: removes the members of uniform, storage and push-constant blocks that
//! nothing uses.
//!
//! The others keep their offsets. The last member stays, and so does the first of a push-constant
//! block, so that reflection still finds the same range of bytes.

use crate::ir::{Class, Code, Inst, Kind, Label, Module, Op, Type, Value};
use crate::passes::{Options, Preserve};
use rustc_hash::FxHashMap;
use spirv::{Capability, Decoration};

/// Renumbering the members takes quadratic time.
const MAX_MEMBERS: u32 = 512;

/// For each block type, whether each member stays.
type Blocks = FxHashMap<Type, Vec<bool>>;

pub fn run(module: &mut Module, options: &Options) -> bool {
    if options.preserve.contains(Preserve::BINDINGS) {
        return false;
    }
    let mut blocks = find_blocks(module);
    if blocks.is_empty()
        || module.globals.target.has(Capability::Linkage)
        || module.trees().len() < module.functions.len()
    {
        return false;
    }
    let mut selectors = vec![Vec::new(); module.functions.len()];
    for (index, selectors) in selectors.iter_mut().enumerate() {
        let code = module.code(index);
        code.func.walk_with_phis(Label::BODY, &mut |value, inst| {
            selectors.extend(note_uses(code, inst, &mut blocks).map(|member| (value, member)));
        });
    }
    blocks.retain(|_, stays| stays.contains(&false));
    for (index, selectors) in selectors.into_iter().enumerate() {
        for (value, member) in selectors {
            let [base, selector, _] = module.functions[index][value].args.head();
            let Some(stays) = blocks.get(&module.code(index).pointee(base)) else {
                continue;
            };
            let member = stays[..member].iter().filter(|&&stays| stays).count() as u32;
            let ty = module.globals[selector].ty;
            let selector = match selector.as_literal() {
                Some(_) => Value::literal(member),
                None => module.globals.scalar(ty, member.into()),
            };
            module.functions[index].set_arg(value, 1, selector);
        }
    }
    for block in module.globals.order.clone().into_iter().map(Value::as_type) {
        if let Some(stays) = blocks.get(&block) {
            module.globals.retain_members(block, stays);
        }
    }
    !blocks.is_empty()
}

/// The blocks that no other type holds, and that only pointers to uniform, storage or push-constant
/// memory point to.
fn find_blocks(module: &Module) -> Blocks {
    let globals = &module.globals;
    let mut blocks = Blocks::default();
    for variable in module.variables() {
        let pointer = globals.code().info(variable);
        let (block, info) = (pointer.element, globals.info(pointer.element));
        if info.kind != Kind::Struct || !(2..=MAX_MEMBERS).contains(&info.len) {
            continue;
        }
        let len = info.len as usize;
        let mut offsets = vec![None; len];
        for annotation in globals.annotations(globals[block].decorations) {
            let parameters = annotation.parameters(Decoration::Offset);
            if let (Some(member), Some(&[offset])) = (annotation.member(), parameters) {
                offsets[member as usize] = globals.as_word(offset);
            }
        }
        let has = |kind| globals.decoration(block, kind).is_some();
        let is_block = has(Decoration::Block) || has(Decoration::BufferBlock);
        if is_block && offsets[0].is_some() && offsets.is_sorted() {
            let stays = blocks.entry(block).or_insert(vec![false; len]);
            stays[len - 1] = true;
            stays[0] |= pointer.class == Class::PUSH_CONSTANT;
        }
    }
    for &global in &globals.order {
        let inst = &globals[global];
        let is_external = matches!(
            globals.info(global.as_type()).class,
            Class::UNIFORM | Class::STORAGE_BUFFER | Class::PUSH_CONSTANT
        );
        let operands = globals.args_of(inst).iter().map(|arg| arg.as_type());
        for ty in operands.chain([inst.ty]).filter(|_| !is_external) {
            blocks.remove(&ty);
        }
    }
    blocks
}

/// Returns the member that the instruction selects from a block, if it does.
fn note_uses(code: Code, inst: &Inst, blocks: &mut Blocks) -> Option<usize> {
    let selects = matches!(inst.op, Op::AccessChain | Op::ArrayLength);
    if !selects {
        let mut keep_whole = |ty: Type| {
            if code.globals.info(ty).kind == Kind::Struct {
                blocks.remove(&ty);
            }
        };
        for &arg in code.args_of(inst).iter().filter(|_| !inst.op.is_debug()) {
            let pointee = (code.info(arg).kind == Kind::Pointer).then(|| code.pointee(arg));
            keep_whole(pointee.unwrap_or(arg.as_type()));
        }
        keep_whole(inst.ty);
        return None;
    }
    let stays = blocks.get_mut(&code.pointee(inst.args[0]))?;
    let selector = inst.args[1];
    let member = selector.as_literal().or(code.globals.index(selector))? as usize;
    *stays.get_mut(member)? = true;
    Some(member)
}
