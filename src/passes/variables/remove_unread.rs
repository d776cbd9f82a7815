//! Write-only global elimination: removes the stores to `Private` and `Workgroup` variables that
//! nothing reads.

use crate::analysis::{Use, has_free_layout, module_variable_uses, root_of};
use crate::ir::{GlobalMap, Module, Op};
use crate::passes::Options;

pub fn run(module: &mut Module, _: &Options) -> bool {
    let mut is_unread = GlobalMap::default();
    let mut is_read: GlobalMap<bool> = GlobalMap::default();
    module_variable_uses(module, has_free_layout, |_, variable, _, role| {
        is_read[variable] |= role != Use::Store;
        is_unread[variable] = !is_read[variable];
    });
    if !module.kept.iter().any(|&global| is_unread[global]) {
        return false;
    }
    module.edit_trees(|b| {
        let mut changed = false;
        b.rewrite_op(Op::Store, |b, store| {
            let root = root_of(b.code(), b.func[store].pointer());
            match root.is_global() && is_unread[root] {
                true => changed = true,
                false => b.place(store),
            }
        });
        changed
    });
    true
}
