//! Finds the functions, declares them, and has their bodies lifted.

use super::Lifter;
use super::body::BodyLifter;
use super::cfg::Cfg;
use super::lines::Lines;
use super::nesting::Nesting;
use crate::error::{Error, Result, bail, ensure};
use crate::ir::{Builder, Data, Function, GlobalMap, Label, Op, Value};
use std::ops::Range;

/// Where a function is in the input.
pub struct Extent {
    /// From after `OpFunction` up to `OpFunctionEnd`.
    body: Range<usize>,
    lines: Lines,
}

impl Lifter<'_> {
    /// Declares every function from `start` on, so that calls can come before their callees.
    pub(super) fn function_headers(&mut self, start: usize) -> Result<Vec<Extent>> {
        let mut extents = Vec::new();
        let mut lines = Lines::default();
        let mut index = start;
        while index < self.binary.len() {
            let next = self.outside_function(index, &mut lines, &mut extents);
            index = next.map_err(|error| self.binary.blame(index, error))?;
        }
        Ok(extents)
    }

    /// Lifts one instruction between function bodies, and returns the index of the next.
    fn outside_function(
        &mut self,
        index: usize,
        lines: &mut Lines,
        extents: &mut Vec<Extent>,
    ) -> Result<usize> {
        let source = self.binary.instruction(index);
        let globals = &mut self.module.globals;
        if lines.track(&mut self.symbols, globals, source)? {
            return Ok(index + 1);
        }
        let is_ext = self.symbols.ext_set(globals, source)?.is_some();
        let belongs = is_ext || source.op == Op::Function;
        ensure!(belongs, "the instruction is outside any function");
        let mut inst = self.symbols.global_inst(globals, source, is_ext)?;
        self.symbols.annotate(globals, source.id, &mut inst)?;
        let handle = self.symbols.forward(globals, source.id)?;
        if is_ext {
            globals[handle] = inst;
            self.module.epilogue.push(handle);
            return Ok(index + 1);
        }

        let signature = &globals[inst.args[1]];
        let fits = signature.op == Op::TypeFunction && signature.args[0] == inst.ty.into();
        ensure!(fits, "the function's type does not fit its result type");
        let is_end = |&index: &usize| self.binary.op(index) == Op::FunctionEnd;
        let Some(end) = self.binary.notable(index).find(is_end) else {
            bail!(Invalid, "the function has no end: is the module truncated?");
        };
        inst.loc = lines.loc(globals);
        globals[handle] = inst;
        globals.set_data(handle, Data::Function(self.module.functions.len() as u32));
        self.symbols.get(source.id)?.is_function = true;
        self.module.functions.push(Function::new(handle, 0));
        let (body, lines) = (index + 1..end, std::mem::take(lines));
        extents.push(Extent { body, lines });
        Ok(end + 1)
    }

    pub(super) fn function_bodies(&mut self, extents: &[Extent]) -> Result {
        for (index, extent) in extents.iter().enumerate() {
            let handle = self.module.functions[index].handle;
            let lifted = self.function_body(handle, extent);
            let func = lifted.map_err(|error| self.binary.blame(extent.body.start - 1, error))?;
            self.module.functions[index] = func;
        }
        self.check_epilogue_is_unused()
    }

    /// What stands between functions is written after the last, where no function can use it.
    fn check_epilogue_is_unused(&self) -> Result {
        if self.module.epilogue.is_empty() {
            return Ok(());
        }
        let mut is_late = GlobalMap::default();
        for &global in &self.module.epilogue {
            is_late[global] = true;
        }
        let mut is_used = false;
        for func in &self.module.functions {
            func.walk(Label::BODY, &mut |_, inst| {
                is_used |= func.args_of(inst).iter().any(|&arg| is_late[arg]);
            });
        }
        if is_used {
            bail!(
                Unsupported,
                "a function uses an instruction that stands between functions"
            );
        }
        Ok(())
    }

    fn function_body(&mut self, handle: Value, extent: &Extent) -> Result<Function> {
        let cfg = Cfg::new(&mut self.symbols, &self.module.globals, extent.body.clone())?;
        if self.module.globals.target.is_shader() {
            return self.lift_blocks(handle, extent, &cfg, true);
        }
        // A kernel may announce some of its control flow, and need not nest what it announces.
        match self.lift_blocks(handle, extent, &cfg, !cfg.lacks_merges()) {
            Err(Error::Invalid(_)) => self.lift_blocks(handle, extent, &cfg, false),
            lifted => lifted,
        }
    }

    fn lift_blocks(
        &mut self,
        handle: Value,
        extent: &Extent,
        cfg: &Cfg,
        as_tree: bool,
    ) -> Result<Function> {
        let Range { start, end } = extent.body;
        let first_block = cfg.blocks.first().map_or(end, |block| block.lead.end);
        let mut func = Function::new(handle, (end - start) * 5 / 4);
        let mut body = BodyLifter {
            symbols: &mut self.symbols,
            b: Builder::new(&mut self.module.globals, &mut func),
            lines: extent.lines,
            nesting: Nesting::default(),
            range: start..end,
        };
        body.parameters(start..first_block)?;
        if first_block < end {
            match as_tree {
                true => super::structure::lift_tree(&mut body, cfg, self.max_depth)?,
                false => body.unstructured(first_block..end)?,
            }
        }
        Ok(func)
    }
}
