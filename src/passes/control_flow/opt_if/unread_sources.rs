//! Drops the operand of a phi that is only read on the other side of its if's condition.
//!
//! ```text
//! x = c ? a : b; if c { f(x) }   →   x = c ? a : undefined; if c { f(x) }
//! ```

use crate::analysis::{may_pass_phi, rejoining_jumps};
use crate::ir::{Builder, Op, Value};
use rustc_hash::FxHashMap;

pub fn drop_all(b: &mut Builder) -> bool {
    let (code, func) = (b.code(), &*b.func);
    let (mut next_ifs, mut unread) = (FxHashMap::default(), Vec::new());
    for first in func.touched(Op::If) {
        let phis = &func[func[first].label].phis;
        let second = next_ifs.insert(func[first].args[0], first);
        let second = second.filter(|_| !phis.is_empty());
        let Some((second, jumps)) = second.zip(rejoining_jumps(func, first)) else {
            continue;
        };
        for (&arm, &other) in func.arms(second).iter().zip(jumps.iter().rev()) {
            let mut uses: FxHashMap<Value, u32> = phis.iter().map(|&phi| (phi, 0)).collect();
            func.walk_with_phis(arm, &mut |_, inst| {
                for arg in func.args_of(inst).iter().filter(|_| !inst.op.is_debug()) {
                    uses.entry(*arg).and_modify(|count| *count += 1);
                }
            });
            for (position, (&phi, source)) in phis.iter().zip(func.args(other)).enumerate() {
                if source.is_local() && uses[&phi] == func.uses()[phi] && may_pass_phi(code, phi) {
                    unread.push((other, position, code.ty(phi)));
                }
            }
        }
    }
    for &(jump, position, ty) in &unread {
        b.func.set_arg(jump, position, b.globals.undef(ty));
    }
    !unread.is_empty()
}
