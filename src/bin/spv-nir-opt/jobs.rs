//! Pairs each input with its output.

use crate::args::{Args, usage_error};
use crate::files::{is_standard_stream, shown};
use spv_nir_opt::Language;
use std::collections::HashMap;
use std::fs::{File, Metadata};
use std::io::Read;
use std::path::{Path, PathBuf};
use walkdir::WalkDir;

pub struct Job {
    pub input: PathBuf,
    /// There is none where only statistics are asked for.
    pub output: Option<PathBuf>,
}

/// A folder that cannot be read is an error. Anything ambiguous ends the program as bad usage.
pub fn plan(args: &Args) -> Result<Vec<Job>, String> {
    let jobs = match (&args.output, &args.inputs[..]) {
        (Some(output), [input]) if !input.is_dir() => vec![Job {
            input: input.clone(),
            output: Some(output.clone()),
        }],
        (Some(_), _) => {
            usage_error("-o takes one input file; use --out-dir for several, or for a folder")
        }
        (None, inputs) => {
            let jobs: Result<Vec<_>, _> = inputs
                .iter()
                .map(|input| jobs_for(input, args.out_dir.as_deref()))
                .collect();
            jobs?.into_iter().flatten().collect()
        }
    };
    let mut taken: HashMap<&Path, &Path> = HashMap::new();
    for Job { input, output } in &jobs {
        let Some(output) = output else { continue };
        if let Some(other) = taken.insert(output, input) {
            usage_error(format!(
                "{} and {} would both be written to {}",
                shown(other),
                shown(input),
                shown(output)
            ));
        }
        let leads_to_source = |existing: Metadata| {
            is_source(output)
                || existing.is_symlink()
                    && output.canonicalize().is_ok_and(|target| is_source(&target))
        };
        if output.symlink_metadata().is_ok_and(leads_to_source) {
            usage_error(format!(
                "{} is a source, and is not written over",
                shown(output)
            ));
        }
    }
    Ok(jobs)
}

/// Whether a file holds the text of a shader, even one that naga does not compile.
fn is_source(path: &Path) -> bool {
    const OTHERS: [&str; 13] = [
        "glsl", "hlsl", "slang", "geom", "tesc", "tese", "mesh", "task", "rgen", "rint", "rahit",
        "rchit", "rmiss",
    ];
    let is_other = path
        .extension()
        .is_some_and(|own| OTHERS.iter().any(|other| own.eq_ignore_ascii_case(other)));
    let is_named_so =
        is_other || Language::of(path, &[]).is_some_and(|language| language != Language::Spirv);
    is_named_so && path.is_file() && {
        let start = start_of(path);
        !start.is_empty() && Language::of("", &start).is_none()
    }
}

/// A file that cannot be read is reported when its turn comes.
fn start_of(path: &Path) -> Vec<u8> {
    let mut start = Vec::new();
    let _ = File::open(path).and_then(|file| file.take(4).read_to_end(&mut start));
    start
}

/// Only a file with the name of a source has to be looked into.
fn language(path: &Path) -> Language {
    match Language::of(path, &[]) {
        None | Some(Language::Spirv) => Language::Spirv,
        Some(named) => Language::of(path, &start_of(path)).unwrap_or(named),
    }
}

fn jobs_for(input: &Path, out_dir: Option<&Path>) -> Result<Vec<Job>, String> {
    let job = |path: &Path, name: &Path| Job {
        input: path.into(),
        output: out_dir.map(|out_dir| out_dir.join(language(path).output_name(name))),
    };
    if !input.is_dir() {
        return match input.file_name().filter(|_| !is_standard_stream(input)) {
            None if out_dir.is_some() => usage_error(format!(
                "{} has no file name to use in --out-dir; use -o",
                shown(input)
            )),
            name => Ok(vec![job(input, name.unwrap_or_default().as_ref())]),
        };
    }
    let real_out_dir = out_dir.and_then(|out_dir| out_dir.canonicalize().ok());
    let is_out_dir = |path: &Path| {
        real_out_dir.is_some() && path.is_dir() && path.canonicalize().ok() == real_out_dir
    };
    // Beside its source, a module is an earlier output if that is where outputs go.
    let is_in_place = is_out_dir(input);
    let is_output = |path: &Path| {
        let source = path.with_extension("");
        is_in_place && source.is_file() && language(&source) != Language::Spirv
    };
    let mut jobs = Vec::new();
    let walk = WalkDir::new(input)
        .follow_links(true)
        .sort_by_file_name()
        .min_depth(1);
    for entry in walk
        .into_iter()
        .filter_entry(|entry| !is_out_dir(entry.path()))
    {
        let (path, is_file) = match &entry {
            Ok(entry) => (entry.path(), entry.file_type().is_file()),
            // A link to nowhere fails in its turn, unless it is hidden, as an editor's lock is.
            Err(error) => match error.path().filter(|path| !path.exists()) {
                Some(path) => (
                    path,
                    !path
                        .file_name()
                        .unwrap_or_default()
                        .as_encoded_bytes()
                        .starts_with(b"."),
                ),
                None => {
                    return Err(format!(
                        "cannot read {}: {}",
                        shown(input),
                        shown(error.to_string().as_ref())
                    ));
                }
            },
        };
        if is_file && Language::of(path, &[]).is_some() && !is_output(path) {
            jobs.push(job(
                path,
                path.strip_prefix(input).expect("the walk stays inside"),
            ));
        }
    }
    match jobs.is_empty() {
        true => Err(format!("{} holds no .spv, WGSL or GLSL file", shown(input))),
        false => Ok(jobs),
    }
}
