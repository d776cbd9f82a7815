//! Checks that no pinned value has got a phi, a select or a user that SPIR-V denies it.
//!
//! Whether an index is uniform, or a promise kept, cannot be told from the code that a pass leaves.

use super::{may_gain_user, may_pass_phi};
use crate::ir::{Code, Flags, Inst, Kind, Label, Op, Value, ValueMap};

/// Describes the first pinned value that is misused.
pub fn verify_pins(code: Code) -> Result<(), String> {
    let mut fault = None;
    // The one value that each pinned phi stands for.
    let mut origins: ValueMap<Value> = ValueMap::default();
    code.func.walk_with_phis(Label::BODY, &mut |user, inst| {
        for (position, &arg) in code.args_of(inst).iter().enumerate() {
            let phi = (inst.op == Op::Jump).then(|| code.func[inst.label].phis[position]);
            let is_allowed = match phi {
                Some(phi) if code.func[phi].flags.contains(Flags::PINNED) => {
                    let origin = origins[arg].some().unwrap_or(arg);
                    let earlier = std::mem::replace(&mut origins[phi], origin);
                    earlier.is_none() || earlier == origin
                }
                _ => may_use(code, inst, position),
            };
            if !is_allowed {
                fault.get_or_insert_with(|| format!("{user:?}: {arg:?} is pinned"));
            }
        }
    });
    fault.map_or(Ok(()), Err)
}

fn may_use(code: Code, user: &Inst, position: usize) -> bool {
    let value = code.args_of(user)[position];
    let is_pointer = code.info(value).kind == Kind::Pointer;
    match user.op {
        Op::Jump | Op::Phi | Op::Select => {
            may_pass_phi(code, value)
                || is_pointer
                    && may_gain_user(code, value)
                    && code.globals.target.has_variable_pointers()
        }
        Op::Store => may_gain_user(code, value) || is_pointer == (position == 0),
        Op::Load | Op::AccessChain => true,
        op => op.is_debug() || may_gain_user(code, value),
    }
}
