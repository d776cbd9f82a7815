//! The library's entry point: lift, optimize, lower.

use crate::counters::CounterBindings;
use crate::error::{Error, Result, bail};
use crate::ir::Target;
use crate::lift::lift;
use crate::output::{Output, Warning};
use crate::pipeline::{self, Level, Printing, Recipe};
use crate::spv::{Binary, words_from_bytes};

/// Passes recurse over the tree. This much nesting fits any thread's stack.
const USUAL_NESTING: usize = 96;
/// Deeper modules get a thread of their own. SPIR-V allows 1,023 constructs, and a loop takes two
/// levels here.
const MAX_NESTING: usize = 4_096;
const DEEP_STACK_BYTES: usize = 128 << 20;

/// A configuration, which can optimize any number of modules from any thread.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Optimizer {
    recipe: Recipe,
    exact_float: bool,
}

impl Optimizer {
    /// An optimizer for run time.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets what to optimize for.
    pub fn level(mut self, level: Level) -> Self {
        self.recipe.level = Some(level);
        self
    }

    /// Runs the named passes, once each and in this order, in place of the default level. A level
    /// that is set runs before them. [`Pass::all`](crate::Pass::all) has the names.
    pub fn passes(mut self, names: impl IntoIterator<Item: Into<String>>) -> Self {
        self.recipe
            .passes
            .get_or_insert_default()
            .extend(names.into_iter().map(Into::into));
        self
    }

    /// Leaves a pass out.
    pub fn skip_pass(mut self, name: impl Into<String>) -> Self {
        self.recipe.skipped.push(name.into());
        self
    }

    /// Replaces each 64-bit phi by two 32-bit ones, for drivers that emulate 64-bit values.
    pub fn lower_64bit_phis(mut self, lower: bool) -> Self {
        self.recipe.lower_64bit_phis = lower;
        self
    }

    /// Turns an OpenGL module with atomic counters into one for Vulkan.
    /// [`Output::counter_buffers`] says what to bind.
    pub fn lower_atomic_counters(mut self, bindings: CounterBindings) -> Self {
        self.recipe.counters = Some(bindings);
        self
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
    pub fn print_ir(mut self, pass: Option<&str>) -> Self {
        self.recipe.printing =
            pass.map_or(Printing::AfterChanges, |name| Printing::After(name.into()));
        self
    }

    /// Checks the options, as optimizing does first, so that a mistake can be reported once.
    pub fn check_options(&self) -> Result<(), Error> {
        self.recipe.check()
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
            Err(Error::Unsupported(cause)) if !self.recipe.lowers() => Ok(Output {
                words: binary.words().to_vec(),
                warnings: vec![Warning::Unchanged(cause)],
                counter_buffers: Vec::new(),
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
        let lift = || {
            let mut module = lift(binary, max_nesting)?;
            if self.exact_float {
                module.globals.target.exact_widths = Target::ALL_WIDTHS;
            }
            Ok(module)
        };
        let attempt = pipeline::best_attempt(lift, binary, &self.recipe)?;
        let (functions, outcome) = (attempt.outcome.unstructured, attempt.outcome);
        let mut warnings =
            Vec::from_iter((functions > 0).then_some(Warning::Unstructured { functions }));
        let mut counter_buffers = Vec::new();
        if let Some(lowered) = outcome.counters {
            warnings.extend(
                lowered
                    .flips_frag_coord
                    .then_some(Warning::FragCoordFlipped),
            );
            counter_buffers = lowered.buffers;
        }
        Ok(Output {
            words: attempt.words,
            warnings,
            counter_buffers,
            ir: outcome.ir,
        })
    }
}
