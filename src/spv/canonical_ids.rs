//! Renumbers a module so that like things get like ids in different modules, which then compress
//! better together. An id is a hash of its name or else of its definition, operands included.

use super::{Binary, ExtSet, Op, Operand, decode_inst, string_from_words};
use crate::error::Result;
use rustc_hash::{FxHashMap, FxHashSet};

/// Small modules share one range of ids. It stays at most half full, so that few hashes collide.
const MIN_RANGE: u32 = 1 << 13;

/// `binary` must have dense ids, as lowering writes them. The bound stays within `max_bound`.
pub fn canonicalize_ids(binary: &Binary, max_bound: u32) -> Result<Vec<u32>> {
    let roomy = (2 * binary.bound()).next_power_of_two();
    let range = roomy.max(MIN_RANGE).min(max_bound) - 1;
    let positions = id_positions(binary)?;
    let names: FxHashMap<u32, &[u32]> = (binary.instructions().filter(|inst| inst.op == Op::Name))
        .map(|inst| (inst.operands[0], &inst.operands[1..]))
        .collect();
    let (mut ids, mut taken) = (vec![0; binary.bound() as usize], FxHashSet::default());
    let mut words = binary.words().to_vec();
    let (mut previous, mut last_tries) = (0, FxHashMap::default());
    let insts = binary.instructions().enumerate();
    for (index, inst) in insts.filter(|(_, inst)| inst.id != 0) {
        let word = |at: usize| match positions[at] {
            true => ids[words[at] as usize],
            false => words[at],
        };
        let first_try = match names.get(&inst.id) {
            Some(name) => digest(name.iter().copied()),
            None if matches!(inst.op, Op::Label | Op::FunctionParameter) => digest([previous]),
            None => digest(binary.span(index).map(word)),
        };
        // On a collision, probe with a full-period generator. Equal hashes resume where it stopped.
        let hash = last_tries.entry(first_try).or_insert(first_try);
        while !taken.insert(1 + *hash % range) {
            *hash = hash.wrapping_mul(0x2c92_77b5).wrapping_add(0xac56_4b05);
        }
        previous = 1 + *hash % range;
        ids[inst.id as usize] = previous;
    }
    for (word, _) in words.iter_mut().zip(positions).filter(|&(_, is_id)| is_id) {
        *word = ids[*word as usize];
    }
    words[3] = 1 + ids.into_iter().max().unwrap_or(0);
    Ok(words)
}

/// The same on every host, which a general-purpose hasher does not promise.
fn digest(words: impl IntoIterator<Item = u32>) -> u32 {
    words.into_iter().fold(0, |hash, word| {
        (hash ^ word).wrapping_mul(0x9e37_79b1).rotate_left(15)
    })
}

/// Whether each word is an id.
fn id_positions(binary: &Binary) -> Result<Vec<bool>> {
    let mut definitions = vec![None; binary.bound() as usize];
    let mut is_id = vec![false; binary.span(0).start];
    for inst in binary.instructions() {
        definitions[inst.id as usize] = Some(inst);
        let definition =
            |id: u32| definitions[id as usize].expect("lowering defines an id before this use");
        is_id.push(false);
        let leading = [inst.ty, inst.id].into_iter().filter(|&id| id != 0);
        is_id.extend(leading.map(|_| true));
        if let (Op::Switch, &[selector, _, ref cases @ ..]) = (inst.op, inst.operands) {
            let width = definition(definition(selector).ty).operands[0];
            let case_words = 1 + width.div_ceil(32) as usize;
            is_id.extend([true, true]);
            is_id.extend((1..=cases.len()).map(|at| at % case_words == 0));
            continue;
        }
        let set_name = || string_from_words(definition(inst.operands[0]).operands);
        let is_extended = inst.op.is_extended();
        let set = is_extended.then(|| ExtSet::from_name(&set_name()));
        decode_inst(inst, set, |operand| {
            match operand {
                Operand::String(words) => is_id.extend(words.iter().map(|_| false)),
                _ => is_id.push(matches!(operand, Operand::Id(_))),
            }
            Ok(())
        })?;
    }
    Ok(is_id)
}
