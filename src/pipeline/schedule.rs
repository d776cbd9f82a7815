//! The order of the passes, and their repetition.

use super::Pipeline;
use super::list::*;
use super::turns::Turns;
use crate::ir::{Builder, Module};
use crate::passes::module::inline::{self, Step};
use crate::passes::module::remove_unused;

/// Real shaders settle in a handful of rounds. This only bounds the time spent on contrived ones.
const MAX_ROUNDS: usize = 32;

impl Pipeline<'_> {
    pub(super) fn optimize(&mut self, module: &mut Module) {
        self.remove_functions(module);
        let mut has_late_work = true;
        for round in 0..MAX_ROUNDS {
            // `-O` is about to inline nearly all calls, while `-Os` has to know what each costs.
            let mut repeats =
                (round > 0 || self.options.for_size) && self.run(module, &PASS_BY_VALUE);
            if self.inline(module) {
                self.remove_functions(module);
                // The callees that stay have been optimized, and their callers are about to be.
                self.run(module, &PURE_CALLS);
                has_late_work = true;
            }
            has_late_work |= self.run(module, &LOCALIZE);
            let (mut has_changed, has_calls) = (false, module.functions.len() > 1);
            for function in module.trees() {
                has_changed |= self.settle(&mut module.builder(function));
            }
            if !(has_late_work || repeats || has_changed) {
                break;
            }
            self.run(module, &REMOVE_UNUSED);
            has_late_work = LATE_PASSES
                .iter()
                .fold(false, |changed, pass| self.run(module, pass) | changed);
            // A function that has shrunk, or lost a caller, may be worth inlining now.
            repeats |= has_late_work || has_changed && has_calls;
            if !repeats {
                break;
            }
        }
    }

    fn remove_functions(&mut self, module: &mut Module) {
        self.run_as(module, &REMOVE_UNUSED, |this, module| {
            remove_unused::run_on_functions(module, &this.options)
        });
    }

    /// Each caller counts as a run of its own, since other passes run between them.
    fn inline(&mut self, module: &mut Module) -> bool {
        if self.skips(&INLINE) {
            return false;
        }
        let options = self.options.clone();
        let changed =
            inline::run_with(module, &options, &mut |module, function, step| match step {
                Step::Inline(_) if self.skips(&INLINE) => false,
                Step::Inline(work) => {
                    let changed = work(module);
                    self.note_run_on(module.code(function), &INLINE, changed);
                    changed
                }
                Step::Optimize if options.for_size => self.settle(&mut module.builder(function)),
                // Its copies go through all the passes again.
                Step::Optimize => self.run_once(
                    &mut module.builder(function),
                    FUNCTION_PASSES
                        .iter()
                        .filter(|pass| pass.demand != Demand::Rare),
                ),
            });
        // For whoever has asked to see this pass, even if there was no call.
        self.observe(module, INLINE.name(), false);
        changed
    }

    /// Runs the function passes until none has work left.
    fn settle(&mut self, b: &mut Builder) -> bool {
        if b.func.is_settled {
            return false;
        }
        let lowering = self.recipe.changes.lower_64bit_phis.then_some(&WIDE_PHIS);
        let changed = self.repeat(b, &Vec::from_iter(FUNCTION_PASSES.iter().chain(lowering)));
        b.func.is_settled = true;
        changed
    }

    fn run_once<'p>(
        &mut self,
        b: &mut Builder,
        passes: impl IntoIterator<Item = &'p Pass>,
    ) -> bool {
        (passes.into_iter()).fold(false, |changed, pass| self.run_on(b, pass) | changed)
    }

    /// Lets the passes take turns until none has work left.
    pub(super) fn repeat(&mut self, b: &mut Builder, passes: &[&Pass]) -> bool {
        let (mut turns, mut changed) = (Turns::new(passes), false);
        while let Some(pass) = turns.next_pass() {
            if self.run_on(b, pass) {
                turns.note_change();
                changed = true;
            }
        }
        changed
    }

    /// Removes what SPIR-V, or the user's driver, has no form for.
    pub(super) fn finish(&mut self, module: &mut Module) {
        for function in module.trees() {
            let b = &mut module.builder(function);
            if self.recipe.changes.lower_64bit_phis {
                self.whatever_the_limit(|this| this.run_on(b, &WIDE_PHIS));
            }
            if self.whatever_the_limit(|this| this.run_on(b, &MASKED_STORES)) {
                self.run_once(b, &[COPY_PROPAGATION, SIMPLIFY, DEAD_CODE]);
            }
        }
    }
}
