//! Removes what only describes the code: debug information, names and notes for reflection.

use crate::ir::{
    Annotation, Class, GlobalMap, Globals, Inst, Label, Location, Module, Name, Op, Value,
};
use crate::spv::ExtSet;
use spirv::Decoration;

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq)]
    pub struct Strip: u8 {
        /// Lines, scopes, descriptions of variables and types, and source text.
        const DEBUG_INFO = 1;
        /// The names of all but the interface.
        const LOCAL_NAMES = 1 << 1;
        const ALL_NAMES = 1 << 2;
        /// Instructions of non-semantic and debug sets, and HLSL's decorations.
        const NON_SEMANTIC = 1 << 3;
    }
}

pub fn run(module: &mut Module, strip: Strip) {
    if strip.intersects(Strip::DEBUG_INFO | Strip::NON_SEMANTIC) {
        instructions(module, strip);
        locations(module, strip.contains(Strip::DEBUG_INFO));
    }
    if strip.contains(Strip::NON_SEMANTIC) {
        hlsl_decorations(module);
    }
    if strip.contains(Strip::ALL_NAMES) {
        names(module, &GlobalMap::default());
    } else if strip.contains(Strip::LOCAL_NAMES) {
        names(module, &interface(module));
    }
}

fn all_globals(globals: &Globals) -> impl Iterator<Item = Value> + use<> {
    (1..globals.len()).map(Value::global)
}

/// Calls `edit` with each instruction, and with its handle if it is a global.
fn edit_all(module: &mut Module, mut edit: impl FnMut(&mut Globals, &mut Inst, Value)) {
    let globals = &mut module.globals;
    for global in all_globals(globals) {
        let mut inst = globals[global];
        edit(globals, &mut inst, global);
        globals[global] = inst;
    }
    for func in &mut module.functions {
        for value in (0..func.value_count()).map(Value::local) {
            edit(globals, &mut func[value], Value::NONE);
        }
    }
}

fn instructions(module: &mut Module, strip: Strip) {
    let globals = &module.globals;
    let is_non_semantic = |import| globals.ext_set(import) == Some(ExtSet::NonSemantic);
    let set_goes = |import| {
        globals.ext_set(import).is_some_and(ExtSet::is_debug_info)
            || strip.contains(Strip::NON_SEMANTIC) && is_non_semantic(import)
    };
    let goes = |inst: &Inst| {
        inst.op.is_debug()
            || matches!(inst.op, Op::ExtInst | Op::ExtInstWithForwardRefsKHR)
                && set_goes(inst.args[0])
    };
    for list in [&mut module.kept, &mut module.epilogue] {
        list.retain(|&global| !set_goes(global) && !goes(&globals[global]));
    }
    for func in &mut module.functions {
        func.note_change();
        func.debug_definition = None;
        let mut arms = vec![Label::BODY];
        while let Some(arm) = arms.pop() {
            let mut insts = std::mem::take(&mut func[arm].insts);
            insts.retain(|value| !goes(&func[*value]));
            if !func.unstructured {
                arms.extend(insts.iter().flat_map(|&value| func.arms(value)));
            }
            func[arm].insts = insts;
        }
    }
    if !all_globals(globals).any(|import| is_non_semantic(import) && !set_goes(import)) {
        module.remove_extension("SPV_KHR_non_semantic_info");
        module.remove_extension("SPV_KHR_relaxed_extended_instruction");
    }
    if strip.contains(Strip::DEBUG_INFO) {
        let is_source = |op| matches!(op, Op::Source | Op::SourceContinued | Op::SourceExtension);
        let stays = |inst: &Inst| !is_source(inst.op) && inst.op != Op::ModuleProcessed;
        module.preamble.retain(stays);
    }
}

fn locations(module: &mut Module, lines_too: bool) {
    edit_all(module, |globals, inst, _| {
        let mut kept = Location::default();
        if !lines_too {
            kept.line = globals.location(inst.loc).line;
        }
        inst.loc = globals.intern_location(kept);
    });
}

fn remove_annotations(globals: &mut Globals, inst: &mut Inst, goes: impl Fn(&Annotation) -> bool) {
    let mut rest = globals.annotations(inst.decorations).to_vec();
    rest.retain(|annotation| !goes(annotation));
    inst.decorations = globals.intern_decorations(&rest);
}

fn hlsl_decorations(module: &mut Module) {
    let kinds = [
        Decoration::UserSemantic,
        Decoration::CounterBuffer,
        Decoration::UserTypeGOOGLE,
    ];
    let mut has_strings = false;
    edit_all(module, |globals, inst, _| {
        remove_annotations(globals, inst, |annotation| annotation.is_among(&kinds));
        let mut rest = globals.annotations(inst.decorations).iter();
        has_strings |= rest.any(|annotation| {
            matches!(annotation.op, Op::DecorateString | Op::MemberDecorateString)
        });
    });
    module.remove_extension("SPV_GOOGLE_hlsl_functionality1");
    module.remove_extension("SPV_GOOGLE_user_type");
    if !has_strings {
        module.remove_extension("SPV_GOOGLE_decorate_string");
    }
}

/// What reflection shows: entry points, specialization constants, and the variables that the
/// application or another stage sees, with their types.
fn interface(module: &Module) -> GlobalMap<bool> {
    let globals = &module.globals;
    let is_internal = |class| matches!(class, Class::PRIVATE | Class::WORKGROUP);
    let has = |global: Value, kind| globals.decoration(global, kind).is_some();
    let is_seen = |&global: &Value| match globals[global].op {
        Op::Variable | Op::UntypedVariableKHR => !is_internal(globals.code().info(global).class),
        _ if module.is_entry_point(global) => true,
        _ => has(global, Decoration::SpecId) || has(global, Decoration::LinkageAttributes),
    };
    let mut pending = Vec::from_iter(all_globals(globals).filter(is_seen));
    let mut is_listed = GlobalMap::default();
    while let Some(global) = pending.pop() {
        if global.is_global() && !std::mem::replace(&mut is_listed[global], true) {
            pending.extend(globals.args(global));
            pending.push(globals[global].ty.into());
        }
    }
    is_listed
}

fn names(module: &mut Module, stays: &GlobalMap<bool>) {
    edit_all(module, |globals, inst, global| {
        if global.is_none() || !stays[global] {
            inst.name = Name::NONE;
            remove_annotations(globals, inst, |annotation| annotation.op == Op::MemberName);
        }
    });
}
