//! One generated program, and all that is checked of it.

use super::compiler::{Compiled, Recipe, compile};
use super::driver::{Driver, HANG};
use super::program::Program;
use super::stage::Stage;
use super::variants::{Fired, Variant, variants};
use super::writer::write_program;
use crate::tools::bytes;
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::{fmt, fs};

const VERSION_WORD: usize = 1;

pub struct Case {
    pub seed: u64,
    pub recipe: Recipe,
    pub program: Program,
}

pub struct Failure {
    step: String,
    problem: String,
}

impl Failure {
    pub fn new(step: &str, problem: impl Into<String>) -> Self {
        Self {
            step: step.into(),
            problem: problem.into(),
        }
    }

    /// The first words of the message, without ids and numbers. Shrinking must keep them.
    pub fn kind(&self) -> String {
        let words = self.problem.split_whitespace();
        let plain = words.filter(|word| !word.contains(|c: char| c == '%' || c.is_ascii_digit()));
        plain.take(9).collect::<Vec<_>>().join(" ")
    }

    /// Shrinking it would wait for the driver at every step.
    pub fn is_hang(&self) -> bool {
        self.problem == HANG
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}\n    in {}", self.problem.trim_end(), self.step)
    }
}

impl Case {
    pub fn new(seed: u64) -> Self {
        let mut rng = fastrand::Rng::with_seed(seed);
        Self {
            seed,
            recipe: Recipe::draw(&mut rng),
            program: write_program(rng, Stage::of(seed)),
        }
    }

    pub fn file_name(&self) -> String {
        format!("{}.{}", self.seed, Stage::of(self.seed).file_extension())
    }

    fn compile(&self) -> Compiled {
        compile(std::slice::from_ref(self)).remove(0)
    }

    pub fn check(
        &self,
        compiled: Compiled,
        driver: &mut Driver,
        fired: &mut Fired,
    ) -> Result<(), Failure> {
        let input = compiled
            .and_then(|module| self.recipe.finish(module))
            .map_err(|problem| Failure::new("the input", problem))?;
        let mut variants = variants(&input, self, fired)?;
        let mut seen = HashSet::from([input.clone()]);
        variants.retain(|variant| seen.insert(variant.module.clone()));
        self.check_validity(&input, &variants)?;
        self.check_results(&input, &variants, driver)
    }

    fn check_validity(&self, input: &[u32], variants: &[Variant]) -> Result<(), Failure> {
        for Variant { flags, module } in variants {
            let fail = |problem| Failure::new(flags, problem);
            self.recipe.validate(module).map_err(fail)?;
            if module[VERSION_WORD] != input[VERSION_WORD] {
                return Err(fail("the version changes".into()));
            }
        }
        Ok(())
    }

    fn check_results(
        &self,
        input: &[u32],
        variants: &[Variant],
        driver: &mut Driver,
    ) -> Result<(), Failure> {
        let mut run = |step, module| {
            let results = driver.run(module, self.seed);
            results.map_err(|problem| Failure::new(step, problem))
        };
        let expected = run("the input", input)?;
        for Variant { flags, module } in variants {
            if run(flags, module)? != expected {
                return Err(Failure::new(flags, "the results differ"));
            }
        }
        Ok(())
    }

    pub fn shrink(&self, failure: &Failure, driver: &mut Driver) -> Self {
        let with = |program| Self { program, ..*self };
        with(self.program.clone().shrink(|program| {
            let case = with(program.clone());
            let result = case.check(case.compile(), driver, &mut Fired::new());
            result.is_err_and(|found| found.kind() == failure.kind())
        }))
    }

    /// Writes the source, and beside it the optimizer's input if there is one.
    pub fn save(&self) -> PathBuf {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("generated");
        fs::create_dir_all(&folder).unwrap();
        if let Ok(input) = self.compile().and_then(|module| self.recipe.finish(module)) {
            fs::write(folder.join(self.file_name() + ".spv"), bytes(&input)).unwrap();
        }
        let source = folder.join(self.file_name());
        fs::write(&source, self.program.to_string()).unwrap();
        source
    }
}
