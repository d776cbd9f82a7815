//! Rules of the specifications that `spirv-val` does not check, and that a driver seldom shows.

use rspirv::binary::{Consumer, ParseAction, parse_words};
use rspirv::dr::{Instruction, ModuleHeader, Operand};
use spirv::{BuiltIn, Decoration, Op, StorageClass};
use std::collections::{HashMap, HashSet};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Breach {
    /// In a physical buffer, such a pointer has a layout only straight from its access chain.
    PointerIntoMatrixPassedOn,
    /// Generated programs take derivatives only where every invocation arrives.
    DerivativeUnderBranch,
    /// Of a descriptor without `NonUniform`, or of an array of push constants.
    IndexNotUniform,
    ImageUsedOutsideItsBlock,
    /// So the rules cannot be checked. It fails one seed, and not the whole run.
    RefusedByRspirv,
}

/// Of several, the one that is declared first.
pub fn breach(words: &[u32]) -> Option<Breach> {
    let mut module = Module::default();
    if parse_words(words, &mut module).is_err() {
        return Some(Breach::RefusedByRspirv);
    }
    let all = module.instructions.iter();
    all.filter_map(|placed| module.breach(placed)).min()
}

struct Placed {
    instruction: Instruction,
    block: u32,
    /// The first block of the function.
    entry: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Spread {
    /// Or not known to be otherwise.
    Uniform,
    UniformInEachArm,
    Varying,
}

#[derive(Default)]
struct Module {
    instructions: Vec<Placed>,
    definitions: HashMap<u32, usize>,
    successors: HashMap<u32, Vec<u32>>,
    /// The blocks that end a function or an invocation.
    exits: HashSet<u32>,
    non_uniform: HashSet<u32>,
    workgroup_id: Option<u32>,
    block: u32,
    entry: Option<u32>,
}

fn ids(operands: &[Operand]) -> impl Iterator<Item = u32> {
    operands.iter().filter_map(Operand::id_ref_any)
}

impl Consumer for Module {
    fn initialize(&mut self) -> ParseAction {
        ParseAction::Continue
    }

    fn finalize(&mut self) -> ParseAction {
        ParseAction::Continue
    }

    fn consume_header(&mut self, _: ModuleHeader) -> ParseAction {
        ParseAction::Continue
    }

    fn consume_instruction(&mut self, instruction: Instruction) -> ParseAction {
        use Operand::IdRef;
        match (instruction.class.opcode, &instruction.operands[..]) {
            (Op::Function, _) => self.entry = None,
            (Op::Label, _) => {
                self.block = instruction.result_id.unwrap();
                self.entry.get_or_insert(self.block);
            }
            (Op::Branch, targets) | (Op::BranchConditional | Op::Switch, [_, targets @ ..]) => {
                self.successors.insert(self.block, ids(targets).collect());
            }
            (Op::Return | Op::ReturnValue | Op::Kill | Op::TerminateInvocation, _) => {
                self.exits.insert(self.block);
            }
            (Op::Decorate, &[IdRef(id), Operand::Decoration(Decoration::NonUniform)]) => {
                self.non_uniform.insert(id);
            }
            (Op::Decorate, &[IdRef(id), _, Operand::BuiltIn(BuiltIn::WorkgroupId)]) => {
                self.workgroup_id = Some(id);
            }
            _ => {}
        }
        if let Some(id) = instruction.result_id {
            self.definitions.insert(id, self.instructions.len());
        }
        self.instructions.push(Placed {
            instruction,
            block: self.block,
            entry: self.entry.unwrap_or_default(),
        });
        ParseAction::Continue
    }
}

impl Module {
    fn placed(&self, id: u32) -> &Placed {
        &self.instructions[self.definitions[&id]]
    }

    fn definition(&self, id: u32) -> &Instruction {
        &self.placed(id).instruction
    }

    fn breach(&self, placed: &Placed) -> Option<Breach> {
        use Op::*;
        let Instruction {
            class, operands, ..
        } = &placed.instruction;
        let is_foreign_image =
            |id| self.is_loaded_image(id) && self.placed(id).block != placed.block;
        match class.opcode {
            Name | Decorate | ExtInst => None,
            _ if ids(operands).any(is_foreign_image) => Some(Breach::ImageUsedOutsideItsBlock),
            Phi | Select | FunctionCall | ReturnValue => ids(operands)
                .any(|id| self.points_into_physical_matrix(id))
                .then_some(Breach::PointerIntoMatrixPassedOn),
            DPdxFine | DPdyFine | FwidthFine | ImageSampleImplicitLod => {
                (!self.always_runs(placed)).then_some(Breach::DerivativeUnderBranch)
            }
            AccessChain | InBoundsAccessChain => {
                (!self.has_fit_indices(placed)).then_some(Breach::IndexNotUniform)
            }
            _ => None,
        }
    }

    fn is_loaded_image(&self, id: u32) -> bool {
        let value = self.definition(id);
        let is_opaque = |ty| {
            let op = self.definition(ty).class.opcode;
            matches!(op, Op::TypeImage | Op::TypeSampler | Op::TypeSampledImage)
        };
        value.class.opcode == Op::Load && value.result_type.is_some_and(is_opaque)
    }

    /// The storage class of a pointer, and the type that it points to.
    fn target(&self, pointer: &Instruction) -> (StorageClass, &Instruction) {
        let ty = &self.definition(pointer.result_type.unwrap()).operands;
        (
            ty[0].unwrap_storage_class(),
            self.definition(ty[1].unwrap_id_ref()),
        )
    }

    fn points_into_physical_matrix(&self, id: u32) -> bool {
        let chain = self.definition(id);
        if !matches!(
            chain.class.opcode,
            Op::AccessChain | Op::InBoundsAccessChain
        ) {
            return false;
        }
        let base = chain.operands[0].unwrap_id_ref();
        let (class, pointee) = self.target(chain);
        let mut passed = self.steps(chain).map(|(whole, _)| whole).skip(1);
        let reaches_matrix =
            pointee.class.opcode == Op::TypeMatrix || passed.any(|op| op == Op::TypeMatrix);
        class == StorageClass::PhysicalStorageBuffer
            && (reaches_matrix || self.points_into_physical_matrix(base))
    }

    /// Each index of an access chain, with the kind of type that it selects from.
    fn steps(&self, chain: &Instruction) -> impl Iterator<Item = (Op, u32)> {
        let (_, mut ty) = self.target(self.definition(chain.operands[0].unwrap_id_ref()));
        ids(&chain.operands[1..]).map(move |index| {
            let whole = ty.class.opcode;
            let part = match whole {
                Op::TypeStruct => self.definition(index).operands[0].unwrap_literal_bit32(),
                _ => 0,
            };
            ty = self.definition(ty.operands[part as usize].unwrap_id_ref());
            (whole, index)
        })
    }

    /// Whether no path through the function avoids it.
    fn always_runs(&self, placed: &Placed) -> bool {
        let mut seen = HashSet::from([placed.block]);
        let mut pending = vec![placed.entry];
        while let Some(block) = pending.pop() {
            if seen.insert(block) {
                if self.exits.contains(&block) {
                    return false;
                }
                pending.extend(self.successors.get(&block).into_iter().flatten());
            }
        }
        true
    }

    /// The indices of an access chain that Vulkan wants uniform, unless they are marked.
    fn restricted_indices(&self, chain: &Instruction) -> impl Iterator<Item = u32> {
        let base = self.definition(chain.operands[0].unwrap_id_ref());
        let depth = match self.target(base).0 {
            StorageClass::PushConstant => usize::MAX,
            StorageClass::Uniform | StorageClass::UniformConstant | StorageClass::StorageBuffer
                if base.class.opcode == Op::Variable =>
            {
                1
            }
            _ => 0,
        };
        let steps = self.steps(chain).take(depth);
        steps.filter_map(|(whole, index)| (whole == Op::TypeArray).then_some(index))
    }

    fn has_fit_indices(&self, chain: &Placed) -> bool {
        let is_marked = |id| self.non_uniform.contains(&id);
        let is_fit = |index| match self.spread(index, &mut HashSet::new()) {
            Spread::Uniform => true,
            Spread::UniformInEachArm => !self.always_runs(chain),
            Spread::Varying => false,
        };
        chain.instruction.result_id.is_some_and(is_marked)
            || (self.restricted_indices(&chain.instruction))
                .all(|index| is_marked(index) || is_fit(index))
    }

    /// Follows operands only, and so loses track in memory and at parameters.
    fn spread(&self, id: u32, seen: &mut HashSet<u32>) -> Spread {
        if !seen.insert(id) {
            return Spread::Uniform;
        }
        let value = self.definition(id);
        let mut of_operands = || {
            let spreads = ids(&value.operands).map(|operand| self.spread(operand, seen));
            spreads.max().unwrap_or(Spread::Uniform)
        };
        match (value.class.opcode, value.operands.first()) {
            (Op::Variable, Some(Operand::StorageClass(StorageClass::Input)))
                if self.workgroup_id != Some(id) =>
            {
                Spread::Varying
            }
            (Op::BitCount, _) => of_operands().min(Spread::UniformInEachArm),
            _ => of_operands(),
        }
    }
}
