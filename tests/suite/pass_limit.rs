//! `--pass-limit`, and the names in the printed IR.

use crate::formats::SAMPLES;
use crate::spirv_opt::raw_hlsl;
use crate::tools::*;
use spv_nir_opt::{CounterBindings, Level, Optimizer, Output, Pass, Specialization};
use std::collections::BTreeSet;

const MASKED_STORES: &str = "#version 450
    layout(constant_id = 0) const uint COUNT = 2;
    layout(binding = 0) buffer Data { uvec4 u[4]; } data;
    void main() { for (uint i = 0; i < COUNT; i++) { data.u[1].x = i; data.u[1].z = data.u[1].x + 1; } }";

/// A `continue` and a `return` that each leave a switch and more.
const FAR_JUMPS: &str = "#version 450
    layout(binding = 0) buffer Data { uint u[16]; } data;
    uint find() {
        for (uint i = 0; i < data.u[0]; i++) {
            switch (data.u[i]) { case 1: continue; case 2: return i; case 3: data.u[2]++; }
            data.u[3] += i;
        }
        return data.u[4];
    }
    void main() { data.u[1] = find(); }";

fn case(name: &str, env: &str) -> Vec<u8> {
    let source = std::fs::read_to_string(in_project("tests/cases/wins").join(name)).unwrap();
    compile(&source, "comp", env, &[])
}

/// Modules whose output needs more than optimizing, with the options that ask for it.
fn needing_other_steps() -> [(Vec<u8>, Optimizer); 5] {
    [
        (
            compile(MASKED_STORES, "comp", VULKAN, &[]),
            Optimizer::new().freeze_spec_constants(true),
        ),
        (
            raw_hlsl(INTERPOLATION),
            Optimizer::new().legalize_hlsl(true),
        ),
        (
            case("counters-every-operation.comp", "opengl4.5"),
            Optimizer::new().lower_atomic_counters(CounterBindings::by_binding(1, 0)),
        ),
        (
            case("if-64bit-phis-settle.comp", VULKAN),
            Optimizer::new().lower_64bit_phis(true),
        ),
        (compile(FAR_JUMPS, "comp", VULKAN, &[]), Optimizer::new()),
    ]
}

const INTERPOLATION: &str = "layers[0].gain = EvaluateAttributeAtSample(uv, 1).x;";

fn printed_names(output: &Output) -> impl Iterator<Item = &str> {
    output
        .ir()
        .lines()
        .filter_map(|line| line.strip_prefix("; after "))
}

fn is_pass(name: &str) -> bool {
    Pass::all().any(|pass| pass.name() == name)
}

/// Every limit gives valid modules by the first runs of all, and the last gives the usual ones.
fn check_every_limit(optimizer: &Optimizer, run: impl Fn(Optimizer) -> Vec<Output>) {
    let modules = |outputs: &[Output]| Vec::from_iter(outputs.iter().map(Output::to_bytes));
    for level in [Level::Speed, Level::Size] {
        let optimizer = optimizer.clone().level(level);
        let whole = run(optimizer.clone().pass_limit(usize::MAX));
        assert!(modules(&whole) == modules(&run(optimizer.clone())));
        let runs = whole[0].pass_runs();
        assert!(!runs.is_empty());
        let mut seen = BTreeSet::new();
        for limit in 0..=runs.len() {
            for output in run(optimizer.clone().pass_limit(limit)) {
                assert_eq!(output.pass_runs(), &runs[..limit], "{level:?}");
                if seen.insert(output.to_bytes()) {
                    validate(&output.to_bytes(), VULKAN).unwrap_or_else(|error| {
                        panic!("{level:?} at {limit} of {runs:?}: {error}")
                    });
                }
            }
        }
        assert!(seen.len() > runs.len() / 2);
    }
}

fn check_module(input: &[u8], optimizer: &Optimizer) {
    check_every_limit(optimizer, |optimizer| {
        vec![optimizer.optimize_bytes(input).unwrap()]
    });
}

#[test]
fn every_limit_gives_a_valid_module() {
    for name in SAMPLES {
        check_module(&sample(name, &[]), &Optimizer::new());
    }
    check_module(&sample("histogram.comp", &["-gVS"]), &Optimizer::new());
}

#[test]
fn no_limit_stops_what_the_output_needs() {
    for (input, optimizer) in needing_other_steps() {
        check_module(&input, &optimizer);
        let module = |optimizer: Optimizer| optimizer.optimize_bytes(&input).unwrap().into_words();
        assert!(module(optimizer.clone().pass_limit(0)) == module(optimizer.level(Level::None)));
    }
}

#[test]
fn preparing_and_specializing_share_one_count() {
    let input = words(&compile(MASKED_STORES, "comp", VULKAN, &[]));
    check_every_limit(&Optimizer::new(), |optimizer| {
        let prepared = optimizer.prepare(&input).unwrap();
        vec![
            prepared
                .specialize(&Specialization::new().id(0, 1u32))
                .unwrap(),
        ]
    });
}

#[test]
fn linked_stages_share_one_count() {
    let stages = [
        ("vert", "layout(location = 0) in vec4 p; layout(location = 0) out vec4 a; layout(location = 1) out float b;
            void main() { vec4 t = p * 2; gl_Position = t; a = sin(t); b = 3; }"),
        ("frag", "layout(location = 0) in vec4 a; layout(location = 1) in float b; layout(location = 0) out vec4 o;
            void main() { float t = b + 1; o = a.xyxy * t; }"),
    ];
    let stages = stages.map(|(stage, source)| {
        words(&compile(
            &format!("#version 450\n{source}"),
            stage,
            VULKAN,
            &[],
        ))
    });
    check_every_limit(&Optimizer::new(), |optimizer| {
        optimizer.link(&stages).unwrap()
    });
}

#[test]
fn the_runs_that_count_are_those_that_are_printed() {
    let input = sample("lighting.frag", &[]);
    for level in [Level::Speed, Level::Size] {
        let optimizer = Optimizer::new().level(level).pass_limit(6).print_ir(None);
        let output = optimizer.optimize_bytes(&input).unwrap();
        assert_eq!(output.pass_runs().len(), 6);
        // Lifting and lowering are printed, but no limit counts them.
        let passes = printed_names(&output).filter(|name| is_pass(name));
        assert_eq!(Vec::from_iter(passes), output.pass_runs());
    }
}

#[test]
fn every_printed_name_is_documented_and_can_be_asked_for() {
    let manual = std::fs::read_to_string(in_project("docs/passes.md")).unwrap();
    let mut names = BTreeSet::new();
    for (input, optimizer) in needing_other_steps() {
        let output = optimizer.print_ir(None).optimize_bytes(&input).unwrap();
        names.extend(printed_names(&output).map(String::from));
    }
    for name in &names {
        assert!(manual.contains(&format!("`{name}`")), "{name}");
        Optimizer::new()
            .print_ir(Some(name))
            .check_options()
            .unwrap();
    }
    names.retain(|name| !is_pass(name));
    assert_eq!(names.len(), 8, "{names:?}");
}
