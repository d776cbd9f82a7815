//! Runs the passes that work across the stages of a pipeline.

use super::{Pipeline, Recipe};
use crate::error::Result;
use crate::ir::Module;
use crate::passes::link::reads::scalars_read;
use crate::passes::link::stages::{Stage, in_order};
use crate::passes::link::varyings::Link;
use crate::passes::link::{propagate, trim};
use crate::passes::module::remove_unused;

fn neighbours(modules: &[Module]) -> Result<Vec<[Stage; 2]>> {
    let stages = in_order(modules)?;
    Ok(stages.windows(2).map(|pair| [pair[0], pair[1]]).collect())
}

/// Checks the interfaces as they are declared, before an unused input hides a mistake.
pub fn check_stages(modules: &[Module]) -> Result {
    let pairs = neighbours(modules)?.into_iter();
    let mut links = pairs.filter_map(|stages| Link::of(modules, stages));
    links.try_for_each(|link| link.check(modules, |_| false))
}

/// Takes modules that have been prepared. Returns those whose outputs could not be laid out.
/// The recipe is left with what remains of its budget.
pub fn link(modules: &mut [Module], recipe: &mut Recipe) -> Result<Vec<usize>> {
    let (pairs, options) = (neighbours(modules)?, recipe.options());
    let mut pipeline = Pipeline::new(recipe);
    let mut optimize = |module: &mut Module| {
        if recipe.optimizes() {
            pipeline.optimize(module);
        }
        remove_unused::run(module, &options);
    };
    // Constants propagate forward through all stages, and then unread outputs go, last stage first.
    let mut unlinked = Vec::new();
    for &stages in &pairs {
        remove_unused::run(&mut modules[stages[1].module], &options);
        let Some(link) = Link::of(modules, stages) else {
            unlinked.push(stages[0].module);
            continue;
        };
        let is_read = scalars_read(&modules[stages[1].module], &link.inputs);
        link.check(modules, |scalar| is_read[scalar])?;
        if propagate::run(modules, &link) {
            optimize(&mut modules[stages[1].module]);
        }
    }
    for &stages in pairs.iter().rev() {
        if let Some(link) = Link::of(modules, stages) {
            trim::run(modules, &link, &options, &mut optimize);
        }
    }
    recipe.budget = pipeline.outcome.budget;
    Ok(unlinked)
}
