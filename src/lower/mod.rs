//! IR to SPIR-V. SPIR-V's encoding rules live here, so that passes need not know them.

mod blocks;
mod chains;
mod control;
mod function;
mod lines;
mod sections;
mod writer;

use crate::error::Result;
use crate::ir::Module;
use crate::spv::Section;
use writer::Writer;

pub fn lower(mut module: Module) -> Result<Vec<u32>> {
    let mut writer = Writer::new(&module.globals);
    let mut code = Section::default();
    for func in &module.functions {
        function::write_function(&mut writer, &mut module.globals, func, &mut code)?;
    }
    sections::write_module(writer, &module, code)
}
