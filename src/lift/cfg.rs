//! The blocks of a function in the input, their edges and their dominators.

use super::symbols::Symbols;
use crate::error::{Result, bail, ensure, error};
use crate::ir::{Effect, Globals, Op, Value};
use crate::spv::{Instruction, Operand, decode};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::ops::Range;

pub type BlockIndex = usize;

#[derive(Clone, Copy, PartialEq)]
pub enum Header {
    None,
    Selection {
        merge: BlockIndex,
    },
    Loop {
        merge: BlockIndex,
        continuing: BlockIndex,
    },
}

pub struct Block {
    pub label: u32,
    /// What stands between the block before and the label: debug instructions, or parameters.
    pub lead: Range<usize>,
    /// From after the label up to the merge instruction or terminator.
    pub body: Range<usize>,
    /// Where the run of phis at the top of `body` ends.
    pub phis_end: usize,
    pub terminator: usize,
    pub header: Header,
    /// One for each label that the terminator names, in order.
    pub successors: SmallVec<[u32; 4]>,
    /// Distinct, and only those that are reachable and come earlier.
    pub predecessors: SmallVec<[u32; 4]>,
    /// The position in reverse postorder, counted from one; zero if unreachable.
    pub rank: u32,
    pub dominator: BlockIndex,
    /// Blocks that this one dominates, where paths join though no merge instruction says so.
    /// The last to run comes first.
    pub joins: SmallVec<[u32; 4]>,
}

pub struct Cfg {
    pub blocks: Vec<Block>,
}

impl Cfg {
    pub fn new(symbols: &mut Symbols, globals: &Globals, range: Range<usize>) -> Result<Self> {
        let blocks = Vec::with_capacity(range.len() / 4 + 1);
        let mut cfg = Self { blocks };
        let binary = symbols.binary;
        let (mut lead_start, mut index) = (range.start, range.start);
        while index < range.end {
            let blame = move |error| binary.blame(index, error);
            if binary.op(index) == Op::Label {
                index = (cfg.add_block(symbols, lead_start, index..range.end)).map_err(blame)?;
                lead_start = index;
                continue;
            }
            let source = binary.instruction(index);
            let is_parameter = source.op == Op::FunctionParameter && cfg.blocks.is_empty();
            if !is_parameter && !symbols.is_debug(globals, source).map_err(blame)? {
                let error = error!(Invalid, "the instruction is outside any block");
                return Err(blame(error));
            }
            index += 1;
        }
        for block in &mut cfg.blocks {
            let linked = link(block, symbols, globals, &range);
            linked.map_err(|error| binary.blame(block.terminator, error))?;
        }
        if !cfg.blocks.is_empty() {
            let order = cfg.reverse_postorder();
            cfg.find_dominators(&order);
            cfg.find_joins(symbols, &order);
        }
        Ok(cfg)
    }

    /// Adds the block that `rest` starts with, and returns where it ends.
    fn add_block(
        &mut self,
        symbols: &mut Symbols,
        lead_start: usize,
        rest: Range<usize>,
    ) -> Result<usize> {
        let binary = symbols.binary;
        let label = binary.instruction(rest.start);
        ensure!(label.operands.is_empty(), "there are too many operands");
        let start = rest.start + 1;
        let mut phis_end = start;
        for index in start..rest.end {
            match binary.op(index) {
                Op::Phi => phis_end = index + 1,
                Op::Label => break,
                op if op.effect() == Effect::Terminator
                    || matches!(op, Op::Branch | Op::BranchConditional | Op::Switch) =>
                {
                    let has_merge =
                        matches!(binary.op(index - 1), Op::LoopMerge | Op::SelectionMerge);
                    symbols.get(label.id)?.value = Value::literal(self.blocks.len() as u32);
                    self.blocks.push(Block {
                        label: label.id,
                        lead: lead_start..rest.start,
                        body: start..index - usize::from(has_merge),
                        phis_end,
                        terminator: index,
                        header: Header::None,
                        successors: SmallVec::new(),
                        predecessors: SmallVec::new(),
                        rank: 0,
                        dominator: 0,
                        joins: SmallVec::new(),
                    });
                    return Ok(index + 1);
                }
                _ => {}
            }
        }
        bail!(Invalid, "the block has no terminator")
    }

    fn reverse_postorder(&mut self) -> Vec<BlockIndex> {
        let mut order = Vec::with_capacity(self.blocks.len());
        let mut stack = Vec::with_capacity(self.blocks.len());
        stack.push((0, 0));
        self.blocks[0].rank = 1;
        while let Some((block, visited)) = stack.last_mut() {
            if let Some(&next) = self.blocks[*block].successors.get(*visited) {
                *visited += 1;
                if std::mem::replace(&mut self.blocks[next as usize].rank, 1) == 0 {
                    stack.push((next as usize, 0));
                }
            } else {
                order.push(*block);
                stack.pop();
            }
        }
        order.reverse();
        for (&block, rank) in order.iter().zip(1..) {
            self.blocks[block].rank = rank;
        }
        order
    }

    /// One sweep is enough, since the back edges of structured loops change nothing.
    fn find_dominators(&mut self, order: &[BlockIndex]) {
        let mut passed_for = vec![0; self.blocks.len()];
        for &block in order {
            self.blocks[block].dominator = self.common_dominator(block, &mut passed_for);
            let rank = self.blocks[block].rank;
            for index in 0..self.blocks[block].successors.len() {
                let successor = self.blocks[block].successors[index];
                let successor = &mut self.blocks[successor as usize];
                if successor.rank > rank && successor.predecessors.last() != Some(&(block as u32)) {
                    successor.predecessors.push(block as u32);
                }
            }
        }
    }

    /// The nearest common dominator of a block's predecessors. `passed_for` marks the blocks that
    /// a climb up the dominator tree has visited for this one, where the next climb can stop.
    fn common_dominator(&self, block: BlockIndex, passed_for: &mut [BlockIndex]) -> BlockIndex {
        let predecessors = self.blocks[block].predecessors.iter();
        let meet = |mut common: BlockIndex, mut other: BlockIndex| {
            while common != other && passed_for[other] != block {
                let is_deeper = self.blocks[common].rank > self.blocks[other].rank;
                let deeper = if is_deeper { &mut common } else { &mut other };
                passed_for[*deeper] = block;
                *deeper = self.blocks[*deeper].dominator;
            }
            common
        };
        let common = predecessors.map(|&from| from as usize).reduce(meet);
        common.unwrap_or(0)
    }

    fn find_joins(&mut self, symbols: &Symbols, order: &[BlockIndex]) {
        let mut announced = vec![false; self.blocks.len()];
        for &index in order {
            let block = &self.blocks[index];
            match block.header {
                Header::None => {}
                Header::Selection { merge } => announced[merge] = true,
                Header::Loop { merge, continuing } => {
                    announced[merge] = true;
                    announced[continuing] |= continuing != index;
                }
            }
            if symbols.binary.op(block.terminator) == Op::Switch {
                for &case in &block.successors {
                    announced[case as usize] |= self.blocks[case as usize].dominator == index;
                }
            }
        }
        for &index in order.iter().rev() {
            if self.blocks[index].predecessors.len() > 1 && !announced[index] {
                let dominator = self.blocks[index].dominator;
                self.blocks[dominator].joins.push(index as u32);
            }
        }
    }

    /// The distinct targets of a switch, each with whether the one before it falls into it.
    pub fn order_cases(
        &self,
        header: BlockIndex,
        leaves: impl Fn(BlockIndex) -> bool,
    ) -> Result<Vec<(BlockIndex, bool)>> {
        let blocks = &self.blocks;
        let (default, cases) = blocks[header].successors.split_at(1);
        let mut targets = Vec::new();
        // For each case: the one that it falls into, and whether one falls into it.
        let mut links: FxHashMap<BlockIndex, (Option<BlockIndex>, bool)> = FxHashMap::default();
        for to in cases.iter().chain(default).map(|&to| to as usize) {
            if links.insert(to, (None, false)).is_none() {
                targets.push(to);
            }
        }
        for &to in &targets {
            let is_case = !leaves(to) && blocks[to].dominator == header;
            let mut sources = blocks[to].predecessors.iter().map(|&from| from as usize);
            let Some(mut source) = sources.find(|&from| from != header).filter(|_| is_case) else {
                continue;
            };
            while blocks[source].dominator != header {
                source = blocks[source].dominator;
            }
            let Some((next @ None, _)) = links.get_mut(&source) else {
                let label = blocks[to].label;
                bail!(Invalid, "control flow into case %{label} is not structured");
            };
            *next = Some(to);
            links.entry(to).or_default().1 = true;
        }
        let chain = |&first: &BlockIndex| std::iter::successors(Some(first), |case| links[case].0);
        let firsts = targets.iter().filter(|&case| !links[case].1);
        let ordered = firsts.flat_map(chain);
        Ok(ordered.map(|case| (case, links[&case].1)).collect())
    }

    /// Whether control flow is not all announced by merge instructions, as only a kernel's may be.
    pub fn lacks_merges(&self) -> bool {
        let reachable = || self.blocks.iter().filter(|block| block.rank != 0);
        let has_bare_loop = reachable().any(|block| {
            let mut successors = block.successors.iter().map(|&to| &self.blocks[to as usize]);
            successors.any(|to| to.rank <= block.rank && !matches!(to.header, Header::Loop { .. }))
        });
        let branches = reachable().any(|block| block.successors.len() > 1);
        let has_joins = reachable().any(|block| !block.joins.is_empty());
        let has_header = reachable().any(|block| block.header != Header::None);
        has_bare_loop || has_joins || branches && !has_header
    }
}

/// The default's label, and each case's literal and label.
pub fn switch_targets<'a>(
    symbols: &mut Symbols,
    globals: &Globals,
    source: Instruction<'a>,
) -> Result<(u32, impl Iterator<Item = (&'a [u32], u32)> + use<'a>)> {
    let [selector, default, ref cases @ ..] = *source.operands else {
        bail!(Invalid, "an operand is missing");
    };
    let selector = symbols.definition(selector)?;
    let ty = symbols.result_type(globals, selector)?;
    let words = if globals.info(ty).width > 32 { 2 } else { 1 };
    ensure!(cases.len() % (words + 1) == 0, "a case lacks its label");
    let split = move |case: &'a [u32]| (&case[..words], case[words]);
    Ok((default, cases.chunks_exact(words + 1).map(split)))
}

/// Reads the block's merge instruction and terminator.
fn link(
    block: &mut Block,
    symbols: &mut Symbols,
    globals: &Globals,
    function: &Range<usize>,
) -> Result {
    let binary = symbols.binary;
    let block_of = |symbols: &mut Symbols, id: u32| {
        let symbol = symbols.get(id)?;
        match symbol.value.as_literal() {
            Some(0) => bail!(Invalid, "the first block cannot be a target"),
            Some(block) if function.contains(&(symbol.definition as usize)) => Ok(block),
            _ => bail!(Invalid, "id %{id} is no label of this function"),
        }
    };
    let source = binary.instruction(block.terminator);
    match (source.op, source.operands) {
        (Op::Branch, &[target]) => block.successors.push(block_of(symbols, target)?),
        (Op::BranchConditional, &([_, a, b] | [_, a, b, _, _])) => {
            let sides = [block_of(symbols, a)?, block_of(symbols, b)?];
            block.successors.extend(sides);
        }
        (Op::Branch | Op::BranchConditional, _) => {
            bail!(Invalid, "the number of operands is wrong")
        }
        (Op::Switch, _) => {
            let (default, cases) = switch_targets(symbols, globals, source)?;
            for label in [default].into_iter().chain(cases.map(|(_, label)| label)) {
                block.successors.push(block_of(symbols, label)?);
            }
        }
        _ => {}
    }
    if block.body.end == block.terminator {
        return Ok(());
    }
    let announcement = binary.instruction(block.body.end);
    decode(announcement.op, announcement.operands, |_: Operand| Ok(()))?;
    let merge = block_of(symbols, announcement.operands[0])? as usize;
    block.header = match (announcement.op, source.op) {
        (Op::SelectionMerge, Op::BranchConditional | Op::Switch) => Header::Selection { merge },
        (Op::LoopMerge, Op::Branch | Op::BranchConditional) => {
            let continuing = block_of(symbols, announcement.operands[1])? as usize;
            Header::Loop { merge, continuing }
        }
        (op, _) => bail!(Invalid, "this cannot follow {op:?}"),
    };
    Ok(())
}
