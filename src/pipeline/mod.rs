//! Runs the passes, with printing and checks between them.

mod attempts;
mod budget;
mod changes;
mod link;
mod list;
mod recipe;
mod schedule;
mod turns;

pub use attempts::best_attempt;
pub use link::{check_stages, link};
pub use list::Pass;
pub use recipe::{Level, Printing, Recipe};

use crate::analysis::verify_pins;
use crate::error::Result;
use crate::ir::{Builder, Code, Module, verify};
use crate::passes::Options;
use crate::passes::lowering::atomic_counters::Lowered;
use budget::Budget;
use list::*;
use std::fmt::{Display, Write};

/// What there is to report about a run.
#[derive(Clone, Default)]
pub struct Outcome {
    pub ir: String,
    pub counters: Option<Lowered>,
    /// Whether a pass has added code on purpose.
    has_traded_size: bool,
    /// How many functions are carried as they came.
    pub unstructured: usize,
    /// Whatever takes the module further goes on with this.
    pub budget: Budget,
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
    pipeline.whatever_the_limit(|this| this.make_late_changes(module));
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
    /// Whether the input kept the rules for pinned values, so that the passes can be held to them.
    checks_pins: bool,
}

impl<'a> Pipeline<'a> {
    fn new(recipe: &'a Recipe) -> Self {
        Self {
            recipe,
            options: recipe.options(),
            outcome: Outcome {
                budget: recipe.budget.clone(),
                ..Outcome::default()
            },
            checks_pins: false,
        }
    }

    /// Makes the early changes, and runs the level.
    fn start(module: &mut Module, recipe: &'a Recipe) -> Result<Self> {
        let mut pipeline = Self::new(recipe);
        pipeline.observe(module, LIFT, true);
        pipeline.whatever_the_limit(|this| this.make_early_changes(module))?;
        let keeps_pins = |index| verify_pins(module.code(index)).is_ok();
        pipeline.checks_pins = cfg!(debug_assertions) && module.trees().into_iter().all(keeps_pins);
        if recipe.optimizes() {
            pipeline.optimize(module);
        }
        Ok(pipeline)
    }

    /// Does work that the output needs. Its passes are neither counted nor stopped.
    fn whatever_the_limit<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let budget = std::mem::take(&mut self.outcome.budget);
        let result = work(self);
        self.outcome.budget = budget;
        result
    }

    /// Runs a function pass on all functions, or any other pass on the module.
    fn run(&mut self, module: &mut Module, pass: &Pass) -> bool {
        self.run_as(module, pass, |this, module| match pass.run {
            Run::Whole(run) => run(module, &this.options),
            Run::Function(run) => module.trees().into_iter().fold(false, |changed, index| {
                module.edit(index, |b| run(b, &this.options)) | changed
            }),
        })
    }

    /// Does some work on the module in the name of a pass.
    fn run_as(
        &mut self,
        module: &mut Module,
        pass: &Pass,
        work: impl FnOnce(&mut Self, &mut Module) -> bool,
    ) -> bool {
        if self.skips(pass) {
            return false;
        }
        let changed = work(self, module);
        self.count(pass, changed);
        self.observe(module, pass.name(), changed);
        changed
    }

    /// Runs a function pass on one function.
    fn run_on(&mut self, b: &mut Builder, pass: &Pass) -> bool {
        let Run::Function(run) = pass.run else {
            unreachable!("{} needs the whole module", pass.name());
        };
        if self.skips(pass) {
            return false;
        }
        let changed = b.edit(|b| run(b, &self.options));
        self.note_run_on(b.code(), pass, changed);
        changed
    }

    fn note_run_on(&mut self, code: Code, pass: &Pass, changed: bool) {
        self.count(pass, changed);
        self.print(pass.name(), changed, code);
        self.check(pass.name(), changed, code);
    }

    fn count(&mut self, pass: &Pass, changed: bool) {
        if changed {
            self.outcome.has_traded_size |= pass.trades_size;
            self.outcome.budget.spend_on(pass.name());
        }
    }

    fn skips(&self, pass: &Pass) -> bool {
        self.outcome.budget.is_spent() || self.recipe.skipped.iter().any(|name| name == pass.name())
    }

    fn observe(&mut self, module: &Module, name: &str, changed: bool) {
        self.print(name, changed, format_args!("\n{module}"));
        if cfg!(debug_assertions) {
            module
                .trees()
                .into_iter()
                .for_each(|index| self.check(name, changed, module.code(index)));
        }
    }

    fn print(&mut self, name: &str, changed: bool, ir: impl Display) {
        let is_wanted = match &self.recipe.printing {
            Printing::Never => false,
            Printing::AfterChanges => changed,
            Printing::After(wanted) => wanted == name,
        };
        if is_wanted {
            writeln!(self.outcome.ir, "; after {name}{ir}").expect("a string takes any text");
        }
    }

    /// Verifies the IR, in debug builds.
    fn check(&self, pass: &str, changed: bool, code: Code) {
        debug_assert!(code.has_current_census(), "{pass} hid a change");
        let check_pins = |()| {
            if self.checks_pins {
                verify_pins(code)
            } else {
                Ok(())
            }
        };
        if cfg!(debug_assertions)
            && changed
            && let Err(fault) = verify(code).and_then(check_pins)
        {
            panic!("{pass} broke the IR: {fault}\n{code}");
        }
    }
}
