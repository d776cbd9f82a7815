//! Stops computing the lanes of a vector that nothing reads, or that repeat another lane.
//!
//! SPIR-V has no free swizzles, so narrowing may add shuffles. A web of lane-wise operations and
//! phis is therefore narrowed as a whole, and only if that saves instructions:
//!
//! ```text
//! (vec3(a, b, c) * k + l).y   →   b * k.y + l.y
//! ```
//!
//! Otherwise the inputs of unread lanes become undefined, which lets them die.

use crate::analysis::{Lane, all_lanes, components_read, lanes_in, mask_of};
use crate::ir::{Args, Builder, Code, Inst, Kind, Label, Op, Value, ValueMap};
use crate::passes::Options;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

pub fn run(b: &mut Builder, _: &Options) -> bool {
    let mut vectors = Vec::new();
    b.func.walk_with_phis(Label::BODY, &mut |value, inst| {
        let info = b.globals.info(inst.ty);
        if info.kind == Kind::Vector && info.is_plain_data() {
            vectors.push(value);
        }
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
        Op::CompositeInsert => {
            [1 << inst.args[2].number(), !(1 << inst.args[2].number())][..].into()
        }
        Op::CompositeConstruct => {
            let sizes = inst.args.iter().map(|&part| b.info(part).len);
            sizes
                .scan(0, |start, len| {
                    Some(all_lanes(len) << std::mem::replace(start, *start + len))
                })
                .collect()
        }
        Op::VectorShuffle if inst.args[0] != inst.args[1] => {
            let from_first = (0..len)
                .filter(|&lane| inst.args[2 + lane as usize].number() < b.info(inst.args[0]).len);
            let first = mask_of(from_first);
            [first, !first][..].into()
        }
        _ => return false,
    };
    let mut changed = false;
    for (index, lanes) in lanes.into_iter().enumerate() {
        let input = b.func[vector].args[index];
        if input.is_local() && all_read[input] == 0 && lanes & read & all_lanes(len) == 0 {
            b.func[vector].args[index] = b.globals.undef(b.ty(input));
            changed = true;
        }
    }
    changed
}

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

/// The lanes that a web keeps, and which of those stands for each of the old ones.
struct Narrowing {
    kept: SmallVec<[u32; 4]>,
    stand_ins: SmallVec<[u32; 4]>,
}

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
        Op::Jump => (code.func[inst.label].phis.iter().zip(&inst.args))
            .for_each(|(&phi, &arg)| visit(phi, arg)),
        op if op.is_debug() => {}
        _ => inst.args.iter().for_each(|&arg| visit(value, arg)),
    }
}

/// The webs by their roots, without their outputs.
fn find_webs(
    b: &Builder,
    vectors: &[Value],
    read: &ValueMap<u32>,
) -> (Members, FxHashMap<Value, Web>) {
    let code = b.code();
    let mut members = Members(ValueMap::with_len(code.func.value_count()));
    vectors
        .iter()
        .for_each(|&vector| members.0[vector] = vector);
    let mut inputs = Vec::new();
    for user in vectors.iter().copied().chain(b.all(Op::Jump)) {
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

fn narrow_webs(b: &mut Builder, mut vectors: Vec<Value>, read: &ValueMap<u32>) -> bool {
    let code = b.code();
    vectors
        .retain(|&vector| code.func[vector].op == Op::Phi || code.is_lanewise(&code.func[vector]));
    let (mut members, mut webs) = find_webs(b, &vectors, read);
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
    plan.retain(|root, narrowing| {
        webs[root].added_instructions(code, narrowing, b.census.uses(code.func)) < 0
    });
    if plan.is_empty() {
        return false;
    }
    let narrowings = vectors
        .iter()
        .filter_map(|&vector| Some((vector, plan.get(&members.web_of(vector)?)?)))
        .collect();
    Narrower { narrowings }.arm(b, Label::BODY);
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

    fn added_instructions(&self, code: Code, narrowing: &Narrowing, uses: &ValueMap<u32>) -> isize {
        let mut counts: FxHashMap<Value, u32> = FxHashMap::default();
        self.inputs
            .iter()
            .for_each(|&input| *counts.entry(input).or_default() += 1);
        let mut added = 0;
        for (&input, &count) in counts
            .iter()
            .filter(|(input, _)| input.is_local() || !code.globals.is_constant(**input))
        {
            let lanes: SmallVec<[Lane; 4]> = narrowing
                .kept
                .iter()
                .map(|&lane| Lane::trace(code, input, lane))
                .collect();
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
            added += isize::from(!exists) - isize::from(is_spelling && uses[input] == count);
        }
        let mut widened = FxHashSet::default();
        for &(member, user) in &self.outputs {
            let inst = &code.func[user];
            let is_all_kept = |picks: &[Value]| {
                picks
                    .iter()
                    .map(|pick| narrowing.stand_ins.get(pick.number() as usize).copied())
                    .eq((0..narrowing.kept.len() as u32).map(Some))
            };
            added += match inst.op {
                Op::CompositeExtract => -isize::from(narrowing.kept.len() == 1),
                // A shuffle of one vector with itself is counted twice.
                Op::VectorShuffle if inst.args[0] == inst.args[1] => {
                    -isize::from(is_all_kept(&inst.args[2..]) && widened.insert(user))
                }
                Op::VectorShuffle if narrowing.kept.len() > 1 => 0,
                _ => isize::from(widened.insert(member)),
            };
        }
        added
    }
}

/// Narrows each member where it stands, and widens it again for its users. Simplification then
/// cancels the shuffles inside the web.
struct Narrower<'a> {
    narrowings: FxHashMap<Value, &'a Narrowing>,
}

impl Narrower<'_> {
    fn arm(&mut self, b: &mut Builder, arm: Label) {
        b.rewrite_from_start(arm, |b, value| match value {
            None => self.narrow_phis(b, arm),
            Some(value) => self.visit(b, value),
        });
    }

    fn visit(&mut self, b: &mut Builder, value: Value) {
        let (op, label) = (b.func[value].op, b.func[value].label);
        if op == Op::Jump {
            for index in 0..b.func[value].args.len() {
                if let Some(narrowing) = self.narrowings.get(&b.func[label].phis[index]) {
                    b.func[value].args[index] =
                        b.swizzle(b.func[value].args[index], &narrowing.kept);
                }
            }
        }
        if op.is_construct() {
            let arms = b.func.copy_arms(label);
            for phi in arms
                .iter()
                .flat_map(|&arm| b.func[arm].phis.clone())
                .collect::<Args>()
            {
                if let Some(narrowing) = self.narrowings.get(&phi) {
                    b.func[phi].args[0] =
                        b.swizzle(b.func.resolve(b.func[phi].args[0]), &narrowing.kept);
                }
            }
            b.place(value);
            arms.into_iter().for_each(|arm| self.arm(b, arm));
            return self.narrow_phis(b, label);
        }
        let Some(&narrowing) = self.narrowings.get(&value) else {
            return b.place(value);
        };
        let mut inst = narrowed(b, value, narrowing);
        for arg in &mut inst.args {
            if b.info(*arg).kind == Kind::Vector {
                *arg = b.swizzle(*arg, &narrowing.kept);
            }
        }
        if inst.op == Op::VectorTimesScalar && narrowing.kept.len() == 1 {
            inst.op = Op::FMul;
        }
        let narrow = b.insert(inst);
        widen(b, value, narrow, narrowing);
    }

    fn narrow_phis(&mut self, b: &mut Builder, label: Label) {
        for (index, phi) in b.func[label].phis.clone().into_iter().enumerate() {
            if let Some(&narrowing) = self.narrowings.get(&phi) {
                let inst = narrowed(b, phi, narrowing);
                let narrow = b.func.add(inst);
                b.func[label].phis[index] = narrow;
                // A back edge is still to come.
                self.narrowings.insert(narrow, narrowing);
                widen(b, phi, narrow, narrowing);
            }
        }
    }
}

fn narrowed(b: &mut Builder, value: Value, narrowing: &Narrowing) -> Inst {
    let ty = b
        .globals
        .vector_type(b.info(value).element, narrowing.kept.len() as u32);
    Inst {
        ty,
        ..b.func[value].clone()
    }
}

fn widen(b: &mut Builder, old: Value, narrow: Value, narrowing: &Narrowing) {
    let wide = b.swizzle(narrow, &narrowing.stand_ins);
    b.replace(old, wide);
}
