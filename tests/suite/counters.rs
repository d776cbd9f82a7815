//! `--lower-atomic-counters`.

use crate::command_line::Workspace;
use crate::tools::*;
use crate::vulkan::{Work, device};
use spv_nir_opt::{CounterBindings, Error, Level, Optimizer, Output, Warning};

fn opengl(stage: &str, source: &str) -> Vec<u8> {
    compile(&format!("#version 460\n{source}"), stage, "opengl4.5", &[])
}

fn lower(module: &[u8], bindings: CounterBindings, level: Level) -> Result<Output, Error> {
    let output = Optimizer::new()
        .level(level)
        .lower_atomic_counters(bindings)
        .optimize_bytes(module)?;
    validate(&output.to_bytes(), VULKAN).unwrap();
    Ok(output)
}

fn lower_by_default(stage: &str, source: &str) -> Result<Output, Error> {
    lower(
        &opengl(stage, source),
        CounterBindings::by_binding(0, 0),
        Level::Speed,
    )
}

const EVERY_OPERATION: &str = "
    layout(std430, binding = 0) buffer Data { uint one; uint seen[12]; };
    layout(binding = 1, offset = 4) uniform atomic_uint single;
    layout(binding = 1, offset = 12) uniform atomic_uint grid[2][3];
    uint bump(atomic_uint counter, uint amount) { return atomicCounterAdd(counter, amount); }
    uint twice(atomic_uint row[3], uint i) { bump(row[i], 1); return bump(row[i], 2); }
    void main() {
        seen[0] = atomicCounter(single);
        seen[1] = atomicCounterIncrement(single);
        seen[2] = atomicCounterDecrement(single);
        seen[3] = twice(grid[one], one);
        seen[4] = atomicCounterSubtract(grid[one][2], 5);
        seen[5] = atomicCounterMin(grid[0][0], 7);
        seen[6] = atomicCounterMax(grid[0][0], 9);
        seen[7] = atomicCounterAnd(grid[0][one], 12);
        seen[8] = atomicCounterOr(grid[0][1], 3);
        seen[9] = atomicCounterXor(grid[0][2], 6);
        seen[10] = atomicCounterExchange(grid[1][0], 4);
        memoryBarrierAtomicCounter();
        seen[11] = atomicCounterCompSwap(grid[1][0], 4, 5);
    }";

#[test]
fn every_operation_gives_the_values_of_the_specification() {
    let input = opengl("comp", EVERY_OPERATION);
    for level in [Level::None, Level::Speed, Level::Size] {
        let output = lower(&input, CounterBindings::by_binding(0, 0), level).unwrap();
        let mut buffers = [vec![1; 13], vec![0, 10, 20, 30, 40, 50, 60, 70, 80]];
        device().dispatch(
            output.words(),
            Work::Workgroups(1),
            &mut buffers,
            &[0, 1],
            &[],
        );
        assert_eq!(
            buffers[0],
            [1, 10, 10, 10, 71, 80, 30, 7, 40, 8, 50, 60, 4],
            "{level:?}"
        );
        assert_eq!(buffers[1], [0, 10, 20, 9, 11, 52, 5, 73, 75], "{level:?}");
        assert!(disassemble(&output.to_bytes(), &[]).contains("OpMemoryBarrier %uint_1 %uint_72"));
    }
}

#[test]
fn buffers_are_chosen_by_binding_or_by_table() {
    let input = opengl("comp", EVERY_OPERATION);
    for (bindings, expected) in [
        (CounterBindings::by_binding(2, 10), (2, 11)),
        (CounterBindings::by_table([(1, (3, 0))]), (3, 0)),
    ] {
        let output = lower(&input, bindings, Level::Speed).unwrap();
        let [buffer] = output.counter_buffers() else {
            panic!("{:?}", output.counter_buffers())
        };
        assert_eq!(
            (
                buffer.counter_binding,
                (buffer.set, buffer.binding),
                buffer.bytes
            ),
            (1, expected, 36)
        );
        assert!(
            disassemble(&output.to_bytes(), &[]).contains(&format!("DescriptorSet {}", expected.0))
        );
    }
}

#[test]
fn the_command_line_reports_buffers_and_missing_entries() {
    let workspace = Workspace::new();
    std::fs::write(workspace.path("gl.spv"), opengl("comp", EVERY_OPERATION)).unwrap();
    let run = |flags: &[&str], status| {
        workspace.run(
            &[
                &["gl.spv", "-o", "out.spv", "--lower-atomic-counters"],
                flags,
            ]
            .concat(),
            status,
        )
    };
    let stats = text(
        &run(
            &[
                "--stats",
                "--counter-set",
                "2",
                "--counter-binding-base",
                "3",
            ],
            0,
        )
        .stdout,
    );
    assert!(
        stats.contains("counter binding 1: set 2, binding 4, at least 36 bytes"),
        "{stats}"
    );
    let missing = text(&run(&["--counter-map", "0=0:5"], 1).stderr);
    assert!(
        missing.contains("\"single\"") && missing.contains("--counter-map 1="),
        "{missing}"
    );
    let clash = text(&run(&["--counter-map", "1=0:0"], 1).stderr);
    assert!(
        clash.contains("\"single\" and \"Data\"") && clash.contains("--counter-set"),
        "{clash}"
    );
    run(&["--counter-map", "1=2"], 2);
    run(&["--counter-map", "1=0:2", "--counter-map", "1=0:3"], 2);
}

#[test]
fn progress_is_reported_only_if_there_is_any() {
    let reports = |module: &[u8]| {
        let optimizer = Optimizer::new()
            .lower_atomic_counters(CounterBindings::by_binding(0, 0))
            .print_ir(None);
        optimizer
            .optimize_bytes(module)
            .unwrap()
            .ir()
            .contains("; after lower-atomic-counters")
    };
    assert!(reports(&opengl("comp", EVERY_OPERATION)));
    assert!(!reports(&sample("histogram.comp", &[])));
}

#[test]
fn features_without_a_vulkan_form_are_refused_by_name() {
    for (declaration, value, complaint) in [
        (
            "layout(location = 0) uniform vec4 culprit;",
            "culprit",
            "uniform block",
        ),
        (
            "layout(binding = 0) uniform sampler2DRect culprit;",
            "texture(culprit, vec2(0))",
            "rectangle",
        ),
        (
            "layout(binding = 0) uniform sampler2D culprit[2][2];",
            "texture(culprit[1][1], vec2(0))",
            "arrays of arrays",
        ),
        (
            "layout(binding = 0) uniform sampler2D culprit; layout(binding = 0) uniform B { vec2 p; };",
            "texture(culprit, p)",
            "share binding 0",
        ),
    ] {
        let source = format!(
            "{declaration} layout(location = 0) out vec4 color; void main() {{ color = {value}; }}"
        );
        let message = lower_by_default("frag", &source).unwrap_err().to_string();
        assert!(
            message.contains("\"culprit\"") && message.contains(complaint),
            "{message}"
        );
    }
}

#[test]
fn fragment_conventions_are_converted() {
    let color = "layout(location = 0) out vec4 color;";
    let plain = lower_by_default(
        "frag",
        &format!("{color} void main() {{ color = vec4(1); }}"),
    )
    .unwrap();
    assert_eq!(plain.warnings(), []);
    let source = format!(
        "{color} layout(pixel_center_integer) in vec4 gl_FragCoord; void main() {{ color = gl_FragCoord * gl_FragCoord.y; }}"
    );
    let output = lower_by_default("frag", &source).unwrap();
    assert_eq!(output.warnings(), [Warning::FragCoordFlipped]);
    let listing = disassemble(&output.to_bytes(), &[]);
    assert!(
        listing.contains("%float_0_5 %float_0_5 %float_0 %float_0") && listing.contains("OpFSub"),
        "{listing}"
    );
}

/// A vertex shader that reads its instance, of type `%instance_type`, through a copied pointer.
fn instance_reader(instance_type: &str) -> Vec<u8> {
    let source = format!(
        r#"OpCapability Shader OpMemoryModel Logical GLSL450
        OpEntryPoint Vertex %main "main" %instance %result OpName %instance "instance"
        OpDecorate %instance BuiltIn InstanceId OpDecorate %result Location 0
        %void = OpTypeVoid %type = OpTypeFunction %void %instance_type = {instance_type}
        %input = OpTypePointer Input %instance_type %instance = OpVariable %input Input
        %output = OpTypePointer Output %instance_type %result = OpVariable %output Output
        %main = OpFunction %void None %type %entry = OpLabel %copy = OpCopyObject %input %instance
        %value = OpLoad %instance_type %copy OpStore %result %value OpReturn OpFunctionEnd"#
    );
    assemble(&source, "opengl4.5")
}

#[test]
fn a_built_in_is_converted_behind_a_copied_pointer() {
    let input = instance_reader("OpTypeInt 32 1");
    let output = lower(&input, CounterBindings::by_binding(0, 0), Level::Speed).unwrap();
    assert!(disassemble(&output.to_bytes(), &[]).contains("OpISub"));
}

#[test]
fn a_built_in_of_the_wrong_type_is_refused() {
    let input = instance_reader("OpTypeBool");
    let error = lower(&input, CounterBindings::by_binding(0, 0), Level::Speed).unwrap_err();
    let message = error.to_string();
    assert!(
        message.contains("instance") && message.contains("has the wrong type"),
        "{message}"
    );
}

#[test]
fn vertex_built_ins_are_converted() {
    let listing = |value| {
        let output = lower_by_default(
            "vert",
            &format!("void main() {{ gl_Position = vec4({value}); }}"),
        );
        disassemble(&output.unwrap().to_bytes(), &[])
    };
    let (vertex, instance) = (listing("gl_VertexID"), listing("gl_InstanceID"));
    assert!(
        vertex.contains("VertexIndex") && !vertex.contains("DrawParameters"),
        "{vertex}"
    );
    assert!(
        instance.contains("BaseInstance") && instance.contains("OpISub"),
        "{instance}"
    );
}
