//! Finds the webs of lane-wise operations and phis that are shorter with fewer lanes.

use super::narrow::{Narrowing, narrow};
use crate::analysis::{Lane, all_lanes, lanes_in};
use crate::ir::{Args, Builder, Code, Kind, Label, Op, Value, ValueMap};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

/// Lane-wise operations and phis that use one another.
#[derive(Default)]
struct Web {
    read: u32,
    /// The vectors that come in from outside, once for each use.
    inputs: Args,
    /// Each member that is used outside, with its user.
    outputs: Vec<(Value, Value)>,
    is_pinned: bool,
}

/// By their roots.
type Webs = FxHashMap<Value, Web>;

/// A union-find over the members of all webs. Other values have `Value::NONE`.
struct Members(ValueMap<Value>);

impl Members {
    #[inline]
    fn web_of(&mut self, value: Value) -> Option<Value> {
        let mut root = value.is_local().then(|| self.0[value])?.some()?;
        while self.0[root] != root {
            self.0[root] = self.0[self.0[root]];
            root = self.0[root];
        }
        Some(root)
    }
}

/// Calls `visit` with each operand of an instruction and its user. A jump's go to the phis.
#[inline]
fn uses_by(code: Code, value: Value, mut visit: impl FnMut(Value, Value)) {
    let inst = &code.func[value];
    match inst.op {
        Op::Jump => (code.func[inst.label].phis.iter().zip(code.args_of(inst)))
            .for_each(|(&phi, &arg)| visit(phi, arg)),
        op if op.is_debug() => {}
        _ => code.args_of(inst).iter().for_each(|&arg| visit(value, arg)),
    }
}

/// The webs, without their outputs.
fn find_webs(code: Code, vectors: &[Value], read: &ValueMap<u32>) -> (Members, Webs) {
    let mut members = Members(ValueMap::with_len(code.func.value_count()));
    vectors
        .iter()
        .for_each(|&vector| members.0[vector] = vector);
    let mut inputs = Vec::new();
    let has_phis = vectors
        .iter()
        .any(|&vector| code.func[vector].op == Op::Phi);
    let jumps = if has_phis {
        code.func.all(Op::Jump)
    } else {
        Vec::new()
    };
    for user in vectors.iter().copied().chain(jumps) {
        uses_by(code, user, |user, arg| {
            match (members.web_of(user), members.web_of(arg)) {
                (Some(a), Some(b)) => members.0[a] = b,
                (Some(_), None) if code.info(arg).kind == Kind::Vector => inputs.push((user, arg)),
                _ => {}
            }
        });
    }
    let mut webs = FxHashMap::with_capacity_and_hasher(vectors.len() / 2, Default::default());
    let mut root = |member| members.web_of(member).expect("it is a member");
    for &vector in vectors {
        let web: &mut Web = webs.entry(root(vector)).or_default();
        web.read |= read[vector] & all_lanes(code.info(vector).len);
        web.is_pinned |= !code.func[vector].decorations.is_empty();
    }
    for (user, input) in inputs {
        let web = webs.entry(root(user)).or_default();
        web.inputs.push(input);
        web.is_pinned |= !code.info(input).is_plain_data();
    }
    (members, webs)
}

pub fn narrow_webs(b: &mut Builder, mut vectors: Vec<Value>, read: &ValueMap<u32>) -> bool {
    let code = b.code();
    vectors
        .retain(|&vector| code.func[vector].op == Op::Phi || code.is_lanewise(&code.func[vector]));
    let (mut members, mut webs) = find_webs(code, &vectors, read);
    let mut plan: FxHashMap<Value, Narrowing> = (webs.iter())
        .filter_map(|(&root, web)| Some((root, web.narrowing(code, code.info(root).len)?)))
        .collect();
    if plan.is_empty() {
        return false;
    }
    code.func.walk_with_phis(Label::BODY, &mut |value, _| {
        uses_by(code, value, |user, arg| {
            if let Some(web) = members.web_of(arg)
                && members.web_of(user).is_none()
            {
                webs.entry(web).or_default().outputs.push((arg, user));
            }
        })
    });
    plan.retain(|root, narrowing| webs[root].added_instructions(code, narrowing) < 0);
    if plan.is_empty() {
        return false;
    }
    let narrowing = |&vector: &Value| Some((vector, plan.get(&members.web_of(vector)?)?));
    narrow(b, vectors.iter().filter_map(narrowing).collect());
    true
}

impl Web {
    fn narrowing(&self, code: Code, len: u32) -> Option<Narrowing> {
        let mut narrowing = Narrowing {
            kept: SmallVec::new(),
            stand_ins: smallvec::smallvec![0; len as usize],
        };
        for lane in lanes_in(self.read) {
            let is_twin = |&kept: &u32| {
                self.inputs
                    .iter()
                    .all(|&input| Lane::trace(code, input, kept) == Lane::trace(code, input, lane))
            };
            narrowing.stand_ins[lane as usize] =
                narrowing.kept.iter().position(is_twin).unwrap_or_else(|| {
                    narrowing.kept.push(lane);
                    narrowing.kept.len() - 1
                }) as u32;
        }
        (!self.is_pinned && (1..len.min(5)).contains(&(narrowing.kept.len() as u32)))
            .then_some(narrowing)
    }

    fn added_instructions(&self, code: Code, narrowing: &Narrowing) -> isize {
        let mut counts: FxHashMap<Value, u32> = FxHashMap::default();
        self.inputs
            .iter()
            .for_each(|&input| *counts.entry(input).or_default() += 1);
        let mut added = 0;
        counts.retain(|&input, _| !code.globals.is_constant(input));
        for (&input, &count) in &counts {
            let trace = |&lane: &u32| Lane::trace(code, input, lane);
            let lanes: SmallVec<[Lane; 4]> = narrowing.kept.iter().map(trace).collect();
            let exists = match lanes[..] {
                [lane] => lane.scalar.is_some() || lane.is_undefined(),
                _ => lanes.iter().zip(0..).all(|(lane, index)| {
                    lane.vector.is_some_and(|(v, own)| {
                        own == index
                            && Some((v, 0)) == lanes[0].vector
                            && code.info(v).len as usize == lanes.len()
                    })
                }),
            };
            let is_spelling = matches!(
                code.inst(input).op,
                Op::CompositeConstruct | Op::CompositeInsert | Op::VectorShuffle
            );
            added +=
                isize::from(!exists) - isize::from(is_spelling && code.func.uses()[input] == count);
        }
        let mut widened = FxHashSet::default();
        for &(member, user) in &self.outputs {
            let inst = &code.func[user];
            let is_all_kept = |picks: &[Value]| {
                let stand_in = |pick: &Value| narrowing.stand_ins.get(pick.index()).copied();
                let kept = (0..narrowing.kept.len() as u32).map(Some);
                picks.iter().map(stand_in).eq(kept)
            };
            added += match inst.op {
                Op::CompositeExtract => -isize::from(narrowing.kept.len() == 1),
                // A shuffle of one vector with itself is counted twice.
                Op::VectorShuffle if inst.args[0] == inst.args[1] => {
                    -isize::from(is_all_kept(&code.args_of(inst)[2..]) && widened.insert(user))
                }
                Op::VectorShuffle if narrowing.kept.len() > 1 => 0,
                _ => isize::from(widened.insert(member)),
            };
        }
        added
    }
}
