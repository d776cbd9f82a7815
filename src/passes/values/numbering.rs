//! Value numbering: a table of the instructions in scope, by what they compute.

use crate::ir::{Flags, Function, Inst, Value};
use rustc_hash::FxHasher;
use std::hash::{Hash, Hasher};

pub struct Numbering {
    /// The newest entry with each hash, counted from one.
    buckets: Vec<u32>,
    /// A stack, so that leaving an arm forgets its entries.
    entries: Vec<Entry>,
}

struct Entry {
    value: Value,
    hash: u32,
    older: u32,
}

/// Flags that twins need not share. The survivor gets what is right for both.
const MERGED: Flags = Flags::RELAXED.union(Flags::EXACT);

impl Numbering {
    pub fn new(values: usize) -> Self {
        Self {
            buckets: vec![0; (values / 2 + 16).next_power_of_two()],
            entries: Vec::with_capacity(values / 2),
        }
    }

    /// Forgets the values that are not among the first `time` of their function.
    pub fn forget_since(&mut self, time: usize) {
        let mask = self.buckets.len() - 1;
        while let Some(entry) = self
            .entries
            .pop_if(|entry| !entry.value.is_older_than(time))
        {
            self.buckets[entry.hash as usize & mask] = entry.older;
        }
    }

    /// The newest instruction with the same result as `inst`, made fit to stand for it.
    pub fn find(&self, func: &mut Function, inst: &Inst) -> Option<Value> {
        let twin = self.find_hashed(func, inst, hash(func, inst))?;
        Self::merge_flags(func, twin, inst.flags);
        Some(twin)
    }

    /// An earlier instruction that has the same result as `value` and that `is_fit` to replace it.
    /// If there is none, `value` is remembered.
    #[inline]
    pub fn find_or_add(
        &mut self,
        func: &mut Function,
        value: Value,
        is_fit: impl FnOnce(&Function, Value) -> bool,
    ) -> Option<Value> {
        let hash = hash(func, &func[value]);
        let twin = self
            .find_hashed(func, &func[value], hash)
            .filter(|&twin| is_fit(func, twin));
        match twin {
            Some(twin) => Self::merge_flags(func, twin, func[value].flags),
            None => self.add_hashed(value, hash),
        }
        twin
    }

    /// Makes an instruction fit to replace a twin that has these flags.
    fn merge_flags(func: &mut Function, survivor: Value, flags: Flags) {
        let survivor = &mut func[survivor].flags;
        *survivor = (*survivor - (Flags::RELAXED - flags)) | (flags & Flags::EXACT);
    }

    #[inline(always)]
    fn find_hashed(&self, func: &Function, inst: &Inst, hash: u32) -> Option<Value> {
        let mut link = self.buckets[hash as usize & (self.buckets.len() - 1)];
        loop {
            let entry = &self.entries[link.checked_sub(1)? as usize];
            if entry.hash == hash && are_twins(func, &func[entry.value], inst) {
                return Some(entry.value);
            }
            link = entry.older;
        }
    }

    #[inline]
    fn add_hashed(&mut self, value: Value, hash: u32) {
        if self.entries.len() == self.buckets.len() {
            self.grow();
        }
        let bucket = hash as usize & (self.buckets.len() - 1);
        self.entries.push(Entry {
            value,
            hash,
            older: self.buckets[bucket],
        });
        self.buckets[bucket] = self.entries.len() as u32;
    }

    #[cold]
    fn grow(&mut self) {
        let smaller = std::mem::replace(self, Self::new(4 * self.entries.len()));
        smaller
            .entries
            .iter()
            .for_each(|entry| self.add_hashed(entry.value, entry.hash));
    }
}

/// The order of two operands does not count, so that commuted twins meet.
#[inline]
fn hash(func: &Function, inst: &Inst) -> u32 {
    let mut hasher = FxHasher::default();
    (inst.op, inst.ty).hash(&mut hasher);
    match *func.args_of(inst) {
        [a, b] => (a.min(b), a.max(b)).hash(&mut hasher),
        _ => func
            .args_of(inst)
            .iter()
            .for_each(|arg| arg.hash(&mut hasher)),
    }
    hasher.finish() as u32
}

#[inline(never)]
fn are_twins(func: &Function, a: &Inst, b: &Inst) -> bool {
    (a.op, a.ty, a.decorations, a.flags - MERGED) == (b.op, b.ty, b.decorations, b.flags - MERGED)
        && (func.args_of(a) == func.args_of(b)
            || a.op.is_commutative() && func.args_of(a).iter().eq(func.args_of(b).iter().rev()))
}
