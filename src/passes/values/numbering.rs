//! Value numbering: a table of the instructions in scope, by what they compute.

use crate::ir::{Flags, Function, Inst, Value};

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
            entries: Vec::with_capacity(values + 16),
        }
    }

    /// Forgets the values that are not among the first `time` of their function.
    pub fn forget_since(&mut self, time: usize) {
        let mask = self.buckets.len() - 1;
        let is_young = |entry: &mut Entry| !entry.value.is_older_than(time);
        while let Some(entry) = self.entries.pop_if(is_young) {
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
    #[inline(always)]
    pub fn find_or_add(
        &mut self,
        func: &mut Function,
        value: Value,
        is_fit: impl FnOnce(&Function, Value) -> bool,
    ) -> Option<Value> {
        let inst = &func[value];
        let hash = hash(func, inst);
        let twin = self
            .find_hashed(func, inst, hash)
            .filter(|&twin| is_fit(func, twin));
        match twin {
            Some(twin) => Self::merge_flags(func, twin, func[value].flags),
            None => self.add_hashed(value, hash),
        }
        twin
    }

    /// Makes an instruction fit to replace a twin that has these flags.
    fn merge_flags(func: &mut Function, survivor: Value, flags: Flags) {
        let own = func[survivor].flags;
        if own != flags {
            func[survivor].flags = (own - (Flags::RELAXED - flags)) | (flags & Flags::EXACT);
        }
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

    #[inline(always)]
    fn add_hashed(&mut self, value: Value, hash: u32) {
        if self.entries.len() == self.buckets.len() {
            self.grow();
        }
        let bucket = hash as usize & (self.buckets.len() - 1);
        let older = std::mem::replace(&mut self.buckets[bucket], self.entries.len() as u32 + 1);
        self.entries.push(Entry { value, hash, older });
    }

    #[cold]
    fn grow(&mut self) {
        let smaller = std::mem::replace(self, Self::new(4 * self.entries.len()));
        for entry in smaller.entries {
            self.add_hashed(entry.value, entry.hash);
        }
    }
}

/// The order of two operands does not count, so that commuted twins meet.
#[inline(always)]
fn hash(func: &Function, inst: &Inst) -> u32 {
    const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
    let mix = |hash: u64, arg: &Value| hash.wrapping_mul(ODD).wrapping_add(arg.bits().into());
    let [a, b, c] = inst.args.head();
    let mut hash = (u64::from(a.bits()) + 0x2545_f491)
        .wrapping_mul(u64::from(b.bits()) + 0x2545_f491)
        ^ u64::from(inst.op.0) << 32;
    hash = mix(hash ^ u64::from(inst.ty.as_value().bits()), &c);
    if inst.args.is_long() {
        hash = func.args_of(inst)[3..].iter().fold(hash, mix);
    }
    (hash.wrapping_mul(ODD) >> 32) as u32
}

#[inline(never)]
fn are_twins(func: &Function, a: &Inst, b: &Inst) -> bool {
    (a.op, a.ty, a.decorations, a.flags - MERGED) == (b.op, b.ty, b.decorations, b.flags - MERGED)
        && (func.args_of(a) == func.args_of(b)
            || a.op.is_commutative() && func.args_of(a).iter().eq(func.args_of(b).iter().rev()))
}
