//! Extensions that are newer than the validator, or that we do not model.

use crate::tools::*;
use spirv::Op;
use spv_nir_opt::{Level, Optimizer, Warning};

const BITCAST_EXTRACT: u32 = 4195;

/// The opcode and the further words of each instruction.
fn instructions(module: &[u32]) -> Vec<(u32, &[u32])> {
    let (mut all, mut rest) = (Vec::new(), &module[5..]);
    while let Some(&first) = rest.first() {
        let (instruction, after) = rest.split_at((first >> 16) as usize);
        all.push((first & 0xffff, &instruction[1..]));
        rest = after;
    }
    all
}

fn all_of(module: &[u32], opcode: u32) -> Vec<&[u32]> {
    let found = instructions(module).into_iter();
    let found = found.filter(|&(own, _)| own == opcode);
    found.map(|(_, operands)| operands).collect()
}

/// The words after the id of the instruction that has this opcode and defines `id`.
fn definition(module: &[u32], op: Op, id: u32) -> &[u32] {
    let at = usize::from(!format!("{op:?}").starts_with("Type"));
    let found = all_of(module, op as u32).into_iter();
    let mut found = found.filter(|operands| operands[at] == id);
    &found.next().unwrap_or_else(|| panic!("%{id} is no {op:?}"))[at + 1..]
}

fn name_of(module: &[u32], id: u32) -> String {
    let names = all_of(module, Op::Name as u32);
    let name = names.iter().find(|name| name[0] == id).unwrap();
    text(&bytes(&name[1..]))
}

/// The outputs of both levels. Each is smaller than the input, and a second run leaves it as it is.
fn optimized(source: &str) -> [Vec<u32>; 2] {
    let input = words(&compile(source, "comp", "vulkan1.3", &[]));
    [Level::Speed, Level::Size].map(|level| {
        let optimizer = Optimizer::new().level(level);
        let output = optimizer.optimize(&input).unwrap();
        assert_eq!(output.warnings(), []);
        assert!(output.words().len() < input.len());
        let again = optimizer.optimize(output.words()).unwrap();
        assert_eq!(again.words(), output.words());
        output.into_words()
    })
}

#[test]
fn microscaling_types_and_their_extraction_survive() {
    let source = "#version 450
        #extension GL_EXT_float_e2m1 : require
        #extension GL_EXT_long_vector : require
        #extension GL_EXT_shader_explicit_arithmetic_types : require
        layout(binding = 0) buffer Data { u8vec2 packed; vec2 low, high; };
        void main() {
            u8vec2 pair = packed;
            uint half_byte = 2;
            low = vec2(bitcastExtractfe2m1EXT(pair, 0u));
            high = vec2(bitcastExtractfe2m1EXT(pair, half_byte * 2u));
        }";
    let encoding = |module: &[u32], ty| {
        definition(
            module,
            Op::TypeFloat,
            definition(module, Op::TypeVector, ty)[0],
        )
        .to_vec()
    };
    let input = words(&compile(source, "comp", "vulkan1.3", &[]));
    let expected = encoding(&input, all_of(&input, BITCAST_EXTRACT)[0][0]);
    assert_eq!((expected.len(), expected[0]), (2, 4));
    for module in optimized(source) {
        let offsets = all_of(&module, BITCAST_EXTRACT)
            .into_iter()
            .map(|operands| {
                let &[ty, _, base, offset] = operands else {
                    panic!("{operands:?}")
                };
                assert_eq!(encoding(&module, ty), expected);
                assert!(!definition(&module, Op::Load, base).is_empty());
                definition(&module, Op::Constant, offset)[0]
            });
        assert_eq!(Vec::from_iter(offsets), [0, 4]);
    }
}

#[test]
fn a_tensor_load_keeps_both_of_its_decoders() {
    let source = "#version 450
        #extension GL_KHR_memory_scope_semantics : require
        #extension GL_KHR_cooperative_matrix : require
        #extension GL_NV_cooperative_matrix2 : require
        #extension GL_NV_cooperative_matrix_decode_vector : require
        #extension GL_EXT_buffer_reference : require
        #extension GL_EXT_shader_explicit_arithmetic_types : require
        layout(local_size_x = 32) in;
        layout(binding = 0) buffer Data { float16_t items[]; };
        layout(buffer_reference, buffer_reference_align = 2) buffer Tile { float16_t scale; };
        float16_t one(const in Tile tile, const in uint block[2], const in uint at[2]) {
            return tile.scale * float16_t(at[1]);
        }
        f16vec4 four(const in Tile tile, const in uint block[2], const in uint at[2]) {
            float16_t scale = tile.scale;
            return f16vec4(scale);
        }
        void main() {
            tensorLayoutNV<2> shape = setTensorLayoutDimensionNV(createTensorLayoutNV(2), 16, 16);
            coopmat<float16_t, gl_ScopeSubgroup, 16, 16, gl_MatrixUseA> matrix;
            coopMatLoadTensorNV(matrix, items, 0, shape, one, four);
            coopMatStoreTensorNV(matrix, items, 256, shape);
        }";
    for module in optimized(source) {
        let [&[.., mask, scalar, vector]] =
            all_of(&module, Op::CooperativeMatrixLoadTensorNV as u32)[..]
        else {
            panic!("there is not one load")
        };
        assert_eq!(mask, 2 | 4);
        for (function, name) in [(scalar, "one("), (vector, "four(")] {
            assert!(name_of(&module, function).starts_with(name));
            let signature = definition(&module, Op::Function, function)[1];
            assert_eq!(definition(&module, Op::TypeFunction, signature).len(), 4);
        }
    }
}

#[test]
fn a_graph_comes_back_unchanged_with_a_warning() {
    let source = r#"OpCapability Shader OpCapability VulkanMemoryModel
        OpCapability TensorsARM OpCapability GraphARM
        OpExtension "SPV_ARM_tensors" OpExtension "SPV_ARM_graph"
        OpMemoryModel Logical Vulkan
        %uint = OpTypeInt 32 0 %zero = OpConstant %uint 0 %one = OpConstant %uint 1
        %tensor = OpTypeTensorARM %uint %one
        %pointer = OpTypePointer UniformConstant %tensor
        %in = OpVariable %pointer UniformConstant %out = OpVariable %pointer UniformConstant
        %type = OpTypeGraphARM 1 %tensor %tensor
        OpGraphEntryPointARM %graph "copy" %in %out
        %graph = OpGraphARM %type
        %value = OpGraphInputARM %tensor %zero
        OpGraphSetOutputARM %value %zero
        OpGraphEndARM"#;
    let input = assemble(source, "spv1.6");
    validate(&input, "spv1.6").unwrap();
    let output = Optimizer::new().optimize_bytes(&input).unwrap();
    assert_eq!(output.to_bytes(), input);
    assert!(
        matches!(output.warnings(), [Warning::Unchanged(cause)] if cause.to_string().contains("GraphARM"))
    );
}
