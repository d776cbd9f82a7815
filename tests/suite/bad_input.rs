//! Bad input gets an error that names the file and the cause, and leaves the old output alone.

use crate::tools::*;
use spirv::Op;
use spv_nir_opt::Optimizer;

#[track_caller]
pub fn assert_refused(input: &[u8], causes: &[&str]) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("my shader.spv"), input).unwrap();
    std::fs::write(folder.path().join("out.spv"), "old").unwrap();
    let output = feed(
        program()
            .current_dir(&folder)
            .args(["my shader.spv", "-o", "out.spv"]),
        &[],
    );
    let message = text(&output.stderr);
    assert_eq!(output.status.code(), Some(1), "{message}");
    for expected in causes.iter().chain(&["my shader.spv"]) {
        assert!(message.contains(expected), "{message:?} lacks {expected:?}");
    }
    assert_eq!(
        std::fs::read(folder.path().join("out.spv")).unwrap(),
        b"old"
    );
}

/// A compute shader with these blocks in its entry point.
pub fn with_blocks(blocks: &str) -> Vec<u8> {
    let source = format!(
        r#"OpCapability Shader OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %main "main" OpExecutionMode %main LocalSize 1 1 1
        %void = OpTypeVoid %type = OpTypeFunction %void %bool = OpTypeBool %int = OpTypeInt 32 1
        %c = OpSpecConstantTrue %bool %one = OpConstant %int 1
        %main = OpFunction %void None %type %entry = OpLabel {blocks} OpFunctionEnd"#
    );
    assemble(&source, VULKAN)
}

#[test]
fn function_as_a_value() {
    let source = r#"OpCapability Shader OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %main "main" OpExecutionMode %main LocalSize 1 1 1
        %void = OpTypeVoid %int = OpTypeInt 32 1 %one = OpConstant %int 1
        %type = OpTypeFunction %void %unary = OpTypeFunction %int %int
        %same = OpFunction %int None %unary %x = OpFunctionParameter %int
        %start = OpLabel OpReturnValue %x OpFunctionEnd
        %main = OpFunction %void None %type %entry = OpLabel %use = USE OpReturn OpFunctionEnd"#;
    for misuse in ["OpIAdd %int %same %one", "OpFunctionCall %int %same %same"] {
        assert_refused(
            &assemble(&source.replace("USE", misuse), VULKAN),
            &["a function is used as a value"],
        );
    }
}

#[test]
fn empty_file() {
    assert_refused(&[], &["empty"]);
}

#[test]
fn text_in_place_of_a_binary() {
    assert_refused(
        b"#version 450\nvoid main() {}\n",
        &["not a SPIR-V module", "glslang"],
    );
    assert_refused(b"; SPIR-V\n", &["not a SPIR-V module", "spirv-as"]);
}

#[test]
fn truncated_file() {
    let input = sample("blur.comp", &[]);
    for length in [8, 22, 40, input.len() - 4] {
        assert_refused(&input[..length], &["truncated"]);
    }
}

#[test]
fn every_truncation_is_refused() {
    let input = words(&sample("histogram.comp", &[]));
    for length in 0..input.len() {
        assert!(
            Optimizer::new().optimize(&input[..length]).is_err(),
            "{length} words"
        );
    }
}

#[test]
fn undefined_id() {
    let mut input = words(&sample("blur.comp", &[]));
    let at = find(&input, Op::FMul)[0];
    input[at + 3] = 9999;
    assert_refused(
        &bytes(&input),
        &["%9999 is not defined", "OpFMul", &format!("{:#x}", at * 4)],
    );
}

#[test]
fn unstructured_code_is_checked_too() {
    let source = r#"OpCapability Kernel OpMemoryModel Logical OpenCL OpEntryPoint Kernel %main "main"
        %void = OpTypeVoid %type = OpTypeFunction %void %int = OpTypeInt 32 0
        %one = OpConstant %int 1 %pointer = OpTypePointer CrossWorkgroup %int
        %main = OpFunction %void None %type %entry = OpLabel OpBranch %again
        %again = OpLabel BLOCK OpFunctionEnd"#;
    let input = |block| assemble(&source.replace("BLOCK", block), "spv1.3");
    let circle = "%p = OpAccessChain %pointer %p %one OpStore %p %one OpBranch %again";
    assert_refused(&input(circle), &["before it is defined", "OpAccessChain"]);
    assert_refused(&input("OpSwitch %entry %again"), &["no integer"]);
}

#[test]
fn operands_of_the_wrong_type() {
    assert_refused(
        &with_blocks("%x = OpIAdd %int %one %c OpReturn"),
        &["do not fit", "OpIAdd"],
    );
}

#[test]
fn use_that_its_definition_does_not_dominate() {
    let blocks = "OpSelectionMerge %end None OpBranchConditional %c %then %end
        %then = OpLabel %x = OpIAdd %int %one %one OpBranch %end
        %end = OpLabel %y = OpIMul %int %x %x OpReturn";
    assert_refused(&with_blocks(blocks), &["does not dominate", "OpIMul"]);
}

#[test]
fn loop_without_a_merge_instruction() {
    let blocks =
        "OpBranch %loop %loop = OpLabel OpBranchConditional %c %loop %end %end = OpLabel OpReturn";
    assert_refused(&with_blocks(blocks), &["not structured"]);
}

#[test]
fn block_without_a_terminator() {
    assert_refused(&with_blocks("%next = OpLabel OpReturn"), &["no terminator"]);
}

#[test]
fn use_of_a_call_that_gives_nothing() {
    let blocks = "%r = OpFunctionCall %void %f %x = OpCopyObject %void %r OpReturn OpFunctionEnd
        %f = OpFunction %void None %type %body = OpLabel OpReturn";
    assert_refused(&with_blocks(blocks), &["not a value", "OpCopyObject"]);
}

#[test]
fn atomic_that_gives_no_number() {
    assert_refused(
        &with_blocks("%x = OpAtomicIAdd %void %one %one %one %one OpReturn"),
        &["no number", "OpAtomicIAdd"],
    );
}
