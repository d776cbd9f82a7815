//! Load narrowing: reads less where the rest is thrown away.
//!
//! ```text
//! (*p).y            →   *(&p.y)
//! sparse(…).texel   →   ordinary(…)
//! ```
//!
//! Two or three components would need a load each, so those stay one wide load.

use crate::analysis::memory_flags;
use crate::ir::{Args, Builder, Code, Flags, Inst, Kind, Op, Operands, Value};
use crate::passes::Options;
use rustc_hash::FxHashMap;

pub fn run(b: &mut Builder, _: &Options) -> bool {
    let code = b.code();
    let is_used_once = |value| code.func.uses()[value] == 1;
    let pays =
        |read: Value| code.func[read].op != Op::Load || is_used_once(code.func[read].args[0]);
    let plan: FxHashMap<Value, Value> = (code.func.all(Op::CompositeExtract).into_iter())
        .filter(|&extract| is_narrowable(code, &code.func[extract]))
        .map(|extract| (code.func[extract].args[0], extract))
        .filter(|&(read, _)| is_used_once(read) && pays(read))
        .collect();
    if plan.is_empty() {
        return false;
    }
    b.rewrite_all(|b, value| match plan.get(&value) {
        Some(&extract) => narrow(b, value, extract),
        None if b.func[value].op == Op::Replaced => {}
        None => b.place(value),
    });
    true
}

fn ordinary_twin(sparse: Op) -> Option<Op> {
    Some(match sparse {
        Op::ImageSparseSampleImplicitLod => Op::ImageSampleImplicitLod,
        Op::ImageSparseSampleExplicitLod => Op::ImageSampleExplicitLod,
        Op::ImageSparseSampleDrefImplicitLod => Op::ImageSampleDrefImplicitLod,
        Op::ImageSparseSampleDrefExplicitLod => Op::ImageSampleDrefExplicitLod,
        Op::ImageSparseFetch => Op::ImageFetch,
        Op::ImageSparseGather => Op::ImageGather,
        Op::ImageSparseDrefGather => Op::ImageDrefGather,
        Op::ImageSparseRead => Op::ImageRead,
        _ => return None,
    })
}

/// A load gains only if its pointer is a deref, which the new steps can join.
fn is_narrowable(code: Code, extract: &Inst) -> bool {
    let read = code.inst(extract.args[0]);
    match read.op {
        Op::Load => {
            let pointer = code.inst(read.args[0]);
            pointer.op == Op::AccessChain
                && !read.has_memory_operands()
                && code.globals.info(read.ty).kind != Kind::Exotic
                && !memory_flags(code, read).contains(Flags::VOLATILE)
        }
        op => ordinary_twin(op).is_some() && extract.args[1].number() == 1,
    }
}

/// The narrow read stands where the wide one did, since memory may change before the extract.
fn narrow(b: &mut Builder, read: Value, extract: Value) {
    let (mut inst, path) = (b.func[read], Args::from_slice(&b.func.args(extract)[1..]));
    let mut rest = &path[..];
    if let Some(op) = ordinary_twin(inst.op) {
        (inst.op, inst.ty, rest) = (op, b.globals[inst.ty].args[1].as_type(), &path[1..]);
    } else {
        for &index in &path {
            let index = b.globals.as_word(index).expect("an index is a literal");
            let (outer, index) = (inst.args[0], b.globals.uint(index));
            let step = b.deref(outer, index);
            let step = step.expect("the extract has been type-checked");
            b.func[step].flags = b.func[step].flags | b.func[outer].flags & Flags::NON_UNIFORM;
            (inst.args, inst.ty, rest) = (Operands::new([step]), b.code().pointee(step), &[]);
        }
    }
    let mut part = b.insert(inst);
    for index in rest {
        part = b.extract(part, index.number());
    }
    b.replace(extract, part);
}
