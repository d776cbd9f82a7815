//! The command line.

use crate::spirv_opt::{self, SPEED};
use clap::{ArgGroup, CommandFactory, FromArgMatches, Parser, ValueEnum, error::ErrorKind};
use spv_nir_opt::{
    BoundsChecks, CounterBindings, Level, Optimizer, SourceOptions, Specialization, Validator,
};
use std::collections::HashMap;
use std::num::NonZero;
use std::path::PathBuf;

const EXAMPLES: &str = "Examples:
  spv-nir-opt in.spv -o out.spv
  spv-nir-opt shader.wgsl -o shader.spv --validate
  spv-nir-opt --link a.vert.spv a.frag.spv --spec LIGHTS=4 --out-dir linked/
  spv-nir-opt -Os shaders/ --out-dir small/ --stats

Most of spirv-opt's flags work too. --help-all lists all of ours.";

/// Optimizes SPIR-V, and compiles WGSL and GLSL to it.
#[derive(Parser)]
#[command(version, args_override_self = true, arg_required_else_help = true, disable_help_flag = true, after_help = EXAMPLES)]
#[command(override_usage = "spv-nir-opt [FLAGS] [INPUT]... (-o FILE | --out-dir DIR)")]
#[command(group = ArgGroup::new("destination").required(true))]
pub struct Args {
    /// Files or folders; - or none for standard input
    #[arg(value_name = "INPUT", default_value = "-", hide_default_value = true)]
    pub inputs: Vec<PathBuf>,
    /// Write the one result to FILE, or - for standard output
    #[arg(short, value_name = "FILE", group = "destination")]
    pub output: Option<PathBuf>,
    /// Write each result to DIR, under its input's name
    #[arg(long, value_name = "DIR", group = "destination")]
    pub out_dir: Option<PathBuf>,
    /// -O for run time (the default), -Os for size, -O0 for neither
    #[arg(short = 'O', value_name = "s|0", value_parser = parse_level)]
    level: Option<Level>,
    /// Change no floating-point result
    #[arg(long)]
    exact_float: bool,
    /// Keep unused resources and members of blocks
    #[arg(long)]
    preserve_bindings: bool,
    /// Drop all names but the interface's
    #[arg(long)]
    strip_local_names: bool,
    /// Keep only this entry point
    #[arg(long, value_name = "NAME")]
    entry_point: Option<String>,
    /// Bake in a specialization constant, by id or name; repeat for each
    #[arg(long, value_name = "ID=VALUE", value_parser = parse_setting)]
    spec: Vec<(String, String)>,
    /// Bake in the defaults of all other specialization constants
    #[arg(long)]
    spec_defaults: bool,
    /// Optimize the inputs together, as the stages of one pipeline
    #[arg(long)]
    pub link: bool,
    /// Run spirv-val on the input and on the result
    #[arg(long)]
    validate: bool,
    /// Print sizes before and after
    #[arg(long, value_name = "FORMAT", require_equals = true, num_args = 0..=1, default_missing_value = "table")]
    pub stats: Option<Stats>,
    /// Work on N files at a time [default: one for each core]
    #[arg(short, long, value_name = "N")]
    pub jobs: Option<NonZero<usize>>,
    /// Print this help
    #[arg(short, long, action = clap::ArgAction::HelpShort)]
    help: Option<bool>,
    /// Print the help for all flags
    #[arg(long, action = clap::ArgAction::HelpLong)]
    help_all: Option<bool>,
    /// Print the completions for a shell
    #[arg(
        long,
        value_name = "SHELL",
        exclusive = true,
        group = "destination",
        hide_short_help = true
    )]
    pub completions: Option<clap_complete::Shell>,
    /// Describe the passes
    #[arg(long, exclusive = true, group = "destination", hide_short_help = true)]
    pub list_passes: bool,
    #[command(flatten)]
    passes: PassArgs,
    #[command(flatten)]
    module: ModuleArgs,
    #[command(flatten)]
    counters: CounterArgs,
    #[command(flatten)]
    validator: ValidatorArgs,
    #[command(flatten)]
    source: SourceArgs,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Stats {
    Table,
    Json,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Passes")]
struct PassArgs {
    /// Run these passes, once each, in place of the default level
    #[arg(long, value_name = "A,B,C", value_delimiter = ',')]
    passes: Option<Vec<String>>,
    /// Leave a pass out
    #[arg(long, value_name = "NAME")]
    skip_pass: Vec<String>,
    /// Print the IR after PASS, or after each pass that changed it
    #[arg(long, value_name = "PASS", require_equals = true)]
    print_ir: Option<Option<String>>,
    /// Replace each 64-bit phi by two 32-bit ones
    #[arg(long)]
    lower_64bit_phis: bool,
}

#[derive(clap::Args)]
#[command(next_help_heading = "As in spirv-opt")]
struct ModuleArgs {
    /// Keep unused specialization constants
    #[arg(long)]
    preserve_spec_constants: bool,
    /// Keep unused inputs
    #[arg(long)]
    preserve_interface: bool,
    /// Remove names, lines and other debug information
    #[arg(long)]
    strip_debug: bool,
    /// Remove non-semantic instructions and HLSL's semantics
    #[arg(long, alias = "strip-reflect")]
    strip_nonsemantic: bool,
    /// Remove unused capabilities and extensions
    #[arg(long)]
    trim_capabilities: bool,
    /// Number ids so that many modules compress better together
    #[arg(long)]
    canonicalize_ids: bool,
    /// Fail if the output's id bound is above N
    #[arg(long, value_name = "N", value_parser = parse_number)]
    max_id_bound: Option<u32>,
    /// Set the defaults of specialization constants
    #[arg(long, value_name = "\"ID:VALUE ...\"", value_parser = parse_defaults)]
    set_spec_const_default_value: Vec<Defaults>,
    /// Turn specialization constants into plain ones
    #[arg(long)]
    freeze_spec_const: bool,
    /// Make the raw output of an HLSL front end valid
    #[arg(long)]
    legalize_hlsl: bool,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Atomic counters")]
struct CounterArgs {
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
}

#[derive(clap::Args)]
#[command(next_help_heading = "For --validate")]
struct ValidatorArgs {
    /// The environment whose rules to check, such as vulkan1.3
    #[arg(long, value_name = "ENV", value_parser = parse_environment)]
    target_env: Option<String>,
    /// Pass a flag on to spirv-val. Its layout switches need no such prefix
    #[arg(long, value_name = "FLAG", allow_hyphen_values = true)]
    validator_flag: Vec<String>,
    /// The spirv-val to run [default: the one on the PATH]
    #[arg(long, value_name = "PATH")]
    validator: Option<PathBuf>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "WGSL and GLSL")]
struct SourceArgs {
    /// Define a GLSL macro, or set a WGSL override
    #[arg(short = 'D', long, value_name = "NAME[=VALUE]")]
    define: Vec<String>,
    /// The version of SPIR-V to write [default: 1.3]
    #[arg(long, value_name = "1.N", value_parser = parse_minor_version)]
    spirv_version: Option<u8>,
    /// Negate Y in the position
    #[arg(long)]
    flip_y: bool,
    /// Clamp the written depth to the range from 0 to 1
    #[arg(long)]
    clamp_frag_depth: bool,
    /// Give each loop a counter that ends it
    #[arg(long)]
    bound_loops: bool,
    /// Embed the source and its line numbers
    #[arg(short = 'g', long)]
    debug_info: bool,
    /// What an index out of range does [default: clamp in WGSL, unchecked in GLSL]
    #[arg(long, value_name = "unchecked|clamp|zero", value_parser = parse_bounds_checks)]
    bounds_checks: Option<BoundsChecks>,
    /// Whether integer division by zero is defined [default: in WGSL]
    #[arg(long, value_name = "BOOL")]
    division_checks: Option<bool>,
    /// Whether workgroup memory starts out zero [default: in WGSL]
    #[arg(long, value_name = "BOOL")]
    zero_workgroup_memory: Option<bool>,
}

type Parsed<T> = Result<T, &'static str>;

#[derive(Clone)]
struct Defaults(Vec<(u32, String)>);

fn parse_level(text: &str) -> Parsed<Level> {
    match text {
        SPEED => Ok(Level::Speed),
        "s" => Ok(Level::Size),
        "0" => Ok(Level::None),
        _ => Err("the levels are -O, -Os and -O0"),
    }
}

fn parse_number(text: &str) -> Parsed<u32> {
    let parsed = text
        .strip_prefix("0x")
        .map_or(text.parse(), |digits| u32::from_str_radix(digits, 16));
    parsed.or(Err("expected a number of at most 32 bits"))
}

fn parse_defaults(text: &str) -> Parsed<Defaults> {
    let pair = |pair: &str| {
        let (id, value) = pair
            .split_once(':')
            .ok_or("expected pairs, as in \"1:100 2:0.5\"")?;
        Ok((parse_number(id)?, value.into()))
    };
    text.split_whitespace()
        .map(pair)
        .collect::<Parsed<_>>()
        .map(Defaults)
}

fn parse_setting(text: &str) -> Parsed<(String, String)> {
    let (key, value) = text
        .rsplit_once('=')
        .ok_or("expected an id or a name, and a value, as in 0=64")?;
    Ok((key.into(), value.into()))
}

fn parse_counter_entry(text: &str) -> Parsed<(u32, (u32, u32))> {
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

/// The validator knows the versions, and may be newer than this program.
fn parse_environment(text: &str) -> Parsed<String> {
    let mut versions = ["vulkan", "spv", "opencl", "opengl"]
        .into_iter()
        .filter_map(|family| text.strip_prefix(family));
    let is_known = versions.any(|version| version.starts_with(|c: char| c.is_ascii_digit()));
    is_known
        .then(|| text.into())
        .ok_or("expected a name such as vulkan1.3, spv1.5, opengl4.5 or opencl2.2")
}

fn parse_minor_version(text: &str) -> Parsed<u8> {
    let minor = text.strip_prefix("1.").and_then(|minor| minor.parse().ok());
    minor
        .filter(|&minor| minor <= 6)
        .ok_or("the versions are 1.0 to 1.6")
}

fn parse_bounds_checks(text: &str) -> Parsed<BoundsChecks> {
    match text {
        "unchecked" => Ok(BoundsChecks::Unchecked),
        "clamp" => Ok(BoundsChecks::Clamp),
        "zero" => Ok(BoundsChecks::Zero),
        _ => Err("the choices are unchecked, clamp and zero"),
    }
}

/// Prints the message with the usage, and exits with status 2.
pub fn usage_error(message: impl std::fmt::Display) -> ! {
    Args::command()
        .error(ErrorKind::ValueValidation, message)
        .exit()
}

impl Args {
    pub fn from_command_line() -> Self {
        let args = spirv_opt::translate(std::env::args_os())
            .unwrap_or_else(|message| usage_error(message));
        // Only the flags without a heading are in the short help.
        let command = Self::command().mut_args(|arg| match arg.get_help_heading() {
            Some(_) => arg.hide_short_help(true),
            None => arg,
        });
        Self::from_arg_matches_mut(&mut command.get_matches_from(args))
            .unwrap_or_else(|error| error.exit())
    }

    pub fn optimizer(&self) -> Optimizer {
        let mut optimizer = Optimizer::new()
            .exact_float(self.exact_float)
            .preserve_bindings(self.preserve_bindings)
            .strip_local_names(self.strip_local_names)
            .source_options(self.source.options());
        optimizer = self.level.into_iter().fold(optimizer, Optimizer::level);
        optimizer = self
            .entry_point
            .iter()
            .fold(optimizer, Optimizer::entry_point);
        optimizer = self
            .counters
            .bindings()
            .into_iter()
            .fold(optimizer, Optimizer::lower_atomic_counters);
        if self.validate {
            optimizer = optimizer.validate(self.validator.validator());
        }
        let values = self
            .spec
            .iter()
            .fold(Specialization::new(), |values, (key, value)| {
                match key.parse() {
                    Ok(id) => values.id(id, value.as_str()),
                    Err(_) => values.name(key, value.as_str()),
                }
            });
        optimizer = self
            .module
            .apply(self.passes.apply(optimizer))
            .specialize(values)
            .freeze_spec_constants(self.spec_defaults || self.module.freeze_spec_const);
        optimizer
            .check_options()
            .unwrap_or_else(|error| usage_error(error));
        optimizer
    }
}

impl PassArgs {
    fn apply(&self, mut optimizer: Optimizer) -> Optimizer {
        if let Some(passes) = &self.passes {
            optimizer = optimizer.passes(passes.iter().filter(|name| !name.is_empty()));
        }
        if let Some(pass) = &self.print_ir {
            optimizer = optimizer.print_ir(pass.as_deref());
        }
        self.skip_pass
            .iter()
            .fold(optimizer, Optimizer::skip_pass)
            .lower_64bit_phis(self.lower_64bit_phis)
    }
}

impl ModuleArgs {
    fn apply(&self, mut optimizer: Optimizer) -> Optimizer {
        for (id, value) in self
            .set_spec_const_default_value
            .iter()
            .flat_map(|defaults| &defaults.0)
        {
            optimizer = optimizer.spec_constant_default(*id, value.as_str());
        }
        (self
            .max_id_bound
            .into_iter()
            .fold(optimizer, Optimizer::max_id_bound))
        .preserve_spec_constants(self.preserve_spec_constants)
        .preserve_interface(self.preserve_interface)
        .strip_debug(self.strip_debug)
        .strip_nonsemantic(self.strip_nonsemantic)
        .trim_capabilities(self.trim_capabilities)
        .canonicalize_ids(self.canonicalize_ids)
        .legalize_hlsl(self.legalize_hlsl)
    }
}

impl CounterArgs {
    fn bindings(&self) -> Option<CounterBindings> {
        let mut places = HashMap::new();
        for &(counter, place) in &self.counter_map {
            if places
                .insert(counter, place)
                .is_some_and(|other| other != place)
            {
                usage_error(format!("--counter-map gives binding {counter} two places"));
            }
        }
        self.lower_atomic_counters.then(|| match places.is_empty() {
            true => CounterBindings::by_binding(
                self.counter_set.unwrap_or(0),
                self.counter_binding_base.unwrap_or(0),
            ),
            false => CounterBindings::by_table(places),
        })
    }
}

impl ValidatorArgs {
    fn validator(&self) -> Validator {
        let validator = self
            .validator
            .iter()
            .fold(Validator::new(), Validator::program);
        let validator = self
            .target_env
            .iter()
            .fold(validator, Validator::target_env);
        self.validator_flag.iter().fold(validator, Validator::flag)
    }
}

impl SourceArgs {
    fn options(&self) -> SourceOptions {
        let mut options = SourceOptions::new()
            .flip_y(self.flip_y)
            .clamp_frag_depth(self.clamp_frag_depth)
            .bound_loops(self.bound_loops)
            .debug_info(self.debug_info);
        for definition in &self.define {
            let (name, value) = definition.split_once('=').unwrap_or((definition, "1"));
            options = options.define(name, value);
        }
        options = self
            .spirv_version
            .into_iter()
            .fold(options, SourceOptions::spirv_minor_version);
        options = self
            .bounds_checks
            .into_iter()
            .fold(options, SourceOptions::bounds_checks);
        options = self
            .division_checks
            .into_iter()
            .fold(options, SourceOptions::division_checks);
        self.zero_workgroup_memory
            .into_iter()
            .fold(options, SourceOptions::zero_workgroup_memory)
    }
}
