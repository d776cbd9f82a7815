//! Writes the globals that are used, and puts the sections of the module together.

use super::writer::{Writer, literal_words};
use crate::error::{Result, bail};
use crate::ir::{Data, Globals, Inst, Module, Op, Scalar, Value};
use crate::spv::{Section, debug};

pub fn write_module(mut writer: Writer, module: &Module, mut code: Section) -> Result<Vec<u32>> {
    let globals = &module.globals;
    let mut preamble = |ops: &[Op]| {
        let mut section = Section::default();
        for inst in module.preamble.iter().filter(|inst| ops.contains(&inst.op)) {
            writer.write(globals, inst, 0, &mut section);
        }
        section
    };
    let extensions = preamble(&[Op::Extension]);
    let model = preamble(&[Op::MemoryModel, Op::SamplerImageAddressingModeNV]);
    let modes = preamble(&[Op::ExecutionMode, Op::ExecutionModeId]);
    let sources = preamble(&[Op::Source, Op::SourceContinued, Op::SourceExtension]);
    let processed = preamble(&[Op::ModuleProcessed]);
    let entry_points = entry_points(&mut writer, module);
    for &global in module.kept.iter().chain(&module.epilogue) {
        writer.global_id(global);
    }
    let (imports, strings) = close_over_operands(&mut writer, globals);
    check_array_lengths(&writer, globals)?;
    let declarations = declarations(&mut writer, globals);
    for &global in &module.epilogue {
        let id = writer.global_id(global);
        writer.write(globals, &globals[global], id, &mut code);
    }

    let (version, bound) = (globals.target.version.0, writer.bound());
    let header = [spirv::MAGIC_NUMBER, version, module.generator, bound, 0];
    let mut head = Section::default();
    head.words.extend(header);
    for &capability in &globals.target.capabilities {
        head.push(Op::Capability, &[capability]);
    }
    let sections = [
        head,
        extensions,
        imports,
        model,
        entry_points,
        modes,
        strings,
        sources,
        writer.names,
        processed,
        writer.decorations,
        declarations,
        code,
    ];
    if sections.iter().any(|section| section.overflowed) {
        bail!(
            Limit,
            "the output would have an instruction of more than 65,535 words"
        );
    }
    Ok(sections.map(|section| section.words).concat())
}

fn entry_points(writer: &mut Writer, module: &Module) -> Section {
    let mut section = Section::default();
    for entry in &module.entry_points {
        let mut words = vec![entry.model];
        for &operand in [entry.function, entry.name].iter().chain(&entry.interface) {
            writer.operand(&module.globals, operand, &mut words);
        }
        section.push(Op::EntryPoint, &words);
    }
    section
}

/// Debug information may mention a variable or function, but does not keep it in the module.
fn is_weak(globals: &Globals, user: &Inst, operand: Value) -> bool {
    let op = globals[operand].op;
    matches!(op, Op::Variable | Op::UntypedVariableKHR | Op::Function)
        && globals.debug_number(user).is_some()
}

/// Gives an id to all that the used globals use in turn. Returns the imports and the strings.
fn close_over_operands(writer: &mut Writer, globals: &Globals) -> (Section, Section) {
    let (mut imports, mut strings) = Default::default();
    let mut visited = 0;
    while let Some(&global) = writer.unvisited.get(visited) {
        visited += 1;
        let (inst, id) = (&globals[global], writer.global_id(global));
        writer.annotate(globals, inst, id);
        match inst.op {
            Op::ExtInstImport => writer.write(globals, inst, id, &mut imports),
            Op::String => writer.write(globals, inst, id, &mut strings),
            _ => {
                let file = globals[globals.location(inst.loc).line].args[0];
                let mut need = |operand: Value| {
                    if operand.is_global()
                        && operand.is_some()
                        && writer.global_ids[operand] == 0
                        && !matches!(globals.data(operand), Data::Word(_) | Data::Text(_))
                        && !is_weak(globals, inst, operand)
                    {
                        writer.global_id(operand);
                    }
                };
                globals.args_of(inst).iter().for_each(|&arg| need(arg));
                need(inst.ty.into());
                need(file);
            }
        }
    }
    (imports, strings)
}

/// Specialization may leave an array without elements. That does no harm if the array has gone.
fn check_array_lengths(writer: &Writer, globals: &Globals) -> Result {
    let used = writer.unvisited.iter().map(|&global| &globals[global]);
    let arrays = used.filter(|inst| inst.op == Op::TypeArray);
    for length in arrays.map(|array| array.args[1]) {
        if globals.bits(length) == Some(0) || globals.is_negative(length) {
            bail!(
                Options,
                "with these values for its constants, an array has no elements"
            );
        }
    }
    Ok(())
}

fn declarations(writer: &mut Writer, globals: &Globals) -> Section {
    let mut section = Section::with_capacity(5 * writer.unvisited.len());
    for &global in &globals.order {
        let (inst, id) = (&globals[global], writer.global_ids[global]);
        match inst.op {
            Op::TypeForwardPointer if writer.global_ids[inst.args[0]] != 0 => {
                writer.write(globals, inst, 0, &mut section)
            }
            _ if id == 0 => {}
            Op::Constant => {
                let op = match (globals.info(inst.ty).scalar, globals.bits(global)) {
                    (Scalar::Bool, Some(0)) => Op::ConstantFalse,
                    (Scalar::Bool, _) => Op::ConstantTrue,
                    _ => Op::Constant,
                };
                let start = writer.open(op, inst.ty, id, &mut section);
                if op == Op::Constant {
                    section.words.extend(literal_words(globals, global));
                }
                section.close(start);
            }
            op if op.is_extended() => extended(writer, globals, inst, id, &mut section),
            _ => match globals.location(inst.loc).line.some() {
                Some(line) => {
                    writer.write(globals, &globals[line], 0, &mut section);
                    writer.write(globals, inst, id, &mut section);
                    section.push(Op::NoLine, &[]);
                }
                None => writer.write(globals, inst, id, &mut section),
            },
        }
    }
    section
}

/// Writes an extended instruction, with `DebugInfoNone` in place of what has been removed.
fn extended(writer: &mut Writer, globals: &Globals, inst: &Inst, id: u32, section: &mut Section) {
    let mut words = vec![writer.global_id(inst.ty.into()), id];
    for &operand in globals.args_of(inst) {
        if is_weak(globals, inst, operand) && writer.global_ids[operand] == 0 {
            let args = [inst.args[0], Value::literal(debug::INFO_NONE)];
            let none = Inst::new(Op::ExtInst, inst.ty, args);
            words.push(writer.fresh_id());
            writer.write(globals, &none, words[words.len() - 1], section);
        } else {
            writer.operand(globals, operand, &mut words);
        }
    }
    section.push(inst.op, &words);
}
