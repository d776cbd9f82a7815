//! Pairs each input with its output.

use crate::args::{Args, usage_error};
use crate::files::{is_standard_stream, shown};
use spv_nir_opt::folder::{self, is_source};
use std::collections::HashMap;
use std::fs::Metadata;
use std::path::{Path, PathBuf};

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

fn jobs_for(input: &Path, out_dir: Option<&Path>) -> Result<Vec<Job>, String> {
    let job = |path: &Path, name: &Path| Job {
        input: path.into(),
        output: out_dir.map(|out_dir| out_dir.join(folder::output_name(path, name))),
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
    let contents = folder::list(input, out_dir).map_err(|error| {
        format!(
            "cannot read {}: {}",
            shown(input),
            shown(error.to_string().as_ref())
        )
    })?;
    if contents.shaders.is_empty() {
        return Err(format!("{} holds no .spv, WGSL or GLSL file", shown(input)));
    }
    let inside = |path: &PathBuf| {
        job(
            path,
            path.strip_prefix(input).expect("the walk stays inside"),
        )
    };
    Ok(contents.shaders.iter().map(inside).collect())
}
