//! The arms and constructs that have been lifted so far, and when each was closed.

use crate::ir::{Label, LabelMap, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// A point in time is given as the number of values that the function had then.
#[derive(Default)]
pub struct Nesting {
    /// The arm under construction.
    pub arm: Label,
    pub nodes: LabelMap<Node>,
    /// The phi through which a value leaves a construct.
    pub phis: FxHashMap<(Value, Label), Value>,
}

/// An arm or a construct.
#[derive(Clone, Default)]
pub struct Node {
    /// The construct of an arm, or the arm of a construct.
    pub parent: Label,
    pub closed_at: Option<u32>,
    pub jumps: SmallVec<[Value; 4]>,
    /// Whether some jump here comes from inside another construct.
    pub has_deep_jump: bool,
}

impl Nesting {
    pub fn is_open(&self, label: Label, time: u32) -> bool {
        self.nodes[label].closed_at.is_none_or(|end| time < end)
    }
}
