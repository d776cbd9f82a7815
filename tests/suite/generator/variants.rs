//! The ways to optimize one module, with the checks that need neither validator nor driver.

use super::case::{Case, Failure};
use super::execution::constants;
use crate::tools::bytes;
use spv_nir_opt::{Level, Optimizer, Output, Pass, Specialization};
use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// Types, capabilities and the wait for marks of exactness do not show in the text of the IR.
const INVISIBLE_PASSES: [&str; 4] = [
    "remove-unused",
    "remove-members",
    "trim-capabilities",
    "mark-exact",
];

/// The names of the passes that have changed something.
pub type Fired = BTreeSet<String>;

pub struct Variant {
    pub flags: String,
    pub module: Vec<u32>,
}

pub fn idle_passes(fired: &Fired) -> Vec<&'static str> {
    let names = Pass::all().map(Pass::name);
    names.filter(|&name| !fired.contains(name)).collect()
}

pub fn variants(input: &[u32], case: &Case, fired: &mut Fired) -> Result<Vec<Variant>, Failure> {
    let seed = case.seed;
    let fast = variant("-O", || at_level(Level::Speed, input, fired))?;
    let small = variant("-Os", || at_level(Level::Size, input, fired))?;

    let mut rng = fastrand::Rng::with_seed(seed);
    let all: Vec<_> = Pass::all().map(Pass::name).collect();
    let order: Vec<_> = (0..rng.usize(4..100))
        .map(|_| all[rng.usize(..all.len())])
        .collect();
    let flags = format!("--passes {}", order.join(","));
    let shuffled = variant(&flags, || in_order(&order, input, fired))?;
    // Some of the shuffled outputs serve as inputs that already have phis.
    let last = match seed % 3 {
        0 => shuffled,
        1 => variant(&(flags + ", then prepared and specialized"), || {
            specialized(&shuffled.module, seed)
        })?,
        _ => variant(&(flags + ", then -O --lower-64bit-phis"), || {
            Ok(run(Optimizer::new().lower_64bit_phis(true), &shuffled.module)?.into_words())
        })?,
    };
    let mut variants = vec![fast, small, last];
    // This one costs the driver most, and shows least.
    if rng.u8(..4) == 0 {
        variants.push(variant("-O0", || {
            Ok(run(Optimizer::new().level(Level::None), input)?.into_words())
        })?);
    }
    Ok(variants)
}

fn variant(
    flags: &str,
    optimize: impl FnOnce() -> Result<Vec<u32>, String>,
) -> Result<Variant, Failure> {
    let result = catch_unwind(AssertUnwindSafe(optimize)).unwrap_or_else(|panic| {
        let message = panic.downcast_ref::<String>().map_or("", String::as_str);
        Err(format!("the optimizer panics: {message}"))
    });
    let module = result.map_err(|problem| Failure::new(flags, problem))?;
    Ok(Variant {
        flags: flags.into(),
        module,
    })
}

fn run(optimizer: Optimizer, input: &[u32]) -> Result<Output, String> {
    let output = optimizer
        .optimize(input)
        .map_err(|error| error.to_string())?;
    match output.warnings() {
        [] => Ok(output),
        [warning, ..] => Err(format!("warning: {warning}")),
    }
}

/// The passes that the IR dump says have changed something, each with the IR after it.
fn changes(ir: &str) -> impl Iterator<Item = (&str, &str)> {
    ir.split("; after ")
        .skip(1)
        .map(|dump| dump.split_once('\n').unwrap())
}

fn at_level(level: Level, input: &[u32], fired: &mut Fired) -> Result<Vec<u32>, String> {
    let optimizer = || Optimizer::new().level(level);
    // Printing is slow, and only serves to see which passes fire.
    let output = match idle_passes(fired).is_empty() {
        true => run(optimizer(), input)?,
        false => run(optimizer().print_ir(None), input)?,
    };
    fired.extend(changes(output.ir()).map(|(name, _)| name.to_string()));
    if run(optimizer(), output.words())?.size().instructions > output.size().instructions {
        return Err("a second run makes the output larger".into());
    }
    Ok(output.into_words())
}

/// Also checks that passes report their changes truthfully.
fn in_order(order: &[&str], input: &[u32], fired: &mut Fired) -> Result<Vec<u32>, String> {
    let output = run(
        Optimizer::new().passes(order.to_vec()).print_ir(None),
        input,
    )?;
    let dumps: Vec<_> = changes(output.ir())
        .take_while(|(name, _)| !name.starts_with("lower-"))
        .collect();
    for ((_, before), (name, after)) in dumps.iter().zip(&dumps[1..]) {
        if before == after && !INVISIBLE_PASSES.contains(name) {
            return Err(format!("{name} claims a change that it has not made"));
        }
    }
    let effective: Vec<_> = dumps[1..]
        .iter()
        .map(|(name, _)| name.to_string())
        .collect();
    let (replayed, size) = (
        run(Optimizer::new().passes(effective.clone()), input)?.size(),
        output.size(),
    );
    // Debug records decide nothing, so a pass that only moves one must not report a change.
    let has_records = output.ir().contains("= Debug");
    if replayed.instructions != size.instructions || replayed.bytes != size.bytes && !has_records {
        return Err("a pass makes a change without saying so".into());
    }
    fired.extend(effective);
    Ok(output.into_words())
}

fn specialized(input: &[u32], seed: u64) -> Result<Vec<u32>, String> {
    let values = Specialization::from_vulkan([(0, 0, 4), (1, 4, 4)], &bytes(&constants(seed)));
    let output = Optimizer::new()
        .prepare(input)
        .and_then(|prepared| prepared.specialize(&values?));
    Ok(output.map_err(|error| error.to_string())?.into_words())
}
