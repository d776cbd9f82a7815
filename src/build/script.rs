//! Optimizes a folder of shaders from a build script.

use super::folder;
use crate::common::text::{self, one_line};
use crate::{Language, Optimizer};
use std::collections::BTreeMap;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::path::{Path, PathBuf};
use walkdir::WalkDir;

/// Optimizes a folder of `.spv`, WGSL and GLSL files into `OUT_DIR`, from `build.rs`.
///
/// The tree is kept, and a source's output has `.spv` added to its name. If a module of that name
/// lies beside the source, it stands for the source. Files that [`Language::of`] does not know by
/// name are left alone, with a warning for shaders that need another compiler.
/// [`include_spirv!`](crate::include_spirv) includes an output.
///
/// ```no_run
/// use spv_nir_opt::{Build, Level, Optimizer};
///
/// Build::new("shaders").optimizer(Optimizer::new().level(Level::Size)).run();
/// ```
#[derive(Clone, Debug)]
#[must_use = "nothing happens until `run`"]
pub struct Build {
    folder: PathBuf,
    optimizer: Optimizer,
}

struct Shader {
    input: PathBuf,
    bytes: Vec<u8>,
}

impl Build {
    /// A relative path starts at the package's root.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self {
            folder: folder.into(),
            optimizer: Optimizer::new(),
        }
    }

    /// Replaces the default optimizer.
    pub fn optimizer(self, optimizer: Optimizer) -> Self {
        Self { optimizer, ..self }
    }

    /// Optimizes what has changed, and tells Cargo to watch the folder. Errors and warnings go to
    /// Cargo too, which fails the build on an error once the script has ended.
    pub fn run(&self) {
        if let Err(message) = self.try_run() {
            tell_cargo("error", &message);
        }
    }

    fn try_run(&self) -> Result<(), String> {
        let out_dir = PathBuf::from(
            std::env::var_os("OUT_DIR").ok_or("OUT_DIR is not set: this is for build scripts")?,
        );
        match self
            .folder
            .to_str()
            .filter(|&folder| one_line(folder) == folder && folder.trim() == folder)
        {
            Some(folder) => tell_cargo("rerun-if-changed", folder),
            None => {
                return Err(format!(
                    "Cargo cannot watch a folder named {:?}",
                    self.folder
                ));
            }
        }
        // Each output has a stamp of the same name, which holds a digest of all that it came from.
        let stamps = out_dir.join(format!(".spv-nir-opt-{:x}", digest(&self.folder)));
        let shaders = self.shaders(&out_dir)?;
        for stamp in WalkDir::new(&stamps)
            .into_iter()
            .flatten()
            .filter(|entry| entry.file_type().is_file())
        {
            let name = stamp
                .path()
                .strip_prefix(&stamps)
                .expect("the walk stays inside");
            if !shaders.contains_key(name) {
                remove(&[&out_dir.join(name), stamp.path()])?;
            }
        }
        // The script's age stands for the version of this crate, which may come from a path.
        let script = std::env::current_exe()
            .and_then(fs::metadata)
            .and_then(|file| file.modified())
            .ok();
        let settings = (format!("{:?}", self.optimizer), script);
        for (name, shader) in &shaders {
            let fingerprint = digest((&settings, &shader.bytes)).to_le_bytes();
            if let Err(message) = self.update(
                shader,
                &out_dir.join(name),
                &stamps.join(name),
                &fingerprint,
            ) {
                tell_cargo("error", &message);
            }
        }
        Ok(())
    }

    /// By the name of the output.
    fn shaders(&self, out_dir: &Path) -> Result<BTreeMap<PathBuf, Shader>, String> {
        let mut shaders = BTreeMap::new();
        let contents = folder::list(&self.folder, Some(out_dir))
            .map_err(|error| one_line(&error.to_string()))?;
        for source in contents.passed_over.iter().filter(|path| !is_header(path)) {
            let name = shown(source);
            tell_cargo(
                "warning",
                &format!(
                    "{name} is passed over, since naga does not compile its kind; compile it to {name}.spv"
                ),
            );
        }
        for input in contents.shaders {
            if !input.exists() {
                tell_cargo(
                    "warning",
                    &format!(
                        "{} is passed over, since it is a link to nowhere",
                        shown(&input)
                    ),
                );
                continue;
            }
            let bytes = fs::read(&input).map_err(failed("read", &input))?;
            let language = Language::of(&input, &bytes).expect("the name is known");
            let name = language.output_name(
                input
                    .strip_prefix(&self.folder)
                    .expect("the walk stays inside"),
            );
            if let Some(other) = shaders.insert(
                name.clone(),
                Shader {
                    input: input.clone(),
                    bytes,
                },
            ) {
                return Err(format!(
                    "{} and {} would both be written to {}",
                    shown(&other.input),
                    shown(&input),
                    shown(&name)
                ));
            }
        }
        match shaders.is_empty() {
            true => Err(format!(
                "{} is no folder with .spv, WGSL or GLSL files",
                shown(&self.folder)
            )),
            false => Ok(shaders),
        }
    }

    fn update(
        &self,
        shader: &Shader,
        output: &Path,
        stamp: &Path,
        fingerprint: &[u8],
    ) -> Result<(), String> {
        if output.exists() && fs::read(stamp).is_ok_and(|old| old == fingerprint) {
            return Ok(());
        }
        let name = shown(&shader.input);
        // An error may give a command, which has to work wherever Cargo was started.
        let path = std::path::absolute(&shader.input).map_err(failed("find", &shader.input))?;
        let result = self.optimizer.optimize_named(path, &shader.bytes);
        let result = result.map_err(|error| format!("{name}: {error}"))?;
        // Until the stamp is right, the next run does this again. So it does to repeat a warning.
        write(stamp, &[])?;
        write(output, &result.to_bytes())?;
        for warning in result.warnings() {
            tell_cargo("warning", &format!("{name}: {warning}"));
        }
        write(
            stamp,
            if result.warnings().is_empty() {
                fingerprint
            } else {
                &[]
            },
        )
    }
}

/// Whether this is GLSL for other shaders to include, of which nobody expects an output.
fn is_header(path: &Path) -> bool {
    let has_main = |text: Vec<u8>| {
        text.split(|&byte| !byte.is_ascii_alphanumeric() && byte != b'_')
            .any(|word| word == b"main")
    };
    path.extension()
        .is_some_and(|extension| extension == "glsl")
        && !fs::read(path).is_ok_and(has_main)
}

fn tell_cargo(directive: &str, message: &str) {
    for line in text::lines(message).lines() {
        println!("cargo::{directive}={line}");
    }
}

fn digest(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

fn shown(path: &Path) -> String {
    one_line(&path.to_string_lossy())
}

fn failed(verb: &str, path: &Path) -> impl Fn(io::Error) -> String {
    move |error| format!("cannot {verb} {}: {error}", shown(path))
}

fn write(path: &Path, bytes: &[u8]) -> Result<(), String> {
    let folder = path.parent().expect("the path is inside OUT_DIR");
    fs::create_dir_all(folder)
        .and_then(|()| fs::write(path, bytes))
        .map_err(failed("write", path))
}

fn remove(paths: &[&Path]) -> Result<(), String> {
    paths
        .iter()
        .filter(|path| path.exists())
        .try_for_each(|path| fs::remove_file(path).map_err(failed("remove", path)))
}
