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
        let out_dir = std::env::var_os("OUT_DIR").map(PathBuf::from);
        let out_dir = out_dir.ok_or("OUT_DIR is not set: this is for build scripts")?;
        let folder = &self.folder;
        match folder.to_str() {
            Some(name) if one_line(name) == name && name.trim() == name => {
                tell_cargo("rerun-if-changed", name)
            }
            _ => return Err(format!("Cargo cannot watch a folder named {folder:?}")),
        }
        // Each output has a stamp of the same name, which holds a digest of all that it came from.
        let stamps = out_dir.join(format!(".spv-nir-opt-{:x}", digest(folder)));
        let shaders = self.shaders(&out_dir)?;
        let entries = WalkDir::new(&stamps).into_iter().flatten();
        for stamp in entries.filter(|entry| entry.file_type().is_file()) {
            let name = relative(stamp.path(), &stamps);
            if !shaders.contains_key(name) {
                remove(&[&out_dir.join(name), stamp.path()])?;
            }
        }
        // The script's age stands for the version of this crate, which may come from a path.
        let script = std::env::current_exe().and_then(fs::metadata);
        let age = script.and_then(|file| file.modified()).ok();
        let settings = (format!("{:?}", self.optimizer), age);
        for (name, shader) in &shaders {
            let fingerprint = digest((&settings, &shader.bytes)).to_le_bytes();
            let (output, stamp) = (out_dir.join(name), stamps.join(name));
            if let Err(message) = self.update(shader, &output, &stamp, &fingerprint) {
                tell_cargo("error", &message);
            }
        }
        Ok(())
    }

    /// By the name of the output.
    fn shaders(&self, out_dir: &Path) -> Result<BTreeMap<PathBuf, Shader>, String> {
        let mut shaders = BTreeMap::<PathBuf, Shader>::new();
        let contents = folder::list(&self.folder, Some(out_dir))
            .map_err(|error| one_line(&error.to_string()))?;
        for source in contents.passed_over.iter().filter(|path| !is_header(path)) {
            let advice = format!("compile it to {}.spv", shown(source));
            pass_over(source, &format!("naga does not compile its kind; {advice}"));
        }
        for input in contents.shaders {
            if !input.exists() {
                pass_over(&input, "it is a link to nowhere");
                continue;
            }
            let bytes = fs::read(&input).map_err(failed("read", &input))?;
            let language = Language::of(&input, &bytes).expect("the name is known");
            let name = language.output_name(relative(&input, &self.folder));
            if let Some(other) = shaders.get(&name) {
                let [first, second, output] = [&other.input, &input, &name].map(|path| shown(path));
                return Err(format!(
                    "{first} and {second} would both be written to {output}"
                ));
            }
            shaders.insert(name, Shader { input, bytes });
        }
        if shaders.is_empty() {
            let folder = shown(&self.folder);
            return Err(format!(
                "{folder} is no folder with .spv, WGSL or GLSL files"
            ));
        }
        Ok(shaders)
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
        // An empty stamp makes the next run do this again. It stays empty to repeat a warning.
        write(stamp, &[])?;
        write(output, &result.to_bytes())?;
        for warning in result.warnings() {
            tell_cargo("warning", &format!("{name}: {warning}"));
        }
        let is_done = result.warnings().is_empty();
        write(stamp, if is_done { fingerprint } else { &[] })
    }
}

/// Whether this is GLSL for other shaders to include, of which nobody expects an output.
fn is_header(path: &Path) -> bool {
    let has_main = |text: Vec<u8>| {
        text.split(|&byte| !byte.is_ascii_alphanumeric() && byte != b'_')
            .any(|word| word == b"main")
    };
    path.extension() == Some("glsl".as_ref()) && !fs::read(path).is_ok_and(has_main)
}

fn tell_cargo(directive: &str, message: &str) {
    for line in text::lines(message).lines() {
        println!("cargo::{directive}={line}");
    }
}

fn pass_over(path: &Path, reason: &str) {
    let warning = format!("{} is passed over, since {reason}", shown(path));
    tell_cargo("warning", &warning);
}

fn relative<'a>(path: &'a Path, folder: &Path) -> &'a Path {
    path.strip_prefix(folder).expect("the walk stays inside")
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
    let mut existing = paths.iter().filter(|path| path.exists());
    existing.try_for_each(|path| fs::remove_file(path).map_err(failed("remove", path)))
}
