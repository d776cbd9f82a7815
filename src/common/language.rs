//! Tells the kinds of input apart.

use std::path::{Path, PathBuf};

/// What an input file is written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Language {
    /// A SPIR-V binary.
    Spirv,
    /// WGSL source.
    Wgsl,
    /// GLSL source for a vertex, fragment or compute stage.
    Glsl,
}

impl Language {
    /// The language of a file that starts with these bytes. SPIR-V's magic number decides, and
    /// then the name: `.spv`, `.wgsl`, or `.vert`, `.frag` or `.comp` with or without `.glsl`.
    ///
    /// ```
    /// use spv_nir_opt::Language;
    ///
    /// assert_eq!(Language::of("sky.frag.glsl", b"#ver"), Some(Language::Glsl));
    /// assert_eq!(Language::of("common.glsl", b"vec3"), None);
    /// ```
    pub fn of(name: impl AsRef<Path>, start: &[u8]) -> Option<Self> {
        let magic = spirv::MAGIC_NUMBER;
        let is_binary =
            start.starts_with(&magic.to_le_bytes()) || start.starts_with(&magic.to_be_bytes());
        match kind(name.as_ref()).as_deref() {
            _ if is_binary => Some(Self::Spirv),
            Some("spv") => Some(Self::Spirv),
            Some("wgsl") => Some(Self::Wgsl),
            Some("vert" | "frag" | "comp") => Some(Self::Glsl),
            _ => None,
        }
    }

    /// The name of the output for an input: a source's gets `.spv` added.
    pub fn output_name(self, input: impl AsRef<Path>) -> PathBuf {
        let mut name = input.as_ref().as_os_str().to_owned();
        if self != Self::Spirv {
            name.push(".spv");
        }
        name.into()
    }
}

/// Whether this is the name of GLSL for a stage that naga lacks.
#[cfg(any(feature = "build", feature = "source"))]
pub fn has_other_stage(name: &Path) -> bool {
    const STAGES: [&str; 11] = [
        "geom", "tesc", "tese", "mesh", "task", "rgen", "rint", "rahit", "rchit", "rmiss", "rcall",
    ];
    kind(name).is_some_and(|kind| STAGES.contains(&kind.as_str()))
}

/// Whether a name without a [`Language`] is that of a shader all the same.
#[cfg(any(feature = "build", feature = "cli"))]
pub fn needs_another_compiler(name: &Path) -> bool {
    let extension = name.extension().unwrap_or_default().to_ascii_lowercase();
    has_other_stage(name) || matches!(extension.to_str(), Some("glsl" | "hlsl" | "slang"))
}

/// The extension in lower case, or the one before `.glsl`.
pub fn kind(name: &Path) -> Option<String> {
    let extension = |name: &Path| Some(name.extension()?.to_str()?.to_lowercase());
    match extension(name)?.as_str() {
        "glsl" => extension(name.file_stem()?.as_ref()),
        _ => extension(name),
    }
}
