//! What SPIRV-Cross and naga accept before optimization, they accept after.

use crate::cases::inputs_of_cases;
use crate::formats::SAMPLES;
use crate::tools::*;
use serde_json::Value;
use spv_nir_opt::{Level, Optimizer};
use std::process::Command;

fn cross(module: &[u8], flags: &[&str]) -> Result<Vec<u8>, String> {
    filter(Command::new("spirv-cross").arg("-").args(flags), module)
}

fn naga(module: &[u8]) -> Result<(), String> {
    // Its reader panics on some valid modules.
    let parsed =
        std::panic::catch_unwind(|| naga::front::spv::parse_u8_slice(module, &Default::default()));
    let module = parsed
        .or(Err("naga panics"))?
        .map_err(|error| format!("{error:?}"))?;
    let mut validator = naga::valid::Validator::new(
        naga::valid::ValidationFlags::all(),
        naga::valid::Capabilities::all(),
    );
    validator
        .validate(&module)
        .map(drop)
        .map_err(|error| format!("{error:?}"))
}

#[test]
fn no_consumer_loses_a_module() {
    type Consumer = fn(&[u8]) -> Result<(), String>;
    let consumers: [Consumer; 3] = [
        naga,
        |module| cross(module, &["--vulkan-semantics"]).map(drop),
        |module| cross(module, &["--msl", "--msl-version", "20300"]).map(drop),
    ];
    let samples = SAMPLES.map(|name| (name.to_string(), sample(name, &[])));
    let (mut accepted, mut lost) = ([0; 3], Vec::new());
    for (name, input) in samples.into_iter().chain(inputs_of_cases("passes")) {
        for (index, consumer) in consumers
            .iter()
            .enumerate()
            .filter(|(_, consumer)| consumer(&input).is_ok())
        {
            accepted[index] += 1;
            for level in [Level::Speed, Level::Size] {
                let output = Optimizer::new()
                    .level(level)
                    .optimize_bytes(&input)
                    .unwrap();
                lost.extend(
                    consumer(&output.to_bytes())
                        .err()
                        .map(|error| format!("{name} at {level:?}: {error}")),
                );
            }
        }
    }
    assert!(
        lost.is_empty() && accepted.iter().all(|&count| count > 30),
        "{accepted:?} {lost:#?}"
    );
}

/// The resources, with each type's description in place of its id.
fn resources(module: &[u8]) -> Vec<String> {
    fn expand(value: &Value, types: &Value) -> Value {
        match value {
            Value::String(id) if types.get(id).is_some() => expand(&types[id], types),
            Value::Array(items) => items.iter().map(|item| expand(item, types)).collect(),
            Value::Object(fields) => fields
                .iter()
                .map(|(key, field)| (key.clone(), expand(field, types)))
                .collect(),
            _ => value.clone(),
        }
    }
    let report: Value = serde_json::from_slice(&cross(module, &["--reflect"]).unwrap()).unwrap();
    let kinds = [
        "ubos",
        "ssbos",
        "textures",
        "images",
        "separate_images",
        "separate_samplers",
        "push_constants",
        "outputs",
    ];
    let all = kinds
        .iter()
        .filter_map(|&kind| report[kind].as_array())
        .flatten();
    let mut all: Vec<_> = all
        .map(|resource| expand(resource, &report["types"]).to_string())
        .collect();
    all.sort();
    all
}

#[test]
fn reflection_survives() {
    for name in SAMPLES {
        let input = sample(name, &[]);
        let before = resources(&input);
        let after = resources(&optimize(&input, &["--strip-local-names"]));
        assert!(
            !after.is_empty() && after.iter().all(|resource| before.contains(resource)),
            "{name}"
        );
        for level in ["-O", "-Os"] {
            assert_eq!(
                resources(&optimize(&input, &[level, "--preserve-bindings"])),
                before,
                "{name}"
            );
        }
    }
}
