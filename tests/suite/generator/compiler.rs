//! Turns programs into modules, in the ways that people's builds do.

use super::case::Case;
use super::rounding::round_stored_halves;
use super::rules::breach;
use crate::tools::{bytes, filter, words};
use std::collections::BTreeMap;
use std::fs;
use std::process::Command;

/// The oldest environment for each minor version of SPIR-V.
const ENVIRONMENTS: [&str; 7] = [
    "vulkan1.0",
    "vulkan1.1",
    "vulkan1.1",
    "vulkan1.1",
    "vulkan1.1spv1.4",
    "vulkan1.2",
    "vulkan1.3",
];

const SPIRV_OPT_FLAGS: [&[&str]; 4] = [
    &["-O"],
    &["-Os"],
    &[
        "--ssa-rewrite",
        "--eliminate-dead-branches",
        "--merge-blocks",
    ],
    &[
        "--wrap-opkill",
        "--eliminate-dead-branches",
        "--merge-return",
        "--inline-entry-points-exhaustive",
    ],
];

#[derive(Clone, Copy, Debug, PartialEq)]
enum DebugInfo {
    None,
    Lines,
    NonSemantic,
}

#[derive(Clone, Copy, Debug)]
pub struct Recipe {
    minor_version: usize,
    debug_info: DebugInfo,
    rounds_halves: bool,
    spirv_opt: Option<&'static [&'static str]>,
}

impl Recipe {
    pub fn draw(rng: &mut fastrand::Rng) -> Self {
        Self {
            minor_version: rng.usize(..ENVIRONMENTS.len()),
            debug_info: match rng.u8(..20) {
                0 => DebugInfo::Lines,
                1..4 => DebugInfo::NonSemantic,
                _ => DebugInfo::None,
            },
            rounds_halves: rng.bool(),
            spirv_opt: SPIRV_OPT_FLAGS.get(rng.usize(..14)).copied(),
        }
    }

    pub fn validate(self, module: &[u32]) -> Result<(), String> {
        let mut command = Command::new("spirv-val");
        command.args(["--target-env", ENVIRONMENTS[self.minor_version]]);
        filter(command.args(["--scalar-block-layout", "-"]), &bytes(module))?;
        breach(module).map_or(Ok(()), |breach| Err(format!("{breach:?}")))
    }

    /// The optimizer's input.
    pub fn finish(self, mut module: Vec<u32>) -> Result<Vec<u32>, String> {
        if self.rounds_halves {
            module = round_stored_halves(&module);
        }
        self.validate(&module)?;
        let Some(flags) = self.spirv_opt else {
            return Ok(module);
        };
        // spirv-opt has faults too, such as folding an unreached index to a negative constant.
        Ok(self
            .through_spirv_opt(flags, &module)
            .unwrap_or_else(|error| {
                let reason = error.lines().next().unwrap_or_default();
                println!("a program goes without spirv-opt, which spoils it: {reason}");
                module
            }))
    }

    fn through_spirv_opt(self, flags: &[&str], module: &[u32]) -> Result<Vec<u32>, String> {
        let mut command = Command::new("spirv-opt");
        command.arg(format!("--target-env={}", ENVIRONMENTS[self.minor_version]));
        command
            .args(flags)
            .args(["--scalar-block-layout", "-", "-o", "-"]);
        let optimized = words(&filter(&mut command, &bytes(module))?);
        self.validate(&optimized).map(|()| optimized)
    }

    /// The arguments of a compiler that writes `FILE.spv` for each file that follows. Compilers start
    /// slowly, so glslc gets many files at once. Only glslang writes non-semantic debug information.
    fn command_line(self, file: &str) -> String {
        let version = self.minor_version;
        let glslc = format!("glslc -c --target-spv=spv1.{version}");
        match self.debug_info {
            DebugInfo::None => glslc,
            DebugInfo::Lines => glslc + " -g",
            DebugInfo::NonSemantic => {
                format!("glslang -V -gVS --target-env spirv1.{version} -o {file}.spv")
            }
        }
    }
}

/// A module, or what the compiler says in its place.
pub type Compiled = Result<Vec<u32>, String>;

pub fn compile(cases: &[Case]) -> Vec<Compiled> {
    let folder = tempfile::tempdir().unwrap();
    let mut files_by_command = BTreeMap::<_, Vec<_>>::new();
    for case in cases {
        let file = case.file_name();
        fs::write(folder.path().join(&file), case.program.to_string()).unwrap();
        let command = case.recipe.command_line(&file);
        files_by_command.entry(command).or_default().push(file);
    }
    let run = |command: &str, files: &[String]| {
        let mut arguments = command.split(' ');
        let mut compiler = Command::new(arguments.next().unwrap());
        compiler.current_dir(&folder).args(arguments).args(files);
        filter(&mut compiler, &[]).err()
    };
    let mut errors = BTreeMap::new();
    for (command, files) in &files_by_command {
        if run(command, files).is_some() {
            // One file must not take the others with it.
            errors.extend(
                files
                    .chunks(1)
                    .filter_map(|one| Some((&one[0], run(command, one)?))),
            );
        }
    }
    let result = |file: String| match errors.get(&file) {
        Some(error) => Err(error.clone()),
        None => Ok(words(&fs::read(folder.path().join(file + ".spv")).unwrap())),
    };
    cases.iter().map(Case::file_name).map(result).collect()
}
