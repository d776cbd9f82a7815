//! Tells how to compile with glslang what naga cannot.

use super::{DEFAULT_MINOR_VERSION, SourceOptions};
use crate::common::language::kind;
use std::path::Path;

/// Older packages have only the second.
const PROGRAMS: [&str; 2] = ["glslang", "glslangValidator"];

impl SourceOptions {
    /// The end of an error about this file.
    pub(crate) fn glslang_advice(&self, path: &Path) -> String {
        let Some(program) = PROGRAMS.into_iter().find(|name| which::which(name).is_ok()) else {
            return "Install glslang, compile it with `glslang -V` and optimize the .spv file"
                .into();
        };
        match self.glslang_command(program, path) {
            Some(command) => {
                format!("Compile it with this command, and optimize the .spv file:\n    {command}")
            }
            None => format!("Compile it with `{program} -V` and optimize the .spv file"),
        }
    }

    /// A line for a POSIX shell, unless it would not be plain text. The module goes beside its
    /// source, where it stands for it in a folder.
    fn glslang_command(&self, program: &str, path: &Path) -> Option<String> {
        let minor = self.minor_version.unwrap_or(DEFAULT_MINOR_VERSION);
        let environment = format!("spirv1.{minor}");
        let mut words = Vec::from([program, "-V", "--target-env", &environment].map(String::from));
        let (name, stage) = (path.to_str()?, kind(path)?);
        // glslang knows the endings in lower case only.
        if !name.trim_end_matches(".glsl").ends_with(&stage) {
            words.extend(["-S".into(), stage]);
        }
        for (name, value) in &self.definitions {
            words.push(format!("-D{name}={value}"));
        }
        words.extend(self.flip_y.then(|| "--invert-y".into()));
        words.extend(self.debug_info.then(|| "-g".into()));
        let folder = if name.starts_with('-') { "./" } else { "" };
        let input = format!("{folder}{name}");
        words.extend([input.clone(), "-o".into(), input + ".spv"]);
        let command = shlex::try_join(words.iter().map(String::as_str)).ok()?;
        (!command.contains(char::is_control)).then_some(command)
    }
}
