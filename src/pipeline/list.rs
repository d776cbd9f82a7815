//! Every pass, by name. `docs/passes.md` shows each at work.

use crate::error::{Result, bail};
use crate::ir::{Builder, Module};
use crate::passes::Options;
use crate::passes::control_flow::*;
use crate::passes::lowering::{hlsl, masked_stores, wide_phis};
use crate::passes::memory::*;
use crate::passes::module::*;
use crate::passes::values::*;
use crate::passes::variables::*;
use Run::{Function, Whole};

/// An optimization pass. Names stay valid in later versions; what a pass achieves may grow.
#[derive(Debug)]
pub struct Pass {
    name: &'static str,
    description: &'static str,
    pub(super) run: Run,
    /// Whether it adds code on purpose, to save run time.
    pub(super) trades_size: bool,
    pub(super) demand: Demand,
    /// The passes that its changes leave no new work for.
    pub(super) spares: &'static [&'static str],
}

/// How likely a function pass is to find work, which decides how soon it gets its next turn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Demand {
    /// It cleans up after the others, or is so cheap that to find its work late would cost more.
    Eager,
    /// As likely as its last turn suggests.
    Usual,
    /// Likewise, but its first turn too can wait.
    Rare,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Run {
    Function(fn(&mut Builder, &Options) -> bool),
    Whole(fn(&mut Module, &Options) -> bool),
}

const fn pass(name: &'static str, run: Run, description: &'static str) -> Pass {
    Pass {
        name,
        description,
        run,
        trades_size: false,
        demand: Demand::Usual,
        spares: &[],
    }
}

pub(super) const REMOVE_UNUSED: Pass = pass(
    "remove-unused",
    Whole(remove_unused::run),
    "Removes unused functions and globals",
);
pub(super) const INLINE: Pass = pass(
    "inline",
    Whole(inline::run),
    "Inlines calls, within a budget",
)
.trading_size();
pub(super) const PASS_BY_VALUE: Pass = pass(
    "pass-by-value",
    Whole(pass_by_value::run),
    "Passes values in place of pointers to local variables",
);
pub(super) const LOCALIZE: Pass = pass(
    "localize",
    Whole(localize::run),
    "Makes Private variables local to their entry point",
);
pub(super) const PURE_CALLS: Pass = pass(
    "pure-calls",
    Whole(pure_calls::run),
    "Finds the calls that can be reused or removed",
);

pub(super) const SIMPLIFY: Pass = pass(
    "simplify",
    Function(simplify::run),
    "Folds constants, applies algebraic rules, numbers values, decides branches",
)
.eager()
.sparing(&["simplify"]);
pub(super) const COPY_PROPAGATION: Pass = pass(
    "copy-propagation",
    Function(copy_propagation::run),
    "Forwards stores and reuses loads",
);
pub(super) const DEAD_CODE: Pass = pass(
    "dead-code",
    Function(dead_code::run),
    "Removes what no visible effect depends on",
)
.eager()
.sparing(&["simplify", "copy-propagation", "dead-code"]);

pub(super) const TRIM_CAPABILITIES: Pass = pass(
    "trim-capabilities",
    Whole(trim_capabilities::run),
    "Removes unused capabilities and extensions",
);

/// These take turns on a function until none of them changes it.
#[rustfmt::skip]
pub(super) const FUNCTION_PASSES: &[Pass] = &[
    pass("scopes", Function(scopes::run), "Turns early exits into plain ifs and breaks").eager(),
    pass("split-locals", Function(split::run_on_locals), "Splits local structs and arrays").eager(),
    pass("to-ssa", Function(to_ssa::run), "Promotes local variables to SSA values").eager(),
    SIMPLIFY,
    COPY_PROPAGATION,
    DEAD_CODE,
    pass("forward-arrays", Function(forward_arrays::run), "Reads unchanging arrays from their source or an initializer"),
    pass("opt-if", Function(opt_if::run), "Uses known conditions, merges ifs, peels loops"),
    pass("twin-constructs", Function(twin_constructs::run), "Reuses the results of an identical if, loop or switch"),
    pass("hoist", Function(hoist::run), "Computes once what several branches compute").sparing(&["dead-code"]),
    pass("if-to-select", Function(if_to_select::run), "Replaces small ifs by selects").eager(),
    pass("loop-invariants", Function(loop_invariants::run), "Computes before a loop what no trip changes"),
    pass("join-conditions", Function(join_conditions::run), "Joins nested ifs").eager(),
    pass("factor", Function(factor::run), "Does after a choice what both of its sides do"),
    pass("vectorize", Function(vectorize::run), "Does parallel scalar operations as one"),
    pass("unroll", Function(unroll::run), "Unrolls loops where that shrinks the code"),
    pass("unroll-hinted", Function(unroll::run_on_hinted), "Unrolls `Unroll` loops where that frees an array").trading_size(),
    pass("dead-writes", Function(dead_writes::run), "Removes stores that are overwritten unread").rare(),
    pass("combine-stores", Function(combine_stores::run), "Combines the stores to one vector").rare(),
    pass("shrink-vectors", Function(shrink_vectors::run), "Drops unread and repeated lanes").rare(),
    pass("narrow-loads", Function(narrow_loads::run), "Loads only the part that is used"),
];

/// These run once the functions have settled.
#[rustfmt::skip]
pub(super) const LATE_PASSES: &[Pass] = &[
    pass("mark-exact", Whole(mark_exact::run), "Frees the code that feeds no invariant output for inexact rules"),
    pass("split-globals", Whole(split::run_on_globals), "Splits Private and Workgroup structs and arrays"),
    pass("shrink-variables", Whole(shrink::run), "Drops the components and elements of arrays that are not read"),
    pass("remove-unread", Whole(remove_unread::run), "Removes Private and Workgroup variables that are never read"),
    pass("infer-read-only", Whole(infer_read_only::run), "Finds the buffers that cannot change"),
    pass("arguments", Whole(arguments::run), "Drops constant and unused arguments and results"),
    PURE_CALLS,
    pass("merge-functions", Whole(merge_functions::run), "Keeps one of several identical functions"),
];

/// These end `-Os`.
pub(super) const SIZE_PASSES: &[Pass] = &[TRIM_CAPABILITIES];

/// No level runs this: GLSL ES has no form for a block with holes, and naga misreads one.
const REMOVE_MEMBERS: Pass = pass(
    "remove-members",
    Whole(remove_members::run),
    "Removes the unused members of blocks. In no level, since it breaks translators",
);

/// These resolve the variables that hold resources, once nothing is called any more.
pub(super) const LEGALIZING_PASSES: &[&str] = &[
    "scopes",
    "split-locals",
    "to-ssa",
    "legalize-pointers",
    "simplify",
    "copy-propagation",
    "dead-writes",
    "dead-code",
    "forward-arrays",
    "unroll",
    "unroll-hinted",
];

// These are no optimizations, so they cannot be chosen or skipped by name.
pub(super) const WIDE_PHIS: Pass = pass("lower-64bit-phis", Function(wide_phis::run), "");
pub(super) const MASKED_STORES: Pass =
    pass("lower-masked-stores", Function(masked_stores::run), "");
pub(super) const STORAGE_CLASSES: Pass =
    pass("legalize-pointers", Function(hlsl::fix_pointers), "").eager();
pub(super) const SPECIALIZE: &str = "specialize";
pub(super) const LIFT: &str = "lift";
pub(super) const ATOMIC_COUNTERS: &str = "lower-atomic-counters";

/// All that the printed IR names beside [`Pass::all`].
pub(super) const OTHER_STEPS: &[&str] = &[
    LIFT,
    SPECIALIZE,
    STORAGE_CLASSES.name,
    ATOMIC_COUNTERS,
    WIDE_PHIS.name,
    MASKED_STORES.name,
];

impl Pass {
    const fn trading_size(self) -> Self {
        Self {
            trades_size: true,
            ..self
        }
    }

    const fn eager(self) -> Self {
        Self {
            demand: Demand::Eager,
            ..self
        }
    }

    const fn rare(self) -> Self {
        Self {
            demand: Demand::Rare,
            ..self
        }
    }

    const fn sparing(self, spares: &'static [&'static str]) -> Self {
        Self { spares, ..self }
    }

    /// All passes, in about the order that they run.
    pub fn all() -> impl Iterator<Item = &'static Pass> {
        [&REMOVE_UNUSED, &PASS_BY_VALUE, &INLINE, &LOCALIZE]
            .into_iter()
            .chain(FUNCTION_PASSES)
            .chain(LATE_PASSES)
            .chain([&REMOVE_MEMBERS])
            .chain(SIZE_PASSES)
    }

    /// The name that options take.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// What it does, in one line.
    pub fn description(&self) -> &'static str {
        self.description
    }

    pub(super) fn named(name: &str) -> Result<&'static Pass> {
        if let Some(pass) = Self::all().find(|pass| pass.name == name) {
            return Ok(pass);
        }
        let likeness = |pass: &&Pass| strsim::jaro_winkler(name, pass.name);
        let nearest = Self::all()
            .max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
            .map_or("", Pass::name);
        bail!(
            Options,
            "there is no pass {name:?}; did you mean {nearest:?}?"
        )
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_other_step_has_a_row_in_the_manual() {
        let manual = include_str!("../../docs/passes.md");
        for name in super::OTHER_STEPS {
            assert!(manual.contains(&format!("\n| `{name}` |")), "{name}");
        }
    }
}
