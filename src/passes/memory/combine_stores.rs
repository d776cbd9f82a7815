//! Store merging: combines the stores to one vector into one masked store, placed at the last of
//! them.
//!
//! ```text
//! v.x = a; v.y = b; v.z = c; v.y = d   →   v.xyz = (a, d, c)
//! ```
//!
//! Stores wait in a group until something could observe them. A load, a shuffle and a store back
//! become a masked store too.

use super::WINDOW;
use crate::analysis::{
    Footprint, Lane, Memories, Overlap, Path, all_lanes, lanes_in, mask_of, may_gain_user,
    memory_flags,
};
use crate::ir::{Args, Builder, Code, Effect, Flags, Inst, Kind, Label, Op, Store, Value};
use crate::passes::Options;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub fn run(b: &mut Builder, _: &Options) -> bool {
    let mut planner = Planner {
        code: b.code(),
        pending: Vec::new(),
        loads: Vec::new(),
        plan: FxHashMap::default(),
    };
    planner.arm(Label::BODY);
    let plan = planner.plan;
    if plan.is_empty() {
        return false;
    }
    b.rewrite_op(Op::Store, |b, value| match plan.get(&value) {
        None => b.place(value),
        Some(None) => {}
        Some(Some(group)) => group.store(b),
    });
    true
}

/// The pending stores to one vector.
struct Group {
    pointer: Value,
    path: Path,
    /// In order, each with the lanes that no later one overwrites.
    members: SmallVec<[(Value, u32); 4]>,
    /// Whether the group differs from its stores even if it has only one.
    is_narrowed: bool,
}

struct Planner<'a> {
    code: Code<'a>,
    pending: Vec<Group>,
    /// The loads since the last instruction that may write.
    loads: Vec<Value>,
    /// The stores that go, and what stands in place of the last in each group.
    plan: FxHashMap<Value, Option<Group>>,
}

impl Planner<'_> {
    fn arm(&mut self, arm: Label) {
        let code = self.code;
        for &value in &code.func[arm].insts {
            let inst = &code.func[value];
            if inst.op.is_numeric() {
                continue;
            }
            let effect = inst.op.effect();
            match effect {
                Effect::Store => self.store(value, inst),
                _ if effect.is_repeatable() || self.pending.is_empty() => {}
                _ => {
                    let published = Footprint::of(code, inst).reads;
                    self.flush(|group| published.intersects(Memories::of(group.path.class)));
                    if matches!(effect, Effect::Load | Effect::Atomic) {
                        self.flush_aliases(&Path::of(code, inst.pointer()), false);
                    }
                }
            }
            match effect {
                Effect::Load if self.loads.len() < WINDOW => self.loads.push(value),
                _ if effect.is_removable() || effect == Effect::Debug => {}
                _ => self.loads.clear(),
            }
            code.func.arms(value).iter().for_each(|&arm| self.arm(arm));
        }
    }

    fn store(&mut self, store: Value, inst: &Inst) {
        let code = self.code;
        let Some((pointer, mut lanes)) = vector_access(code, inst) else {
            return self.flush_aliases(&Path::of(code, inst.pointer()), false);
        };
        if lanes == 0 {
            self.plan.insert(store, None);
            return;
        }
        let path = Path::of(code, pointer);
        let mut unchanged = 0;
        if path.class.is_private() && pointer == inst.pointer() {
            unchanged = self.unchanged_lanes(inst, lanes);
        }
        lanes &= !unchanged;

        self.flush_aliases(&path, true);
        let is_same = |group: &Group| group.path.overlap(&path, code) == Overlap::Equal;
        self.flush(|group| {
            is_same(group) && !have_like_operands(code, &code.func[group.members[0].0], inst)
        });
        let index = self.pending.iter().position(is_same).unwrap_or_else(|| {
            self.pending.push(Group {
                pointer,
                path: path.clone(),
                members: SmallVec::new(),
                is_narrowed: false,
            });
            self.pending.len() - 1
        });
        let group = &mut self.pending[index];
        group.is_narrowed |= unchanged != 0;
        group.members.retain(|(earlier, own)| {
            *own &= !lanes;
            *own != 0 || self.plan.insert(*earlier, None).is_some()
        });
        group.members.push((store, lanes));
        if self.pending.len() > WINDOW {
            self.flush(|_| true);
        }
    }

    /// The lanes that a store puts back where they have just been loaded from.
    fn unchanged_lanes(&self, store: &Inst, lanes: u32) -> u32 {
        let Store { pointer, value, .. } = store.as_store();
        let is_put_back = |&lane: &u32| {
            let source = Lane::trace(self.code, value, lane).vector;
            source.is_some_and(|(load, own)| {
                own == lane
                    && self.loads.contains(&load)
                    && self.code.func[load].pointer() == pointer
            })
        };
        mask_of(lanes_in(lanes).filter(is_put_back))
    }

    fn flush_aliases(&mut self, path: &Path, spare_equal: bool) {
        let code = self.code;
        self.flush(|group| match group.path.overlap(path, code) {
            Overlap::Disjoint => false,
            Overlap::Equal => !spare_equal,
            _ => true,
        });
    }

    fn flush(&mut self, mut is_due: impl FnMut(&Group) -> bool) {
        for group in self.pending.extract_if(.., |group| is_due(group)) {
            let (last, _) = group.members[group.members.len() - 1];
            let len = self.code.globals.info(self.code.pointee(group.pointer)).len;
            // The alignment of a part of the vector is not worth working out.
            let can_store =
                !self.code.func[last].has_memory_operands() || group.mask() == all_lanes(len);
            if can_store && (group.members.len() > 1 || group.is_narrowed) {
                self.plan
                    .extend(group.members.iter().map(|&(store, _)| (store, None)));
                self.plan.insert(last, Some(group));
            }
        }
    }
}

/// The vector that a store goes to, and the lanes that it writes: none if it is out of range.
fn vector_access(code: Code, store: &Inst) -> Option<(Value, u32)> {
    let lanes_at = |pointer| {
        let info = code.globals.info(code.pointee(pointer));
        (info.kind == Kind::Vector && info.is_plain_data()).then(|| all_lanes(info.len))
    };
    let (pointer, deref) = (store.args[0], code.inst(store.args[0]));
    let access = match lanes_at(pointer) {
        Some(lanes) => (pointer, lanes & store.args[2].number()),
        None if deref.op == Op::AccessChain => {
            let lanes = lanes_at(deref.args[0])?;
            let lane = code.globals.index(deref.args[1])?;
            (deref.args[0], lanes & 1u32.unbounded_shl(lane))
        }
        None => return None,
    };
    let is_volatile = memory_flags(code, store).contains(Flags::VOLATILE);
    (!is_volatile && may_gain_user(code, store.args[1])).then_some(access)
}

/// Whether two stores have the same memory operands, but for the alignment.
fn have_like_operands(code: Code, a: &Inst, b: &Inst) -> bool {
    let rest = 1 + usize::from(code.is_aligned(a));
    let (a, b) = (code.memory_operands(a), code.memory_operands(b));
    a.first() == b.first() && a.get(rest..) == b.get(rest..)
}

impl Group {
    fn mask(&self) -> u32 {
        self.members.iter().fold(0, |mask, (_, lanes)| mask | lanes)
    }

    fn store(&self, b: &mut Builder) {
        let ty = b.code().pointee(self.pointer);
        let mut vector = b.globals.undef(ty);
        for &(store, lanes) in &self.members {
            let data = b.func[store].args[1];
            vector = match b.ty(data) == ty {
                true if b.globals.is_undef(vector) => data,
                true => b.blend(vector, data, lanes),
                false => b.with_part(vector, lanes.trailing_zeros(), data),
            };
        }
        // The first lane is where the vector starts, so its store knows the alignment.
        let writers = self.members.iter().filter(|(_, lanes)| *lanes != 0);
        let Some(&(first, _)) = writers.min_by_key(|(_, lanes)| lanes.trailing_zeros()) else {
            return;
        };
        let mask = Inst::write_mask(self.mask(), b.globals.info(ty).len);
        let mut args = Args::from_slice(&[self.pointer, vector, mask]);
        args.extend_from_slice(b.code().memory_operands(&b.func[first]));
        let store = b.func.with_args(b.func[first], &args);
        b.insert(store);
    }
}
