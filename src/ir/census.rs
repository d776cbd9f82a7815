//! What many passes start by counting. Each part is found when it is first asked for, and then
//! serves all passes until one changes the function.

use super::{Function, Label, Op, Value, ValueMap};
use std::cell::OnceCell;

/// Opcodes share this many lists.
const LISTS: usize = 128;

/// A pass must ask before it changes anything.
#[derive(Default)]
pub struct Census {
    lists: OnceCell<Box<Lists>>,
    uses: OnceCell<ValueMap<u32>>,
}

struct Lists {
    last: [Value; LISTS],
    earlier: ValueMap<Value>,
}

impl Census {
    /// The instructions with an opcode, in the reverse order of `Function::walk`.
    pub fn all(&self, func: &Function, op: Op) -> impl Iterator<Item = Value> {
        let lists = self.lists.get_or_init(|| Lists::of(func));
        let last = lists.last[usize::from(op.0) % LISTS].some();
        std::iter::successors(last, |&value| lists.earlier[value].some())
            .filter(move |&value| func[value].op == op)
    }

    /// How often each value is used. Debug records do not count.
    pub fn uses(&self, func: &Function) -> &ValueMap<u32> {
        self.uses.get_or_init(|| count_uses(func))
    }
}

impl Lists {
    fn of(func: &Function) -> Box<Self> {
        let mut lists = Box::new(Self {
            last: [Value::NONE; LISTS],
            earlier: ValueMap::with_len(func.value_count()),
        });
        func.walk(Label::BODY, &mut |value, inst| {
            lists.earlier[value] =
                std::mem::replace(&mut lists.last[usize::from(inst.op.0) % LISTS], value);
        });
        lists
    }
}

/// For a function that is not being edited.
pub fn count_uses(func: &Function) -> ValueMap<u32> {
    // All that is not local is counted past the end, which spares a branch that is hard to predict.
    let end = func.value_count();
    let mut counts = vec![0; end + 1];
    func.walk_with_phis(Label::BODY, &mut |_, inst| {
        for &arg in &inst.args {
            counts[arg.local_index().min(end)] += u32::from(!inst.op.is_debug());
        }
    });
    counts.truncate(end);
    counts.into()
}
