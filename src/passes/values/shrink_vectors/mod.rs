//! Demanded-elements analysis: stops computing the lanes of a vector that nothing reads, or that
//! repeat another lane.
//!
//! SPIR-V has no free swizzles, so narrowing may add shuffles. A web of lane-wise operations and
//! phis is therefore narrowed as a whole, and only if that saves instructions:
//!
//! ```text
//! (vec3(a, b, c) * k + l).y   →   b * k.y + l.y
//! ```
//!
//! Otherwise the inputs of unread lanes become undefined, which lets them die.

mod narrow;
mod webs;

use crate::analysis::{all_lanes, components_read, mask_of};
use crate::ir::{Builder, Kind, Label, Op, Value, ValueMap};
use crate::passes::Options;
use smallvec::SmallVec;
use std::mem::replace;
use webs::narrow_webs;

pub fn run(b: &mut Builder, _: &Options) -> bool {
    let mut vectors = Vec::new();
    b.func.walk_with_phis(Label::BODY, &mut |value, inst| {
        let info = b.globals.info(inst.ty);
        if info.kind == Kind::Vector && info.is_plain_data() {
            vectors.push(value);
        }
    });
    // Nothing can be done about a vector that is loaded, sampled or the like.
    vectors.retain(|&vector| {
        let op = b.func[vector].op;
        op.is_lanewise()
            || matches!(
                op,
                Op::Phi | Op::CompositeConstruct | Op::CompositeInsert | Op::VectorShuffle
            )
    });
    if vectors.is_empty() {
        return false;
    }
    let read = components_read(b.code());
    let dropped = vectors.iter().fold(false, |changed, &vector| {
        drop_unread_inputs(b, vector, &read) | changed
    });
    dropped || narrow_webs(b, vectors, &read)
}

/// An undefined value costs a declaration, so only an input that nothing else reads is dropped.
fn drop_unread_inputs(b: &mut Builder, vector: Value, all_read: &ValueMap<u32>) -> bool {
    let (inst, len, read) = (&b.func[vector], b.info(vector).len, all_read[vector]);
    if !read & all_lanes(len) == 0 && inst.op != Op::CompositeInsert {
        return false;
    }
    // For each input, the lanes of the result that come from it.
    let lanes: SmallVec<[u32; 4]> = match inst.op {
        _ if b.code().has_exotic_operand(inst) => return false,
        Op::CompositeInsert => {
            [1 << inst.args[2].number(), !(1 << inst.args[2].number())][..].into()
        }
        Op::CompositeConstruct => {
            let sizes = b.code().args_of(inst).iter().map(|&part| b.info(part).len);
            let mask = |start: &mut u32, len| Some(all_lanes(len) << replace(start, *start + len));
            sizes.scan(0, mask).collect()
        }
        Op::VectorShuffle if inst.args[0] != inst.args[1] => {
            let from_first = (0..len).filter(|&lane| {
                b.func.args_of(inst)[2 + lane as usize].number() < b.info(inst.args[0]).len
            });
            let first = mask_of(from_first);
            [first, !first][..].into()
        }
        _ => return false,
    };
    let mut changed = false;
    for (index, lanes) in lanes.into_iter().enumerate() {
        let input = b.func.args(vector)[index];
        if input.is_local() && all_read[input] == 0 && lanes & read & all_lanes(len) == 0 {
            b.func.set_arg(vector, index, b.globals.undef(b.ty(input)));
            changed = true;
        }
    }
    changed
}
