//! The library's entry point: lift, optimize, lower.

use crate::error::{Error, Result, bail};
use crate::ir::Target;
use crate::output::{Output, Warning};
use crate::passes::Options;
use crate::pipeline::{Pipeline, Printing};
use crate::spv::{Binary, words_from_bytes};
use crate::{lift::lift, lower::lower};

/// Passes recurse over the tree. This much nesting fits any thread's stack.
const USUAL_NESTING: usize = 96;
/// Deeper modules get a thread of their own. SPIR-V allows 1,023 constructs, and a loop takes two
/// levels here.
const MAX_NESTING: usize = 4_096;
const DEEP_STACK_BYTES: usize = 128 << 20;

/// What to optimize for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Level {
    /// `-O0`: only lift and lower.
    None,
    /// `-O`: run time.
    #[default]
    Speed,
    /// `-Os`: the size of the file.
    Size,
}

/// A configuration, which can optimize any number of modules from any thread.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Optimizer {
    level: Level,
    exact_float: bool,
    printing: Printing,
}

impl Optimizer {
    /// An optimizer for run time.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets what to optimize for.
    pub fn level(self, level: Level) -> Self {
        Self { level, ..self }
    }

    /// Turns off every rewrite that could change a floating-point result.
    pub fn exact_float(self, exact_float: bool) -> Self {
        Self {
            exact_float,
            ..self
        }
    }

    /// Records the IR in [`Output::ir`]: after the named pass, or after each that changed it.
    /// The text is for people, and changes between versions.
    pub fn print_ir(self, pass: Option<&str>) -> Self {
        let printing = pass.map_or(Printing::AfterChanges, |name| Printing::After(name.into()));
        Self { printing, ..self }
    }

    /// Checks the options, as optimizing does first, so that a mistake can be reported once.
    pub fn check_options(&self) -> Result<(), Error> {
        self.printing.check()
    }

    /// Optimizes the contents of a `.spv` file, in either byte order.
    pub fn optimize_bytes(&self, bytes: &[u8]) -> Result<Output, Error> {
        self.optimize(&words_from_bytes(bytes)?)
    }

    /// Optimizes a module. One that uses something unknown comes back unchanged, with a warning.
    pub fn optimize(&self, words: &[u32]) -> Result<Output, Error> {
        self.check_options()?;
        let binary = Binary::parse(words)?;
        let result = match self.run(&binary, USUAL_NESTING) {
            Err(Error::Limit(_)) => self.run_with_deep_stack(&binary),
            result => result,
        };
        match result {
            Err(Error::Unsupported(cause)) => Ok(Output {
                words: binary.words().to_vec(),
                warnings: vec![Warning::Unchanged(cause)],
                ir: String::new(),
            }),
            result => result,
        }
    }

    fn run_with_deep_stack(&self, binary: &Binary) -> Result<Output> {
        std::thread::scope(|scope| {
            let thread = std::thread::Builder::new().stack_size(DEEP_STACK_BYTES);
            match thread.spawn_scoped(scope, || self.run(binary, MAX_NESTING)) {
                Ok(thread) => thread
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
                Err(error) => bail!(
                    Limit,
                    "deeply nested code needs a thread of its own: {error}"
                ),
            }
        })
    }

    fn run(&self, binary: &Binary, max_nesting: usize) -> Result<Output> {
        let mut module = lift(binary, max_nesting)?;
        if self.exact_float {
            module.globals.target.exact_widths = Target::ALL_WIDTHS;
        }
        let options = Options {
            for_size: self.level == Level::Size,
        };
        let mut pipeline = Pipeline::new(&module, &options, &self.printing);
        if self.level != Level::None {
            pipeline.optimize(&mut module);
        }
        let functions = module
            .functions
            .iter()
            .filter(|func| func.unstructured)
            .count();
        let warnings =
            Vec::from_iter((functions > 0).then_some(Warning::Unstructured { functions }));
        Ok(Output {
            words: lower(module)?,
            warnings,
            ir: pipeline.ir,
        })
    }
}
