//! Passes go by estimates. Where a level promises a size, another recipe is tried beside it.

use super::budget::Budget;
use super::list::{REMOVE_UNUSED, SIZE_PASSES};
use super::{Level, Outcome, Recipe};
use crate::error::Result;
use crate::ir::Module;
use crate::lower::lower;
use crate::passes::module::strip;
use crate::spv::Binary;
use std::cmp::min_by_key;

pub struct Attempt {
    pub words: Vec<u32>,
    pub outcome: Outcome,
    /// Whether it has more instructions than the input, although the level promises otherwise.
    pub has_grown: bool,
    /// The words that there would be without debug information, which must decide nothing.
    plain_words: usize,
}

/// Optimizes and lowers what `lift` gives, which is a module of this many instructions.
pub fn best_attempt(
    lift: impl Fn() -> Result<Module>,
    instructions: usize,
    recipe: &Recipe,
) -> Result<Attempt> {
    let for_size = recipe.level == Some(Level::Size);
    let attempt = |module, recipe: &Recipe| Attempt::new(module, recipe, for_size);
    let names =
        |passes: &[super::Pass]| Vec::from_iter(passes.iter().map(|pass| pass.name().to_string()));
    let module = lift()?;
    let mut best = if for_size {
        let as_for_speed = Recipe {
            level: Some(Level::Speed),
            passes: Some([names(SIZE_PASSES), recipe.named_passes().to_vec()].concat()),
            ..recipe.clone()
        };
        // A pass limit does not take part in the choice, so that each limit stops the same attempt.
        let unlimited = |module, recipe: &Recipe| {
            attempt(
                module,
                &Recipe {
                    budget: Budget::default(),
                    ..recipe.clone()
                },
            )
        };
        // No estimate rules the second out: inlining can show any amount of code to be dead.
        let (best, chosen) = min_by_key(
            (unlimited(module.clone(), recipe)?, recipe),
            (unlimited(module, &as_for_speed)?, &as_for_speed),
            |(attempt, _)| attempt.plain_words,
        );
        match recipe.budget.limit {
            Some(_) => attempt(lift()?, chosen)?,
            None => best,
        }
    } else {
        attempt(module, recipe)?
    };
    let may_grow = !recipe.optimizes()
        || !recipe.named_passes().is_empty()
        || recipe.changes.counters.is_some()
        || recipe.changes.lower_64bit_phis
        || best.outcome.budget.is_spent()
        || best.outcome.has_traded_size && !for_size;
    if !may_grow && best.instructions() > instructions {
        let only_removal = Recipe {
            level: None,
            passes: Some([names(&[REMOVE_UNUSED]), names(recipe.last_passes())].concat()),
            ..recipe.clone()
        };
        best = attempt(lift()?, &only_removal)?;
        best.has_grown = best.instructions() > instructions;
    }
    Ok(best)
}

impl Attempt {
    fn new(mut module: Module, recipe: &Recipe, for_size: bool) -> Result<Self> {
        let outcome = super::run(&mut module, recipe)?;
        let mut plain_words = None;
        if for_size && strip::has_debug_info(&module) {
            let mut plain = module.clone();
            strip::run(&mut plain, strip::Strip::DEBUG_INFO);
            plain_words = Some(lower(plain)?.len());
        }
        let words = lower(module)?;
        Ok(Self {
            plain_words: plain_words.unwrap_or(words.len()),
            words,
            outcome,
            has_grown: false,
        })
    }

    fn instructions(&self) -> usize {
        Binary::parse(&self.words).map_or(0, |binary| binary.executable_instructions())
    }
}
