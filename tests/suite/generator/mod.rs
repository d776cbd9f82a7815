//! Sends generated programs through every level and through random pass orders, then through
//! `spirv-val`, then to the driver. `$SPV_SEEDS`, such as `1000..2000`, chooses the programs.

mod program;

use crate::tools::*;
use crate::vulkan::device;
use program::{Program, RESULT_WORDS, SOURCE_WORDS};
use spv_nir_opt::{Level, Optimizer, Pass, Specialization};
use std::collections::BTreeSet;
use std::fs;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::Command;

const DEFAULT_SEEDS: &str = "0..200";
/// The tools start slowly, so each gets many programs at once.
const BATCH: usize = 50;

/// The passes that the IR dump says have changed something, each with the IR after it.
fn changes(ir: &str) -> impl Iterator<Item = (&str, &str)> {
    ir.split("; after ")
        .skip(1)
        .map(|dump| dump.split_once('\n').unwrap())
}

/// The ways to optimize one program, by name. Checks what needs neither validator nor driver.
fn variants(
    input: &[u32],
    seed: u64,
    fired: &mut BTreeSet<String>,
) -> Result<Vec<(String, Vec<u32>)>, String> {
    let mut rng = fastrand::Rng::with_seed(seed);
    let all: Vec<_> = Pass::all().map(Pass::name).collect();
    let order: Vec<_> = (0..rng.usize(4..100))
        .map(|_| all[rng.usize(..all.len())])
        .collect();
    let run = |optimizer: Optimizer, words: &[u32]| {
        optimizer.optimize(words).map_err(|error| error.to_string())
    };
    let at = |level| Optimizer::new().level(level);

    let shuffled = run(Optimizer::new().passes(order.clone()).print_ir(None), input)?;
    let dumps: Vec<_> = changes(shuffled.ir())
        .take_while(|(name, _)| !name.starts_with("lower-"))
        .collect();
    // Types, capabilities and the wait for marks of exactness do not show in the text.
    let invisible = [
        "remove-unused",
        "remove-members",
        "trim-capabilities",
        "mark-exact",
    ];
    let is_idle =
        |pair: &&[(&str, &str)]| pair[0].1 == pair[1].1 && !invisible.contains(&pair[1].0);
    if let Some(pair) = dumps.windows(2).find(is_idle) {
        return Err(format!(
            "{} claims a change that it has not made",
            pair[1].0
        ));
    }
    let effective: Vec<_> = dumps[1..].iter().map(|(name, _)| *name).collect();
    if run(Optimizer::new().passes(effective.clone()), input)?.size() != shuffled.size() {
        return Err(format!("one of {order:?} makes a change without saying so"));
    }
    fired.extend(effective.iter().map(|name| name.to_string()));

    let mut outputs = vec![("-O0".into(), run(at(Level::None), input)?.into_words())];
    for (name, level) in [("-O", Level::Speed), ("-Os", Level::Size)] {
        // Printing is slow, and only serves to see which passes fire.
        let is_covered = all.iter().all(|&name| fired.contains(name));
        let output = run(
            if is_covered {
                at(level)
            } else {
                at(level).print_ir(None)
            },
            input,
        )?;
        fired.extend(changes(output.ir()).map(|(name, _)| name.to_string()));
        if run(at(level), output.words())?.size().instructions > output.size().instructions {
            return Err(format!("a second {name} makes the output larger"));
        }
        outputs.push((name.into(), output.into_words()));
    }
    if outputs[2].1.len() > outputs[1].1.len() {
        return Err("-Os gives a larger file than -O".into());
    }
    // Some of the shuffled outputs serve as inputs that already have phis.
    let passes = format!("--passes {}", effective.join(","));
    outputs.push(match seed % 3 {
        0 => (passes, shuffled.into_words()),
        1 => {
            let values =
                Specialization::from_vulkan([(0, 0, 4), (1, 4, 4)], &bytes(&constants(seed)));
            let baked = Optimizer::new()
                .prepare(shuffled.words())
                .and_then(|prepared| prepared.specialize(&values?));
            (
                format!("{passes}, then prepared and specialized"),
                baked.map_err(|error| error.to_string())?.into_words(),
            )
        }
        _ => (
            format!("{passes}, then -O --lower-64bit-phis"),
            run(Optimizer::new().lower_64bit_phis(true), shuffled.words())?.into_words(),
        ),
    });
    Ok(outputs)
}

fn constants(seed: u64) -> [u32; 2] {
    [seed as u32 % 4, seed as u32 / 4 % 2]
}

fn execute(module: &[u32], seed: u64) -> Vec<u32> {
    let mut rng = fastrand::Rng::with_seed(seed);
    let mut random = |len| {
        (0..len)
            .map(|_| {
                if rng.u8(..4) == 0 {
                    rng.u32(..)
                } else {
                    rng.u32(..9)
                }
            })
            .collect()
    };
    let mut buffers = [random(SOURCE_WORDS), random(RESULT_WORDS)];
    device().dispatch(
        module,
        program::work(seed),
        &mut buffers,
        &[0, 1, 1, 0],
        &constants(seed),
    );
    let [_, result] = buffers;
    result
}

/// The seeds that fail, each with what is wrong.
fn check(programs: &[(u64, Program)], fired: &mut BTreeSet<String>) -> Vec<(u64, String)> {
    let folder = tempfile::tempdir().unwrap();
    let (sources, outputs) = (folder.path().join("in"), folder.path().join("out"));
    [&sources, &outputs]
        .into_iter()
        .for_each(|folder| fs::create_dir(folder).unwrap());
    let mut compiler = Command::new("glslc");
    compiler
        .current_dir(&sources)
        .args(["-c", "--target-env=vulkan1.1"]);
    for (seed, program) in programs {
        fs::write(sources.join(format!("{seed}.glsl")), program.to_string()).unwrap();
        compiler.arg(format!("{seed}.glsl"));
    }
    filter(&mut compiler, &[]).unwrap();

    let mut failures = Vec::new();
    let mut optimized = Vec::new();
    for &(seed, _) in programs {
        let input = words(&fs::read(sources.join(format!("{seed}.spv"))).unwrap());
        let result = catch_unwind(AssertUnwindSafe(|| variants(&input, seed, fired)));
        match result.unwrap_or(Err("the optimizer panics".into())) {
            Ok(variants) => optimized.push((seed, input, variants)),
            Err(problem) => failures.push((seed, problem)),
        }
    }
    for (seed, _, variants) in &optimized {
        for (index, (_, module)) in variants.iter().enumerate() {
            fs::write(outputs.join(format!("{seed}-{index}.spv")), bytes(module)).unwrap();
        }
    }
    let all_valid = filter(
        Command::new("spirv-val")
            .args(["--target-env", VULKAN])
            .arg(&outputs),
        &[],
    )
    .is_ok();
    for (seed, input, mut variants) in optimized {
        let expected = execute(&input, seed);
        variants.dedup_by(|a, b| a.1 == b.1);
        let problem = variants.iter().find_map(|(name, module)| {
            let invalid = if all_valid {
                None
            } else {
                validate(&bytes(module), VULKAN).err()
            };
            let problem = invalid.or_else(|| {
                (execute(module, seed) != expected).then(|| "the results differ".into())
            });
            problem.map(|problem| format!("{name}: {problem}"))
        });
        failures.extend(problem.map(|problem| (seed, problem)));
    }
    failures
}

#[test]
fn generated_programs_keep_their_behaviour() {
    let range = std::env::var("SPV_SEEDS").unwrap_or(DEFAULT_SEEDS.into());
    let (first, end) = range.split_once("..").expect("SPV_SEEDS is a range");
    let seeds: Vec<u64> = (first.parse().unwrap()..end.parse().unwrap()).collect();
    let mut fired = BTreeSet::new();
    let mut failures = Vec::new();
    for batch in seeds.chunks(BATCH) {
        let programs: Vec<_> = batch
            .iter()
            .map(|&seed| (seed, Program::new(seed)))
            .collect();
        failures.extend(check(&programs, &mut fired));
    }
    if let Some(&(seed, _)) = failures.first() {
        let fails =
            |program: &Program| !check(&[(seed, program.clone())], &mut BTreeSet::new()).is_empty();
        panic!(
            "{failures:#?}\nSeed {seed} shrinks to:\n{}",
            Program::new(seed).shrink(fails)
        );
    }
    let idle: Vec<_> = Pass::all()
        .map(Pass::name)
        .filter(|&name| !fired.contains(name))
        .collect();
    assert!(
        idle.is_empty() || seeds.len() < 200,
        "no program reaches {idle:?}"
    );
}
