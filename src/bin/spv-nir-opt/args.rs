//! The command line.

use clap::{CommandFactory, Parser, error::ErrorKind};
use spv_nir_opt::{CounterBindings, Level, Optimizer};
use std::collections::HashMap;
use std::ffi::OsString;
use std::num::NonZero;
use std::path::{Path, PathBuf};

use crate::files::{is_standard_stream, shown};

/// Optimizes SPIR-V modules.
#[derive(Parser)]
#[command(version, args_override_self = true)]
#[command(override_usage = "spv-nir-opt [FLAGS] INPUT... (-o FILE | --out-dir DIR)")]
#[command(group = clap::ArgGroup::new("destination").required(true))]
pub struct Args {
    /// SPIR-V files, or - for standard input
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// Write the one result to FILE, which may be the input, or - for standard output
    #[arg(short, value_name = "FILE", group = "destination")]
    output: Option<PathBuf>,
    /// Write each result to DIR, under its input's file name
    #[arg(long, value_name = "DIR", group = "destination")]
    pub out_dir: Option<PathBuf>,
    /// -O optimizes for run time (the default), -Os for size, and -O0 only lifts and lowers
    #[arg(short = 'O', value_name = "s|0", value_parser = parse_level)]
    level: Option<Level>,
    /// Make no rewrite that could change a floating-point result
    #[arg(long)]
    exact_float: bool,
    /// Run these passes, once each, in place of the default level
    #[arg(long, value_name = "A,B,C", value_delimiter = ',')]
    passes: Option<Vec<String>>,
    /// Leave a pass out
    #[arg(long, value_name = "NAME")]
    skip_pass: Vec<String>,
    /// Describe the passes
    #[arg(long, exclusive = true, group = "destination")]
    pub list_passes: bool,
    /// Replace each 64-bit phi by two 32-bit ones
    #[arg(long)]
    lower_64bit_phis: bool,
    /// Turn an OpenGL module with atomic counters into one for Vulkan
    #[arg(long)]
    lower_atomic_counters: bool,
    /// The descriptor set of the counters' buffers [default: 0]
    #[arg(long, value_name = "N", requires = "lower_atomic_counters")]
    counter_set: Option<u32>,
    /// What to add to each counter's binding [default: 0]
    #[arg(long, value_name = "N", requires = "lower_atomic_counters")]
    counter_binding_base: Option<u32>,
    /// Where one counter binding goes; repeat for each
    #[arg(long, value_name = "BINDING=SET:BINDING", value_parser = parse_counter_entry, requires = "lower_atomic_counters")]
    #[arg(conflicts_with_all = ["counter_set", "counter_binding_base"])]
    counter_map: Vec<(u32, (u32, u32))>,
    /// Work on N files at a time [default: one for each core]
    #[arg(short, long, value_name = "N")]
    pub jobs: Option<NonZero<usize>>,
    /// Print sizes before and after
    #[arg(long)]
    pub stats: bool,
    /// Print the IR after PASS, or after each pass that changed it
    #[arg(long, value_name = "PASS", require_equals = true)]
    print_ir: Option<Option<String>>,
}

pub struct Job {
    pub input: PathBuf,
    pub output: PathBuf,
}

/// What a bare `-O` is turned into, lest it take the next argument for its value.
const SPEED: &str = "speed";

fn parse_level(text: &str) -> Result<Level, &'static str> {
    match text {
        SPEED => Ok(Level::Speed),
        "s" => Ok(Level::Size),
        "0" => Ok(Level::None),
        _ => Err("the levels are -O, -Os and -O0"),
    }
}

fn parse_counter_entry(text: &str) -> Result<(u32, (u32, u32)), &'static str> {
    let parse = || {
        let (counter, place) = text.split_once('=')?;
        let (set, binding) = place.split_once(':')?;
        Some((
            counter.parse().ok()?,
            (set.parse().ok()?, binding.parse().ok()?),
        ))
    };
    parse().ok_or("expected three numbers, as in 1=0:4")
}

/// Prints the message with the usage, and exits with status 2.
fn usage_error(message: impl std::fmt::Display) -> ! {
    Args::command()
        .error(ErrorKind::ValueValidation, message)
        .exit()
}

impl Args {
    pub fn from_command_line() -> Self {
        let mut is_flag = true;
        Self::parse_from(std::env::args_os().map(|arg| {
            is_flag &= arg != "--";
            if is_flag && arg == "-O" {
                OsString::from(format!("-O{SPEED}"))
            } else {
                arg
            }
        }))
    }

    pub fn optimizer(&self) -> Optimizer {
        let mut optimizer = Optimizer::new()
            .exact_float(self.exact_float)
            .lower_64bit_phis(self.lower_64bit_phis);
        optimizer = self.level.into_iter().fold(optimizer, Optimizer::level);
        optimizer = self.passes.iter().fold(optimizer, Optimizer::passes);
        optimizer = self.skip_pass.iter().fold(optimizer, Optimizer::skip_pass);
        let mut places = HashMap::new();
        for &(counter, place) in &self.counter_map {
            if places
                .insert(counter, place)
                .is_some_and(|other| other != place)
            {
                usage_error(format!("--counter-map gives binding {counter} two places"));
            }
        }
        if self.lower_atomic_counters {
            optimizer = optimizer.lower_atomic_counters(match places.is_empty() {
                true => CounterBindings::by_binding(
                    self.counter_set.unwrap_or(0),
                    self.counter_binding_base.unwrap_or(0),
                ),
                false => CounterBindings::by_table(places),
            });
        }
        if let Some(pass) = &self.print_ir {
            optimizer = optimizer.print_ir(pass.as_deref());
        }
        optimizer
            .check_options()
            .unwrap_or_else(|error| usage_error(error));
        optimizer
    }

    pub fn jobs(&self) -> Vec<Job> {
        if self.output.is_some() && self.inputs.len() > 1 {
            usage_error("-o takes one input; use --out-dir for several");
        }
        let mut taken: HashMap<PathBuf, &Path> = HashMap::new();
        let mut jobs = Vec::new();
        for input in &self.inputs {
            let output = match (&self.output, &self.out_dir, input.file_name()) {
                (Some(output), ..) => output.clone(),
                (_, Some(folder), Some(name)) if !is_standard_stream(input) => folder.join(name),
                _ => usage_error(format!(
                    "{} has no file name to use in --out-dir; use -o",
                    shown(input)
                )),
            };
            if let Some(other) = taken.insert(output.clone(), input) {
                usage_error(format!(
                    "{} and {} would both be written to {}",
                    shown(other),
                    shown(input),
                    shown(&output)
                ));
            }
            jobs.push(Job {
                input: input.clone(),
                output,
            });
        }
        jobs
    }
}
