//! Sends generated programs through every level and through random pass orders, then through
//! `spirv-val`, then to the driver. `$SPV_SEEDS`, such as `1000..2000`, chooses the programs, and
//! `$SPV_SHRINK` says how many failing ones are shrunk.

mod case;
mod compiler;
mod driver;
mod execution;
mod expressions;
mod program;
mod rounding;
mod rules;
mod stage;
mod statements;
mod topics;
mod variants;
mod writer;

use case::Case;
use compiler::compile;
use driver::Driver;
use std::collections::BTreeMap;
use std::env;
use variants::{Fired, idle_passes};

/// So many programs reach every pass.
const DEFAULT_SEEDS: u64 = 200;
const DEFAULT_SHRUNK: usize = 2;
/// The compilers start slowly, so each gets many programs at once.
const BATCH: usize = 500;

fn seeds() -> Vec<u64> {
    let range = env::var("SPV_SEEDS").unwrap_or(format!("0..{DEFAULT_SEEDS}"));
    let (first, end) = range.split_once("..").expect("SPV_SEEDS is a range");
    (first.parse().unwrap()..end.parse().unwrap()).collect()
}

#[test]
fn generated_programs_keep_their_behaviour() {
    if driver::is_server() {
        return driver::serve();
    }
    let seeds = seeds();
    let mut driver = Driver::default();
    let mut fired = Fired::new();
    let mut failures = Vec::new();
    for batch in seeds.chunks(BATCH) {
        let cases: Vec<_> = batch.iter().map(|&seed| Case::new(seed)).collect();
        for (compiled, case) in compile(&cases).into_iter().zip(cases) {
            if let Err(failure) = case.check(compiled, &mut driver, &mut fired) {
                println!("seed {}, {:?}: {failure}", case.seed, case.recipe);
                failures.push((case, failure));
            }
        }
        println!(
            "{} failures up to seed {}",
            failures.len(),
            batch[batch.len() - 1]
        );
    }
    let shrunk = env::var("SPV_SHRINK").map_or(DEFAULT_SHRUNK, |count| count.parse().unwrap());
    let shrinkable = failures.iter().filter(|(_, failure)| !failure.is_hang());
    for (case, failure) in shrinkable.take(shrunk) {
        let path = case.shrink(failure, &mut driver).save();
        println!("seed {} shrinks to {}", case.seed, path.display());
    }
    let mut seeds_by_kind = BTreeMap::<_, Vec<_>>::new();
    for (case, failure) in &failures {
        seeds_by_kind
            .entry(failure.kind())
            .or_default()
            .push(case.seed);
    }
    for (kind, seeds) in &seeds_by_kind {
        println!("{kind}: {seeds:?}");
    }
    assert!(failures.is_empty(), "{} programs fail", failures.len());
    let idle = idle_passes(&fired);
    assert!(
        idle.is_empty() || seeds.len() < DEFAULT_SEEDS as usize,
        "no program reaches {idle:?}"
    );
}
