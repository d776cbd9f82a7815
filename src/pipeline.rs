//! The list of passes, and the order that they run in.

use crate::error::{Result, bail};
use crate::ir::{Builder, Module, verify};
use crate::passes::Options;
use crate::passes::control_flow::{if_to_select, scopes, unroll};
use crate::passes::memory::{copy_propagation, dead_writes};
use crate::passes::module::{inline, remove_unused};
use crate::passes::values::{dead_code, mark_exact, simplify};
use crate::passes::variables::{localize, remove_unread, split, to_ssa};
use std::fmt::Write;

pub struct Pass {
    pub name: &'static str,
    run: Run,
}

#[derive(Clone, Copy)]
enum Run {
    Function(fn(&mut Builder, &Options) -> bool),
    Module(fn(&mut Module, &Options) -> bool),
    Inline,
}

const fn function_pass(name: &'static str, run: fn(&mut Builder, &Options) -> bool) -> Pass {
    Pass {
        name,
        run: Run::Function(run),
    }
}

const fn module_pass(name: &'static str, run: fn(&mut Module, &Options) -> bool) -> Pass {
    Pass {
        name,
        run: Run::Module(run),
    }
}

/// These take turns on a function until none of them changes it.
const FUNCTION_PASSES: &[Pass] = &[
    function_pass("scopes", scopes::run),
    function_pass("split-locals", split::run_on_locals),
    function_pass("to-ssa", to_ssa::run),
    function_pass("simplify", simplify::run),
    function_pass("copy-propagation", copy_propagation::run),
    function_pass("dead-writes", dead_writes::run),
    function_pass("dead-code", dead_code::run),
    function_pass("if-to-select", if_to_select::run),
    function_pass("unroll", unroll::run),
];

const REMOVE_UNUSED: Pass = module_pass("remove-unused", remove_unused::run);
const INLINE: Pass = Pass {
    name: "inline",
    run: Run::Inline,
};
const LOCALIZE: Pass = module_pass("localize", localize::run);

/// These run once the functions have settled.
const LATE_PASSES: &[Pass] = &[
    module_pass("mark-exact", mark_exact::run),
    module_pass("split-globals", split::run_on_globals),
    module_pass("remove-unread", remove_unread::run),
];

/// Real shaders settle in a handful of rounds. This only bounds the time spent on contrived ones.
const MAX_ROUNDS: usize = 32;

/// What `--print-ir` calls the state before any pass.
const LIFT: &str = "lift";

fn all_passes() -> impl Iterator<Item = &'static Pass> {
    [&REMOVE_UNUSED, &INLINE, &LOCALIZE]
        .into_iter()
        .chain(FUNCTION_PASSES)
        .chain(LATE_PASSES)
}

/// When to print the IR.
#[derive(Clone, Debug, Default)]
pub enum Printing {
    #[default]
    Never,
    AfterChanges,
    After(String),
}

impl Printing {
    pub fn check(&self) -> Result {
        match self {
            Self::After(name) if name != LIFT && all_passes().all(|pass| pass.name != name) => {
                let names: Vec<_> = all_passes().map(|pass| pass.name).collect();
                bail!(
                    Options,
                    "there is no pass {name:?}; there are {LIFT}, {}",
                    names.join(", ")
                )
            }
            _ => Ok(()),
        }
    }
}

pub struct Pipeline<'a> {
    options: &'a Options,
    printing: &'a Printing,
    /// What has been printed.
    pub ir: String,
}

impl<'a> Pipeline<'a> {
    pub fn new(module: &Module, options: &'a Options, printing: &'a Printing) -> Self {
        let mut pipeline = Self {
            options,
            printing,
            ir: String::new(),
        };
        pipeline.observe(module, LIFT, None, true);
        pipeline
    }

    pub fn optimize(&mut self, module: &mut Module) {
        self.run(module, &REMOVE_UNUSED);
        for _ in 0..MAX_ROUNDS {
            if self.run(module, &INLINE) {
                self.run(module, &REMOVE_UNUSED);
            }
            self.run(module, &LOCALIZE);
            // A function that has shrunk, or lost a caller, may be worth inlining now.
            let mut repeats = false;
            for function in module.trees() {
                repeats |= self.settle(module, function) && module.functions.len() > 1;
            }
            self.run(module, &REMOVE_UNUSED);
            for pass in LATE_PASSES {
                repeats |= self.run(module, pass);
            }
            if !repeats {
                break;
            }
        }
    }

    /// Runs the function passes until each has seen the function and left it alone.
    fn settle(&mut self, module: &mut Module, function: usize) -> bool {
        let (mut changed, mut idle) = (false, 0);
        for pass in FUNCTION_PASSES
            .iter()
            .cycle()
            .take(MAX_ROUNDS * FUNCTION_PASSES.len())
        {
            if module.functions[function].is_settled || idle == FUNCTION_PASSES.len() {
                break;
            }
            let progressed = self.run_on(module, pass, Some(function));
            (changed, idle) = if progressed {
                (true, 0)
            } else {
                (changed, idle + 1)
            };
        }
        module.functions[function].is_settled = true;
        changed
    }

    fn run(&mut self, module: &mut Module, pass: &Pass) -> bool {
        self.run_on(module, pass, None)
    }

    /// Runs a function pass on one function or on all, or any other pass on the module.
    fn run_on(&mut self, module: &mut Module, pass: &Pass, function: Option<usize>) -> bool {
        let options = self.options;
        let changed = match (pass.run, function) {
            (Run::Function(run), Some(index)) => module.edit(index, |b| run(b, options)),
            (Run::Function(run), None) => {
                let trees = module.trees().into_iter();
                trees.fold(false, |changed, index| {
                    module.edit(index, |b| run(b, options)) | changed
                })
            }
            (Run::Module(run), _) => run(module, options),
            (Run::Inline, _) => inline::run(module, options, &mut |module, index| {
                self.settle(module, index);
            }),
        };
        self.observe(module, pass.name, function, changed);
        changed
    }

    fn observe(&mut self, module: &Module, name: &str, function: Option<usize>, changed: bool) {
        let is_wanted = match self.printing {
            Printing::Never => false,
            Printing::AfterChanges => changed,
            Printing::After(wanted) => wanted == name,
        };
        if is_wanted {
            let written = match function {
                Some(index) => writeln!(self.ir, "; after {name}{}", module.code(index)),
                None => writeln!(self.ir, "; after {name}\n{module}"),
            };
            written.expect("a string takes any text");
        }
        if cfg!(debug_assertions) && changed {
            for index in function.map_or_else(|| module.trees(), |index| vec![index]) {
                if let Err(fault) = verify(module.code(index)) {
                    panic!("{name} broke the IR: {fault}\n{}", module.code(index));
                }
            }
        }
    }
}
