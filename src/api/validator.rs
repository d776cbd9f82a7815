//! Runs `spirv-val`.

use super::output::bytes_from_words;
use crate::common::text;
use crate::error::{Result, bail};
use std::ffi::OsString;
use std::io::{self, Write};
use std::process::{Command, Stdio};

/// How to run `spirv-val`, for [`Optimizer::validate`](crate::Optimizer::validate).
///
/// ```
/// use spv_nir_opt::{Optimizer, Validator};
///
/// let validator = Validator::new().target_env("vulkan1.2").flag("--scalar-block-layout");
/// let optimizer = Optimizer::new().validate(validator);
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Validator {
    program: Option<OsString>,
    target_env: Option<String>,
    flags: Vec<String>,
}

impl Validator {
    /// The `spirv-val` on the `PATH`, with its own defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Runs this program instead.
    pub fn program(mut self, path: impl Into<OsString>) -> Self {
        self.program = Some(path.into());
        self
    }

    /// Checks the rules of an environment, such as `vulkan1.3`.
    pub fn target_env(mut self, name: impl Into<String>) -> Self {
        self.target_env = Some(name.into());
        self
    }

    /// Passes on one argument, such as `--scalar-block-layout`.
    pub fn flag(mut self, flag: impl Into<String>) -> Self {
        self.flags.push(flag.into());
        self
    }

    pub(crate) fn for_any_environment(mut self) -> Self {
        self.target_env = None;
        self
    }

    /// The validator's message, if it rejects the module.
    pub(crate) fn complaint(&self, words: &[u32]) -> Result<Option<String>> {
        let program = self.program.clone().unwrap_or("spirv-val".into());
        let is_usage =
            |said: &str| said.contains("USAGE:") || said.contains("Unrecognized target env");
        match self.run(Command::new(&program), words) {
            Ok(Some(said)) if is_usage(&said) => {
                let arguments = Vec::from_iter(self.target_env.iter().chain(&self.flags));
                bail!(Validator, "{program:?} does not take all of {arguments:?}")
            }
            Ok(complaint) => Ok(complaint),
            Err(error) => bail!(
                Validator,
                "cannot run {program:?}: {error}. It is part of the Vulkan SDK, and of the package \
                 `spirv-tools` in apt, Homebrew, conda-forge and vcpkg; install one and put it on the PATH"
            ),
        }
    }

    fn run(&self, mut command: Command, words: &[u32]) -> io::Result<Option<String>> {
        if let Some(name) = &self.target_env {
            command.args(["--target-env", name]);
        }
        command.args(&self.flags).arg("-");
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()?;
        // It reads all before it says anything. If it refuses a flag it reads nothing, and says so.
        let stdin = child.stdin.take();
        let written = stdin.map(|mut stdin| stdin.write_all(&bytes_from_words(words)));
        let output = child.wait_with_output()?;
        if output.status.success() {
            return written.transpose().map(|_| None);
        }
        let printed = [output.stderr, output.stdout].concat();
        let said = text::lines(&String::from_utf8_lossy(&printed));
        Ok(Some(match said.is_empty() {
            true => output.status.to_string(),
            false => said,
        }))
    }
}
