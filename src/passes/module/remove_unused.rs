//! Global DCE: removes the functions and global variables that no entry point needs. Lowering then
//! leaves out the types and constants that nothing uses.

use crate::ir::{
    Annotation, Class, Code, Flags, GlobalMap, Globals, Inst, Label, Module, Op, Value,
};
use crate::passes::{Options, Preserve};
use spirv::{BuiltIn, Capability, Decoration, ExecutionModel};

pub fn run(module: &mut Module, options: &Options) -> bool {
    let is_used = find_used(module, options.preserve, Reachability::mark_all_in);
    let size = |module: &Module| {
        let entries = module.entry_points.iter();
        let listed: usize = entries.map(|entry| entry.interface.len()).sum();
        listed + module.kept.len() + module.functions.len()
    };
    let (before, globals) = (size(module), &module.globals);
    module
        .kept
        .retain(|&global| is_used[global] && may_stay(globals, global));
    for entry in &mut module.entry_points {
        entry.interface.retain(|&variable| is_used[variable]);
    }
    module.retain_functions(|handle| is_used[handle]);
    size(module) < before
}

/// Removes only functions, types and constants, which takes less looking.
pub fn run_on_functions(module: &mut Module, options: &Options) -> bool {
    let size = |module: &Module| module.kept.len() + module.functions.len();
    let (before, globals) = (size(module), &module.globals);
    module.kept.retain(|&global| may_stay(globals, global));
    if module.functions.len() > 1 {
        let is_used = find_used(module, options.preserve, Reachability::mark_callees_of);
        module.retain_functions(|handle| is_used[handle]);
    }
    size(module) < before
}

/// Lowering writes the types and constants that are used without being told.
fn may_stay(globals: &Globals, global: Value) -> bool {
    globals[global].ty.is_some() && !globals.is_constant(global) || is_root(globals, global)
}

/// Whether a global has a meaning without any use.
#[inline]
fn is_root(globals: &Globals, global: Value) -> bool {
    let inst = &globals[global];
    let is_linked = || {
        globals.target.has(Capability::Linkage)
            && globals.is_decorated(global, Decoration::LinkageAttributes)
    };
    let is_input = || globals.info(inst.ty).class == Class::INPUT;
    match inst.op {
        Op::ExtInst | Op::ExtInstWithForwardRefsKHR => true,
        _ if inst.flags.contains(Flags::OBSERVED) && !is_input() => true,
        _ if inst.decorations.is_empty() || inst.ty.is_none() => false,
        op => {
            is_linked()
                || op != Op::Variable && globals.built_in(global) == Some(BuiltIn::WorkgroupSize)
        }
    }
}

fn is_preserved(globals: &Globals, global: Value, preserve: Preserve) -> bool {
    let has = |decoration| globals.decoration(global, decoration).is_some();
    let is_pushed = || {
        globals[global].op == Op::Variable
            && globals.code().info(global).class == Class::PUSH_CONSTANT
    };
    preserve.contains(Preserve::BINDINGS)
        && (has(Decoration::Binding) || has(Decoration::DescriptorSet) || is_pushed())
        || preserve.contains(Preserve::SPEC_CONSTANTS) && has(Decoration::SpecId)
}

fn find_used(
    module: &Module,
    preserve: Preserve,
    mark_in: fn(&mut Reachability, Code),
) -> GlobalMap<bool> {
    let globals = &module.globals;
    let mut reachability = Reachability {
        is_used: GlobalMap::with_len(globals.len()),
        pending: Vec::with_capacity(globals.len()),
    };
    let preserves_any = preserve.intersects(Preserve::BINDINGS | Preserve::SPEC_CONSTANTS);
    let handles = module.functions.iter().map(|func| &func.handle);
    for &global in module.kept.iter().chain(&module.epilogue).chain(handles) {
        if is_root(globals, global) || preserves_any && is_preserved(globals, global, preserve) {
            reachability.mark(global);
        }
    }
    for inst in &module.preamble {
        reachability.mark_operands(globals.code(), inst);
    }
    for entry in &module.entry_points {
        reachability.mark(entry.function);
        // The next stage may read an output that this one never writes.
        let stays = |&&variable: &&Value| {
            let class = globals.info(globals[variable].ty).class;
            class == Class::OUTPUT
                || preserve.contains(Preserve::VERTEX_INPUTS)
                    && class == Class::INPUT
                    && entry.model == ExecutionModel::Vertex as u32
                || preserve.contains(Preserve::INTERFACE)
                    && !matches!(class, Class::PRIVATE | Class::WORKGROUP)
                || globals[variable].flags.contains(Flags::OBSERVED)
        };
        for &variable in entry.interface.iter().filter(stays) {
            reachability.mark(variable);
        }
    }
    while let Some(global) = reachability.pending.pop() {
        if globals.debug_number(&globals[global]).is_none() {
            reachability.mark_operands(globals.code(), &globals[global]);
        }
        if let Some(index) = globals.function_index(global) {
            mark_in(&mut reachability, module.code(index));
        }
    }
    reachability.is_used
}

struct Reachability {
    is_used: GlobalMap<bool>,
    pending: Vec<Value>,
}

impl Reachability {
    fn mark_all_in(&mut self, code: Code) {
        code.func
            .walk_with_phis(Label::BODY, &mut |_, inst| self.mark_operands(code, inst));
    }

    fn mark_callees_of(&mut self, code: Code) {
        for &call in code.func.possible_calls() {
            self.mark_operands(code, &code.func[call]);
        }
    }

    #[inline]
    fn mark(&mut self, value: Value) {
        if let Some(is_used) = self.is_used.get_mut(value)
            && !std::mem::replace(is_used, true)
        {
            self.pending.push(value);
        }
    }

    #[inline(always)]
    fn mark_operands(&mut self, code: Code, inst: &Inst) {
        if !inst.op.is_debug() {
            match inst.args.is_long() {
                true => code.args_of(inst).iter().for_each(|&arg| self.mark(arg)),
                false => inst.args.head().into_iter().for_each(|arg| self.mark(arg)),
            }
            if !inst.decorations.is_empty() {
                self.mark_parameters(code.globals.annotations(inst.decorations));
            }
        }
    }

    #[inline(never)]
    fn mark_parameters(&mut self, annotations: &[Annotation]) {
        for annotation in annotations {
            annotation.args.iter().for_each(|&arg| self.mark(arg));
        }
    }
}
