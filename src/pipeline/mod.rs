//! Runs the passes: their order, their repetition, and the checks between them.

mod attempts;
mod changes;
mod link;
mod list;
mod recipe;

pub use attempts::best_attempt;
pub use link::{check_stages, link};
pub use list::Pass;
pub use recipe::{Level, Printing, Recipe};

use crate::error::Result;
use crate::ir::{Module, verify};
use crate::passes::Options;
use crate::passes::lowering::atomic_counters::Lowered;
use crate::passes::module::inline;
use list::*;
use std::fmt::Write;

/// Real shaders settle in a handful of rounds. This only bounds the time spent on contrived ones.
const MAX_ROUNDS: usize = 32;

/// What there is to report about a run.
#[derive(Clone, Default)]
pub struct Outcome {
    pub ir: String,
    pub counters: Option<Lowered>,
    /// Whether a pass has added code on purpose.
    has_traded_size: bool,
    /// How many functions are carried as they came.
    pub unstructured: usize,
}

impl Outcome {
    /// Adds the outcome of the rest of the work on a prepared module.
    pub fn then(self, later: Self) -> Self {
        Self {
            ir: self.ir + &later.ir,
            counters: self.counters,
            ..later
        }
    }
}

/// Does the first part of `run`, and leaves the module fit to be copied and taken further.
pub fn prepare(module: &mut Module, recipe: &Recipe) -> Result<Outcome> {
    let pipeline = Pipeline::start(module, recipe)?;
    for index in module.trees() {
        module.edit(index, |b| {
            b.compact();
            false
        });
    }
    Ok(pipeline.outcome)
}

fn run(module: &mut Module, recipe: &Recipe) -> Result<Outcome> {
    let mut pipeline = Pipeline::start(module, recipe)?;
    for pass in recipe.last_passes() {
        pipeline.run(module, pass);
    }
    for name in recipe.named_passes() {
        pipeline.run(module, Pass::named(name)?);
    }
    pipeline.finish(module);
    pipeline.make_late_changes(module);
    pipeline.outcome.unstructured = module
        .functions
        .iter()
        .filter(|func| func.unstructured)
        .count();
    Ok(pipeline.outcome)
}

struct Pipeline<'a> {
    recipe: &'a Recipe,
    options: Options,
    outcome: Outcome,
}

impl<'a> Pipeline<'a> {
    fn new(recipe: &'a Recipe) -> Self {
        Self {
            recipe,
            options: recipe.options(),
            outcome: Outcome::default(),
        }
    }

    /// Makes the early changes, and runs the level.
    fn start(module: &mut Module, recipe: &'a Recipe) -> Result<Self> {
        let mut pipeline = Self::new(recipe);
        pipeline.observe(module, LIFT, None, true);
        pipeline.make_early_changes(module)?;
        if recipe.optimizes() {
            pipeline.optimize(module);
        }
        Ok(pipeline)
    }

    fn optimize(&mut self, module: &mut Module) {
        self.run(module, &REMOVE_UNUSED);
        for round in 0..MAX_ROUNDS {
            // `-O` is about to inline nearly all calls, while `-Os` has to know what each costs.
            let mut repeats =
                (round > 0 || self.options.for_size) && self.run(module, &PASS_BY_VALUE);
            if self.run_on(module, &INLINE, None, true) {
                self.run(module, &REMOVE_UNUSED);
            }
            self.run(module, &LOCALIZE);
            // A function that has shrunk, or lost a caller, may be worth inlining now.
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
        let lowering = self.recipe.changes.lower_64bit_phis.then_some(&WIDE_PHIS);
        self.settle_with(module, function, FUNCTION_PASSES.iter().chain(lowering))
    }

    fn settle_with<'p>(
        &mut self,
        module: &mut Module,
        function: usize,
        passes: impl Iterator<Item = &'p Pass> + Clone,
    ) -> bool {
        let count = passes.clone().count();
        let (mut changed, mut idle) = (false, 0);
        for pass in passes.cycle().take(MAX_ROUNDS * count) {
            if module.functions[function].is_settled || idle == count {
                break;
            }
            let progressed = self.run_on(module, pass, Some(function), false);
            (changed, idle) = if progressed {
                (true, 0)
            } else {
                (changed, idle + 1)
            };
        }
        module.functions[function].is_settled = true;
        changed
    }

    /// Removes what SPIR-V, or the user's driver, has no form for.
    fn finish(&mut self, module: &mut Module) {
        for function in module.trees() {
            if self.recipe.changes.lower_64bit_phis {
                self.run_on(module, &WIDE_PHIS, Some(function), false);
            }
            if self.run_on(module, &MASKED_STORES, Some(function), false) {
                for pass in [&COPY_PROPAGATION, &SIMPLIFY, &DEAD_CODE] {
                    self.run_on(module, pass, Some(function), false);
                }
            }
        }
    }

    fn run(&mut self, module: &mut Module, pass: &Pass) -> bool {
        self.run_on(module, pass, None, false)
    }

    /// Runs a function pass on one function or on all, or any other pass on the module.
    fn run_on(
        &mut self,
        module: &mut Module,
        pass: &Pass,
        function: Option<usize>,
        prepare_callees: bool,
    ) -> bool {
        if self.recipe.skipped.iter().any(|name| name == pass.name()) {
            return false;
        }
        let options = self.options.clone();
        let changed = match (pass.run, function) {
            (Run::Function(run), Some(index)) => module.edit(index, |b| run(b, &options)),
            (Run::Function(run), None) => {
                let trees = module.trees().into_iter();
                trees.fold(false, |changed, index| {
                    module.edit(index, |b| run(b, &options)) | changed
                })
            }
            (Run::Whole(run), _) => run(module, &options),
            (Run::Inline, _) => inline::run(module, &options, &mut |module, index| {
                prepare_callees && self.settle(module, index)
            }),
        };
        self.outcome.has_traded_size |= changed && pass.trades_size;
        self.observe(module, pass.name(), function, changed);
        changed
    }

    fn observe(&mut self, module: &Module, name: &str, function: Option<usize>, changed: bool) {
        let is_wanted = match &self.recipe.printing {
            Printing::Never => false,
            Printing::AfterChanges => changed,
            Printing::After(wanted) => wanted == name,
        };
        if is_wanted {
            let written = match function {
                Some(index) => writeln!(self.outcome.ir, "; after {name}{}", module.code(index)),
                None => writeln!(self.outcome.ir, "; after {name}\n{module}"),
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
