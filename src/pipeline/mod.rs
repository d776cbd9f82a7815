//! Runs the passes: their order, their repetition, and the checks between them.

mod attempts;
mod list;

pub use attempts::best_attempt;
pub use list::Pass;

use crate::counters::CounterBindings;
use crate::error::Result;
use crate::ir::{Module, verify};
use crate::passes::Options;
use crate::passes::control_flow::opt_if::IfOptions;
use crate::passes::lowering::atomic_counters::{self, Lowered};
use crate::passes::module::inline;
use list::*;
use std::fmt::Write;

/// Real shaders settle in a handful of rounds. This only bounds the time spent on contrived ones.
const MAX_ROUNDS: usize = 32;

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

/// When to print the IR.
#[derive(Clone, Debug, Default)]
pub enum Printing {
    #[default]
    Never,
    AfterChanges,
    After(String),
}

/// What the user asks of the pipeline.
#[derive(Clone, Debug, Default)]
pub struct Recipe {
    pub level: Option<Level>,
    /// These run after the level, which then defaults to none.
    pub passes: Option<Vec<String>>,
    pub skipped: Vec<String>,
    pub lower_64bit_phis: bool,
    pub counters: Option<CounterBindings>,
    pub printing: Printing,
}

impl Recipe {
    pub fn check(&self) -> Result {
        let printed = match &self.printing {
            Printing::After(name) => Some(name),
            _ => None,
        };
        let stages = [
            LIFT,
            ATOMIC_COUNTERS,
            WIDE_PHIS.name(),
            MASKED_STORES.name(),
        ];
        let printed = printed.filter(|name| !stages.contains(&name.as_str()));
        let mut names = self
            .passes
            .iter()
            .flatten()
            .chain(&self.skipped)
            .chain(printed);
        names.try_for_each(|name| Pass::named(name).map(drop))
    }

    fn optimizes(&self) -> bool {
        self.level
            .map_or(self.passes.is_none(), |level| level != Level::None)
    }

    fn last_passes(&self) -> &'static [Pass] {
        if self.level == Some(Level::Size) {
            SIZE_PASSES
        } else {
            &[]
        }
    }

    /// Whether something is to be replaced that the user's driver cannot take.
    pub fn lowers(&self) -> bool {
        self.counters.is_some() || self.lower_64bit_phis
    }

    fn options(&self) -> Options {
        let for_size = self.level == Some(Level::Size);
        let ifs = IfOptions {
            // Drivers prefer an if to a continue, but it takes more blocks and phis.
            aggressive_last_continue: !for_size,
            optimize_phi_true_false: true,
            avoid_64bit_phis: self.lower_64bit_phis,
        };
        Options { for_size, ifs }
    }
}

/// What there is to report about a run.
#[derive(Default)]
pub struct Outcome {
    pub ir: String,
    pub counters: Option<Lowered>,
    /// Whether a pass has added code on purpose.
    has_traded_size: bool,
    /// How many functions are carried as they came.
    pub unstructured: usize,
}

fn run(module: &mut Module, recipe: &Recipe) -> Result<Outcome> {
    let mut pipeline = Pipeline {
        recipe,
        options: recipe.options(),
        outcome: Outcome::default(),
    };
    pipeline.observe(module, LIFT, None, true);
    if let Some(bindings) = &recipe.counters {
        let lowered = atomic_counters::run(module, bindings)?;
        pipeline.observe(module, ATOMIC_COUNTERS, None, lowered.changed);
        pipeline.outcome.counters = Some(lowered);
    }
    if recipe.optimizes() {
        pipeline.optimize(module);
    }
    for name in recipe.passes.iter().flatten() {
        pipeline.run(module, Pass::named(name)?);
    }
    pipeline.finish(module);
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

impl Pipeline<'_> {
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
        for pass in self.recipe.last_passes() {
            self.run(module, pass);
        }
    }

    /// Runs the function passes until each has seen the function and left it alone.
    fn settle(&mut self, module: &mut Module, function: usize) -> bool {
        let passes = FUNCTION_PASSES
            .iter()
            .chain(self.recipe.lower_64bit_phis.then_some(&WIDE_PHIS));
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
            if self.recipe.lower_64bit_phis {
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
