//! Estimates how large code will be once it is lowered.

use crate::ir::{Function, Inst, Label, Op, Value};

#[derive(Clone, Copy, Default)]
pub struct Extent {
    /// Debug records do not count.
    pub instructions: usize,
    pub words: usize,
    /// How deep constructs nest.
    pub depth: usize,
}

pub fn extent(func: &Function, arm: Label) -> Extent {
    let mut total = Extent::default();
    for &value in &func[arm].insts {
        let size = own_size(func, value);
        total.instructions += size;
        total.words += own_words(func, value, size);
        for &inner in func.arms(value) {
            let inner = extent(func, inner);
            total.instructions += inner.instructions;
            total.words += inner.words;
            total.depth = total.depth.max(inner.depth + 1);
        }
    }
    total
}

/// The size of an instruction, without that of its arms.
#[inline]
pub fn own_size(func: &Function, value: Value) -> usize {
    let inst = &func[value];
    match inst.op {
        op if op.is_debug() => 0,
        // The merge instruction, the branch, and the label and phis of each block.
        op if op.is_construct() => {
            let labels = func.arms(value).iter().chain([&inst.label]);
            2 + labels
                .map(|&label| 1 + func[label].phis.len())
                .sum::<usize>()
        }
        // Lowering joins it with the deref before it.
        Op::AccessChain if inst.args[0].is_local() && func[inst.args[0]].op == Op::AccessChain => 0,
        // A shuffle, a load and a store at best; an extract, a deref and a store a lane at worst.
        Op::Store if inst.args[2] != Inst::WHOLE => 3 * inst.args[2].number().count_ones() as usize,
        _ => 1,
    }
}

fn own_words(func: &Function, value: Value, size: usize) -> usize {
    let inst = &func[value];
    match inst.op {
        op if op.is_debug() => 0,
        op if op.is_construct() => {
            let labels = func.arms(value).iter().chain([&inst.label]);
            5 + labels
                .map(|&label| 2 + 7 * func[label].phis.len())
                .sum::<usize>()
        }
        Op::Jump => 1,
        Op::AccessChain | Op::Store => 1 + 3 * size,
        op => 3 + inst.args.len() + 2 * usize::from(op.glsl_number().is_some()),
    }
}
