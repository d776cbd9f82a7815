//! How often each value is used. The IR keeps no use lists.

use crate::ir::{Function, Label, ValueMap};

/// Debug records do not count.
pub fn count_uses(func: &Function) -> ValueMap<u32> {
    let mut counts = ValueMap::with_len(func.value_count());
    func.walk_with_phis(Label::BODY, &mut |_, inst| {
        for &arg in inst
            .args
            .iter()
            .filter(|arg| arg.is_local() && !inst.op.is_debug())
        {
            counts[arg] += 1;
        }
    });
    counts
}
