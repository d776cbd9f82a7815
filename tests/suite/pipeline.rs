//! Choosing passes, and how the pipeline ends.

use crate::cases::inputs_of_cases;
use crate::command_line::Workspace;
use crate::formats::SAMPLES;
use crate::tools::*;
use spv_nir_opt::{Level, Optimizer, Pass, Size};

#[test]
fn named_passes_replace_the_default_level_but_follow_a_given_one() {
    let input = sample("lighting.frag", &[]);
    let listing = |flags| disassemble(&optimize(&input, flags), &[]);
    let promoted = listing(&["--passes", "to-ssa,dead-code"]);
    assert!(promoted.contains("OpFunctionCall") && promoted.contains("OpPhi"));
    assert!(!listing(&["-O", "--passes", "dead-code"]).contains("OpFunctionCall"));
    assert!(listing(&["--skip-pass", "inline"]).contains("OpFunctionCall"));
}

#[test]
fn an_unknown_pass_suggests_the_nearest() {
    for flag in ["--passes", "--skip-pass"] {
        let message = text(
            &Workspace::new()
                .run(&["in.spv", "-o", "a", flag, "combine-store"], 2)
                .stderr,
        );
        assert!(
            message.contains("did you mean \"combine-stores\""),
            "{message}"
        );
    }
}

#[test]
fn every_pass_is_listed_and_documented() {
    let list = text(&Workspace::new().run(&["--list-passes"], 0).stdout);
    let manual = std::fs::read_to_string(in_project("docs/passes.md")).unwrap();
    for pass in Pass::all() {
        assert!(list.contains(pass.name()) && list.contains(pass.description()));
        assert!(
            manual.contains(&format!("`{}`", pass.name())),
            "{}",
            pass.name()
        );
    }
}

#[test]
fn the_pipeline_settles_with_64bit_phis_lowered() {
    let source =
        std::fs::read_to_string(in_project("tests/cases/wins/if-64bit-phis-settle.comp")).unwrap();
    let optimizer = Optimizer::new().lower_64bit_phis(true).print_ir(None);
    let output = optimizer
        .optimize_bytes(&compile(&source, "comp", VULKAN, &[]))
        .unwrap();
    assert_eq!(output.ir().matches("; after lower-64bit-phis").count(), 1);
}

#[test]
fn output_is_the_same_on_every_run_and_never_grows_on_a_second() {
    for name in SAMPLES {
        for level in [Level::Speed, Level::Size] {
            let (input, optimizer) = (sample(name, &["-gVS"]), Optimizer::new().level(level));
            let once = optimizer.optimize_bytes(&input).unwrap();
            assert!(
                once.to_bytes()
                    == optimize(&input, &[if level == Level::Size { "-Os" } else { "-O" }])
            );
            let twice = optimizer.optimize(once.words()).unwrap().size();
            assert!(
                twice.instructions <= once.size().instructions && twice.bytes <= once.size().bytes,
                "{name}"
            );
        }
    }
}

#[test]
fn code_that_a_level_would_only_grow_is_kept() {
    let source = "#version 450
        layout(std430, binding = 0) buffer Data { uvec4 u[2]; } data;
        layout(std430, binding = 1) buffer Unused { uint u; } unused;
        shared uvec4 t[9];
        void main() { t[0] = data.u[0]; barrier(); atomicAdd(t[data.u[1].x].w, 1); data.u[0].x = t[0].x; }";
    let input = compile(source, "comp", VULKAN, &[]);
    let size = |flags| Size::of_bytes(&optimize(&input, flags));
    let before = Size::of_bytes(&input);
    assert!(size(&["--passes", "shrink-variables"]).instructions > before.instructions);
    for after in [size(&["-O"]), size(&["-Os"])] {
        assert!(after.instructions <= before.instructions && after.bytes < before.bytes);
    }
}

#[test]
fn optimizing_for_size_is_seldom_larger_and_never_by_much() {
    let samples = SAMPLES.map(|name| (name.to_string(), sample(name, &[])));
    let inputs = Vec::from_iter(samples.into_iter().chain(inputs_of_cases("passes")));
    let mut larger = 0;
    for (name, input) in &inputs {
        let [fast, small] = [Level::Speed, Level::Size].map(|level| {
            let output = Optimizer::new().level(level).optimize_bytes(input);
            output.unwrap().words().len()
        });
        assert!(
            small * 100 <= fast * 115,
            "{name}: {small} words for {fast}"
        );
        larger += usize::from(small > fast);
    }
    assert!(larger * 8 <= inputs.len(), "{larger} of {}", inputs.len());
}
