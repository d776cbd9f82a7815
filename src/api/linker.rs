//! Optimizes the stages of one pipeline together.

use super::options::Optimizer;
use super::output::{Output, Size, Warning};
use crate::common::stack::{Nesting, with_enough_stack};
use crate::error::{Error, Result};
use crate::passes::Preserve;
use crate::passes::module::spec_values::check_keys;
use crate::pipeline;
use crate::spv::Binary;
use std::path::Path;

/// Runs `step` on each item, and says in an error which it was for.
fn each<T, U>(
    items: impl IntoIterator<Item = T>,
    mut step: impl FnMut(T) -> Result<U>,
) -> Result<Vec<U>> {
    let run = |(index, item)| step(item).map_err(|error| error.in_module(index));
    items.into_iter().enumerate().map(run).collect()
}

impl Optimizer {
    /// Optimizes the stages of one graphics pipeline together, and gives an output for each module.
    /// The stages may come in any order, and a module may hold several. The outputs only fit one
    /// another. [`Error::module`] tells which module an error is about.
    ///
    /// ```
    /// let optimizer = spv_nir_opt::Optimizer::new();
    /// # #[cfg(feature = "source")] {
    /// # let compile = |source: &str| optimizer.optimize_named("a.wgsl", source.as_bytes()).map(|output| output.into_words());
    /// # let vertex = compile("@vertex fn main() -> @builtin(position) vec4f { return vec4f(1); }")?;
    /// # let fragment = compile("@fragment fn main() -> @location(0) vec4f { return vec4f(1); }")?;
    /// let outputs = optimizer.link(&[vertex, fragment])?;
    /// let [vertex, fragment] = [outputs[0].words(), outputs[1].words()];
    /// # }
    /// # Ok::<(), spv_nir_opt::Error>(())
    /// ```
    pub fn link(&self, modules: &[impl AsRef<[u32]>]) -> Result<Vec<Output>, Error> {
        let binaries = each(modules, |words| self.checked_input(words.as_ref()))?;
        let outputs = with_enough_stack(Nesting::Usual, |nesting| {
            self.link_binaries(&binaries, nesting)
        })?;
        each(outputs, |output| self.checked_output(output))
    }

    /// Like [`link`](Self::link), for the names and contents of files in any language.
    pub fn link_named(
        &self,
        files: &[(impl AsRef<Path>, impl AsRef<[u8]>)],
    ) -> Result<Vec<Output>, Error> {
        self.link(&each(files, |(name, bytes)| {
            self.words_of_file(name.as_ref(), bytes.as_ref())
        })?)
    }

    fn link_binaries(&self, binaries: &[Binary], nesting: Nesting) -> Result<Vec<Output>> {
        let mut recipe = self.recipe.clone();
        recipe.preserve |= Preserve::VERTEX_INPUTS;
        let mut modules = each(binaries, |binary| self.lift(binary, nesting))?;
        let globals = Vec::from_iter(modules.iter().map(|module| &module.globals));
        check_keys(&globals, &recipe.changes.specialization)?;
        if recipe.changes.entry_point.is_none() {
            pipeline::check_stages(&modules)?;
        }
        // The stages share one pass limit, so that a step in it changes one of them.
        let outcomes = each(&mut modules, |module| {
            let outcome = pipeline::prepare(module, &recipe)?;
            recipe.budget = outcome.budget.clone();
            Ok(outcome)
        })?;
        let unlinked = pipeline::link(&mut modules, &mut recipe)?;
        let (_, mut rest) = recipe.split_at_specialization();
        let linked = modules.iter().zip(outcomes).enumerate();
        let mut outputs = each(linked, |(index, (module, outcome))| {
            let attempt = pipeline::best_attempt(|| Ok(module.clone()), usize::MAX, &rest)?;
            rest.budget = attempt.outcome.budget.clone();
            let outcome = outcome.then(attempt.outcome);
            let mut output = Output::new(attempt.words, Size::of(&binaries[index]), outcome);
            if unlinked.contains(&index) {
                output.warnings.push(Warning::Unlinked);
            }
            Ok(output)
        })?;
        for output in &mut outputs {
            output.pass_runs.clone_from(&rest.budget.runs);
        }
        Ok(outputs)
    }
}
