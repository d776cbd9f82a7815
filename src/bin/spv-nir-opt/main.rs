//! The `spv-nir-opt` program: arguments, files and reports. The library does the rest.

mod args;
mod files;

use args::{Args, Job};
use files::{is_standard_stream, shown};
use rayon::prelude::*;
use spv_nir_opt::{CounterBuffer, Optimizer, Pass, Size};
use std::io::{self, Write};
use std::process::ExitCode;

/// What there is to say about one file.
#[derive(Default)]
struct Report {
    /// What was asked for: the IR and the sizes.
    requested: String,
    /// Warnings and errors.
    diagnostics: String,
    failed: bool,
}

fn main() -> ExitCode {
    let args = Args::from_command_line();
    if args.list_passes {
        let list: String = Pass::all()
            .map(|pass| format!("{:18}{}\n", pass.name(), pass.description()))
            .collect();
        return io::stdout()
            .write_all(list.as_bytes())
            .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS);
    }
    let (optimizer, jobs) = (args.optimizer(), args.jobs());
    let reports =
        run_all(&args, &optimizer, &jobs).unwrap_or_else(|message| vec![Report::failure(message)]);
    // Nobody may be listening, which does not undo the work.
    for (index, report) in reports.iter().enumerate() {
        let _ = match jobs
            .get(index)
            .is_some_and(|job| is_standard_stream(&job.output))
        {
            true => io::stderr().write_all(report.requested.as_bytes()),
            false => io::stdout().write_all(report.requested.as_bytes()),
        };
        let _ = io::stderr().write_all(report.diagnostics.as_bytes());
    }
    if reports.iter().any(|report| report.failed) {
        ExitCode::FAILURE
    } else {
        ExitCode::SUCCESS
    }
}

fn run_all(args: &Args, optimizer: &Optimizer, jobs: &[Job]) -> Result<Vec<Report>, String> {
    if let Some(folder) = &args.out_dir {
        std::fs::create_dir_all(folder)
            .map_err(|error| format!("cannot create {}: {error}", shown(folder)))?;
    }
    let run = |job: &Job| run(job, optimizer, args.stats).unwrap_or_else(Report::failure);
    let threads = args.jobs.map_or(0, usize::from).min(jobs.len());
    if jobs.len() == 1 || threads == 1 {
        return Ok(jobs.iter().map(run).collect());
    }
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
    let pool = pool.map_err(|error| format!("cannot start threads: {error}"))?;
    Ok(pool.install(|| jobs.par_iter().with_max_len(1).map(run).collect()))
}

fn run(job: &Job, optimizer: &Optimizer, stats: bool) -> Result<Report, String> {
    let name = |path, stream: &str| {
        if is_standard_stream(path) {
            stream.into()
        } else {
            shown(path)
        }
    };
    let input_name = || name(&job.input, "standard input");
    let input = files::read(&job.input)
        .map_err(|error| format!("cannot read {}: {error}", input_name()))?;
    let output = optimizer
        .optimize_bytes(&input)
        .map_err(|error| format!("{}: {error}", input_name()))?;
    let written = files::write(&job.output, &output.to_bytes());
    written.map_err(|error| {
        format!(
            "cannot write {}: {error}",
            name(&job.output, "standard output")
        )
    })?;

    let mut report = Report {
        requested: output.ir().into(),
        ..Report::default()
    };
    if stats {
        let (before, after) = (Size::of_bytes(&input), output.size());
        let (bytes, instructions) = (
            change(before.bytes, after.bytes),
            change(before.instructions, after.instructions),
        );
        report.requested += &format!(
            "{}: bytes {bytes}, instructions {instructions}\n",
            input_name()
        );
        for &CounterBuffer {
            counter_binding,
            set,
            binding,
            bytes,
            ..
        } in output.counter_buffers()
        {
            report.requested += &format!(
                "  counter binding {counter_binding}: set {set}, binding {binding}, at least {bytes} bytes\n"
            );
        }
    }
    for warning in output.warnings() {
        report.diagnostics += &format!("warning: {}: {warning}\n", input_name());
    }
    Ok(report)
}

fn change(before: usize, after: usize) -> String {
    let percent = 100.0 * (after as f64 - before as f64) / before.max(1) as f64;
    format!("{before} -> {after} ({percent:+.1}%)")
}

impl Report {
    fn failure(message: String) -> Self {
        Self {
            diagnostics: format!("error: {message}\n"),
            failed: true,
            ..Self::default()
        }
    }
}
