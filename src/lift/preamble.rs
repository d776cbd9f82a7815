//! The instructions before the types: capabilities, imports, entry points, names, decorations.

use super::Lifter;
use super::placement::section;
use crate::error::{Result, bail, ensure, error};
use crate::ir::{Data, EntryPoint, Flags, Inst, Op, Target, Value};
use crate::spv::ExtSet;
use spirv::{Capability, ExecutionMode};

impl Lifter<'_> {
    /// Lifts the preamble but for the entry points, and returns where it ends.
    pub(super) fn preamble(&mut self) -> Result<usize> {
        let mut reached = 0;
        let mut end = 0;
        while end < self.binary.len()
            && let Some(section) = section(self.binary.op(end))
        {
            let lifted = match section >= reached {
                true => self.preamble_inst(end),
                false => Err(error!(Invalid, "the instruction is out of order")),
            };
            lifted.map_err(|error| self.binary.blame(end, error))?;
            (reached, end) = (section, end + 1);
        }
        let insts = self.module.preamble.iter();
        let models = insts.filter(|inst| inst.op == Op::MemoryModel);
        ensure!(models.count() == 1, "it needs exactly one OpMemoryModel");
        Ok(end)
    }

    fn preamble_inst(&mut self, index: usize) -> Result {
        let source = self.binary.instruction(index);
        match section(source.op) {
            Some(4 | 5) => return Ok(()),
            Some(7 | 9) => return self.symbols.note(index),
            _ => {}
        }
        let globals = &mut self.module.globals;
        let inst = self.symbols.global_inst(globals, source, false)?;
        match source.op {
            Op::Capability => globals.target.capabilities.push(source.operands[0]),
            Op::String => self.symbols.get(source.id)?.value = globals.add(inst, Data::None),
            Op::ExtInstImport => {
                let name = globals.text(inst.args[0]);
                let set = ExtSet::from_name(&name);
                if set == ExtSet::Unknown {
                    bail!(Unsupported, "instruction set {name:?} is unknown");
                }
                let import = globals.add(inst, Data::Set(set));
                if set == ExtSet::Glsl {
                    globals.glsl = import;
                }
                self.symbols.get(source.id)?.value = import;
                self.module.kept.push(import);
            }
            _ => self.module.preamble.push(inst),
        }
        Ok(())
    }

    /// Lifts the entry points and execution modes, once all that they refer to is declared.
    pub(super) fn entry_points(&mut self, preamble_end: usize) -> Result {
        for index in 0..preamble_end {
            if matches!(section(self.binary.op(index)), Some(4 | 5)) {
                self.entry_point_inst(index)
                    .map_err(|error| self.binary.blame(index, error))?;
            }
        }
        let target = &mut self.module.globals.target;
        if !target.is_shader() {
            target.exact_widths = Target::ALL_WIDTHS;
        }
        ensure!(
            !self.module.entry_points.is_empty() || target.has(Capability::Linkage),
            "it has no entry point, and is no library: is it truncated?"
        );
        Ok(())
    }

    fn entry_point_inst(&mut self, index: usize) -> Result {
        let source = self.binary.instruction(index);
        let globals = &mut self.module.globals;
        let inst = self.symbols.global_inst(globals, source, false)?;
        if source.op != Op::EntryPoint {
            let is_entry_point = self.module.is_entry_point(inst.args[0]);
            ensure!(is_entry_point, "the mode is not for an entry point");
            self.note_float_mode(&inst);
            self.module.preamble.push(inst);
            return Ok(());
        }
        let [_, function, name, ref interface @ ..] = *globals.args_of(&inst) else {
            bail!(Invalid, "an operand is missing");
        };
        let is_function = globals[function].op == Op::Function;
        ensure!(is_function, "the entry point is no function");
        let is_variable =
            |&global: &Value| matches!(globals[global].op, Op::Variable | Op::UntypedVariableKHR);
        ensure!(
            interface.iter().all(is_variable),
            "the interface holds something other than variables"
        );
        self.module.entry_points.push(EntryPoint {
            model: source.operands[0],
            function,
            name,
            interface: interface.to_vec(),
        });
        globals[function].flags |= Flags::ENTRY_POINT;
        Ok(())
    }

    /// Entry points share functions, so the strictest mode holds for the whole module.
    fn note_float_mode(&mut self, inst: &Inst) {
        use ExecutionMode::*;
        let globals = &mut self.module.globals;
        let Some(mode) = ExecutionMode::from_u32(inst.args[1].number()) else {
            return;
        };
        let width = match (mode, globals.args_of(inst).get(2)) {
            // A type without a default of its own then has no fast math at all.
            (FPFastMathDefault, _) => Target::ALL_WIDTHS,
            (_, Some(width)) => width.number() as u8,
            (_, None) => Target::ALL_WIDTHS,
        };
        match mode {
            RoundingModeRTZ => globals.target.truncating_widths |= width,
            DenormFlushToZero => globals.target.flushing_widths |= width,
            DenormPreserve | SignedZeroInfNanPreserve | RoundingModeRTE => {}
            FPFastMathDefault | ContractionOff => {}
            _ => return,
        }
        globals.target.exact_widths |= width;
    }
}
