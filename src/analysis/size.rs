//! Estimates how large code will be once it is lowered.

use crate::ir::{Code, Effect, Function, Inst, Label, Op, Value, ValueSet};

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
        let own = own_extent(func, value);
        total.instructions += own.instructions;
        total.words += own.words;
        for &inner in func.arms(value) {
            let inner = extent(func, inner);
            total.instructions += inner.instructions;
            total.words += inner.words;
            total.depth = total.depth.max(inner.depth + 1);
        }
    }
    total
}

/// The words that are left of an arm once the `known` values are constants. Adds what follows.
pub fn folded_words(code: Code, arm: Label, known: &mut ValueSet) -> usize {
    let func = code.func;
    let mut words = 0;
    for &value in &func[arm].insts {
        let (inst, arms) = (&func[value], func.arms(value));
        let inner: usize = arms.iter().map(|&arm| folded_words(code, arm, known)).sum();
        let is_known = |&arg: &Value| {
            known.contains(arg) || arg.as_literal().is_some() || code.globals.is_constant(arg)
        };
        match inst.op {
            Op::If | Op::Switch if is_known(&inst.args[0]) => words += inner / arms.len(),
            op if op.effect() == Effect::Pure && func.args_of(inst).iter().all(is_known) => {
                known.insert(value)
            }
            _ => words += own_extent(func, value).words + inner,
        }
    }
    words
}

/// That of an instruction without its arms.
#[inline(always)]
pub fn own_extent(func: &Function, value: Value) -> Extent {
    let inst = &func[value];
    let plain_words =
        || 3 + func.args_of(inst).len() + 2 * usize::from(inst.op.glsl_number().is_some());
    let (instructions, words) = match inst.op {
        op if op.is_numeric() => (1, plain_words()),
        op if op.is_debug() => (0, 0),
        // The merge instruction, the branch, and the label and phis of each block.
        op if op.is_construct() => {
            let labels = func.arms(value).iter().chain([&inst.label]);
            let blocks = func.arms(value).len() + 1;
            let phis: usize = labels.map(|&label| func[label].phis.len()).sum();
            (2 + blocks + phis, 5 + 2 * blocks + 7 * phis)
        }
        Op::Jump => (1, 1),
        // Lowering joins it with the deref before it.
        Op::AccessChain if func.op(inst.args[0]) == Op::AccessChain => (0, 1),
        // A shuffle, a load and a store at best; an extract, a deref and a store a lane at worst.
        Op::Store if inst.args[2] != Inst::WHOLE => {
            let instructions = 3 * inst.args[2].number().count_ones() as usize;
            (instructions, 1 + 3 * instructions)
        }
        Op::AccessChain | Op::Store => (1, 4),
        _ => (1, plain_words()),
    };
    Extent {
        instructions,
        words,
        depth: 0,
    }
}
