//! Modules as users really have them.

use crate::tools::*;
use spv_nir_opt::{Optimizer, Size, Warning};

pub const SAMPLES: [&str; 4] = [
    "blur.comp",
    "histogram.comp",
    "lighting.frag",
    "skinning.vert",
];

#[test]
fn samples_shrink_at_each_level() {
    for name in SAMPLES {
        let input = sample(name, &[]);
        let instructions = |level| Size::of_bytes(&optimize(&input, &[level])).instructions;
        let before = Size::of_bytes(&input).instructions;
        assert!(instructions("-O0") <= before, "{name}");
        assert!(instructions("-O") * 4 < before * 3, "{name}");
        assert!(instructions("-Os") * 4 < before * 3, "{name}");
    }
}

#[test]
fn the_compiled_samples_match_their_sources() {
    for name in SAMPLES {
        let compiled = std::fs::read(in_project(&format!("shaders/{name}.spv"))).unwrap();
        assert!(compiled == sample(name, &[]), "{name}");
    }
}

#[test]
fn either_byte_order_gives_the_same_output() {
    let input = sample("lighting.frag", &["-g"]);
    let swapped: Vec<u32> = words(&input).iter().map(|word| word.swap_bytes()).collect();
    assert!(optimize(&bytes(&swapped), &[]) == optimize(&input, &[]));
}

#[test]
fn every_version_is_kept() {
    let source = std::fs::read_to_string(in_project("shaders/lighting.frag")).unwrap();
    for minor in 0..=6 {
        let input = compile(&source, "frag", &format!("spirv1.{minor}"), &["-V"]);
        let output = try_optimize(&input, &[], &format!("spv1.{minor}")).unwrap();
        assert_eq!(words(&output)[1], 0x0001_0000 | minor << 8);
    }
}

#[test]
fn an_unknown_opcode_leaves_the_module_unchanged_with_a_warning() {
    let mut input = words(&sample("blur.comp", &[]));
    let at = find(&input, spirv::Op::FMul)[0];
    input[at] = input[at] & 0xffff_0000 | 7777;
    let output = Optimizer::new().optimize(&input).unwrap();
    assert_eq!(output.words(), input);
    assert!(
        matches!(output.warnings(), [Warning::Unchanged(cause)] if cause.to_string().contains("7777"))
    );
}

#[test]
fn an_unknown_capability_is_carried() {
    let mut input = words(&sample("blur.comp", &[]));
    let mut expected = Optimizer::new().optimize(&input).unwrap().into_words();
    for module in [&mut input, &mut expected] {
        module.splice(5..5, [2 << 16 | spirv::Op::Capability as u32, 77_777]);
    }
    let output = Optimizer::new().optimize(&input).unwrap();
    assert_eq!(
        (output.words(), output.warnings()),
        (&expected[..], &[][..])
    );
}

#[test]
fn an_unstructured_kernel_is_carried_with_a_warning() {
    let source = r#"OpCapability Addresses OpCapability Kernel OpMemoryModel Physical32 OpenCL
        OpEntryPoint Kernel %main "count"
        %void = OpTypeVoid %bool = OpTypeBool %uint = OpTypeInt 32 0 %one = OpConstant %uint 1
        %pointer = OpTypePointer CrossWorkgroup %uint %type = OpTypeFunction %void %pointer %uint
        %main = OpFunction %void None %type %out = OpFunctionParameter %pointer %n = OpFunctionParameter %uint
        %entry = OpLabel OpBranch %loop
        %loop = OpLabel %i = OpPhi %uint %one %entry %next %loop
        %next = OpIAdd %uint %i %one OpStore %out %next
        %more = OpULessThan %bool %next %n OpBranchConditional %more %loop %end
        %end = OpLabel OpReturn OpFunctionEnd"#;
    let input = assemble(source, "spv1.0");
    let output = Optimizer::new().optimize_bytes(&input).unwrap();
    validate(&output.to_bytes(), "spv1.0").unwrap();
    assert_eq!(output.size(), Size::of_bytes(&input));
    assert!(matches!(
        output.warnings(),
        [Warning::Unstructured { functions: 1, .. }]
    ));
}
