//! The blocks of the function being written: the current one, and the branches to those to come.

use crate::ir::{Function, Label, LabelMap, Value};
use smallvec::SmallVec;

#[derive(Default)]
pub struct Control {
    pub targets: LabelMap<Target>,
    pub loops: Vec<OpenLoop>,
    /// The label of the current block.
    pub block: u32,
    pub block_is_merge: bool,
    /// The loop whose header the current block is, until its `OpLoopMerge` has been written.
    pub unannounced: Option<Value>,
    /// Whether a pinned value has had to go through a phi.
    pub has_lost_pin: bool,
}

/// The block for a label, and the branches to it so far.
#[derive(Clone, Default)]
pub struct Target {
    pub id: u32,
    /// For each branch, its block and then the id for each phi.
    pub edges: SmallVec<[u32; 8]>,
}

pub struct OpenLoop {
    pub exit: Label,
    pub body: Label,
    /// The end of the scope that stands for the continue target, if there is one.
    pub continuing: Option<Label>,
    /// Where the output has the header's first phi, and the operand for the continue target.
    pub phis_at: usize,
    pub continue_at: usize,
}

impl Control {
    pub fn new(func: &Function) -> Self {
        Self {
            targets: LabelMap::of(func),
            ..Self::default()
        }
    }

    pub fn enter_block(&mut self, id: u32) {
        (self.block, self.block_is_merge) = (id, false);
    }
}
