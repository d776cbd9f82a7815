//! Lists of operands: the first three in the instruction, and all of a longer list in a pool.

use super::Value;
use smallvec::SmallVec;
use std::ops::Index;

/// A list of operands that belongs to no instruction.
pub type Args = SmallVec<[Value; 8]>;

const SLOTS: usize = 3;

/// An instruction's operands. The first three can be indexed, and read as `Value::NONE` where
/// there are fewer. For the whole list, and to change it, ask the function or the globals.
#[derive(Clone, Copy, Debug)]
pub struct Operands {
    slots: [Value; SLOTS],
    /// The length, if that is at most `SLOTS`. Otherwise the pool, and where the list starts there.
    extent: u32,
}

const IN_GLOBAL_POOL: u32 = 1 << 31;

impl Operands {
    pub const NONE: Self = Self::new([]);

    pub const fn new<const N: usize>(values: [Value; N]) -> Self {
        const { assert!(N <= SLOTS, "a longer list needs a pool") };
        let (mut slots, mut index) = ([Value::NONE; SLOTS], 0);
        while index < N {
            slots[index] = values[index];
            index += 1;
        }
        Self {
            slots,
            extent: N as u32,
        }
    }

    /// The first three.
    #[inline]
    pub fn head(self) -> [Value; SLOTS] {
        self.slots
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.extent == 0
    }

    /// Whether there are more than `head` has.
    #[inline]
    pub fn is_long(self) -> bool {
        self.extent as usize > SLOTS
    }

    pub(super) fn is_global(self) -> bool {
        self.extent >= IN_GLOBAL_POOL
    }

    fn start(self) -> usize {
        (self.extent & !IN_GLOBAL_POOL) as usize
    }
}

impl Default for Operands {
    fn default() -> Self {
        Self::NONE
    }
}

impl Index<usize> for Operands {
    type Output = Value;

    #[inline]
    fn index(&self, index: usize) -> &Value {
        &self.slots[index]
    }
}

/// Holds long lists end to end, each after its capacity and its length. A list changes in place,
/// so no two instructions may share one.
#[derive(Clone, Default)]
pub(super) struct Pool<const IS_GLOBAL: bool>(Vec<Value>);

impl<const IS_GLOBAL: bool> Pool<IS_GLOBAL> {
    #[inline]
    pub fn add(&mut self, values: &[Value]) -> Operands {
        match *values {
            [] => Operands::NONE,
            [a] => Operands::new([a]),
            [a, b] => Operands::new([a, b]),
            [a, b, c] => Operands::new([a, b, c]),
            _ => self.add_long(values, values.len()),
        }
    }

    /// Makes a copy of a list of another pool one of this. `translate` must keep `Value::NONE`.
    #[inline(always)]
    pub fn import(
        &mut self,
        source: &Self,
        list: &mut Operands,
        mut translate: impl FnMut(Value) -> Value,
    ) {
        if !list.is_long() {
            let [a, b, c] = list.slots;
            return list.slots = [translate(a), translate(b), translate(c)];
        }
        *list = self.add(source.get(list));
        self.edit(list, |values| {
            values
                .iter_mut()
                .for_each(|value| *value = translate(*value))
        });
    }

    fn add_long(&mut self, values: &[Value], capacity: usize) -> Operands {
        // No list may start where its extent would read as a length.
        if self.0.is_empty() {
            self.0.reserve(256);
            self.0.extend([Value::NONE; 2]);
        }
        self.0
            .extend_from_slice(&[capacity, values.len()].map(|count| Value::literal(count as u32)));
        let start = self.0.len();
        self.0.extend_from_slice(values);
        self.0.resize(start + capacity, Value::NONE);
        Operands {
            slots: [values[0], values[1], values[2]],
            extent: start as u32 | if IS_GLOBAL { IN_GLOBAL_POOL } else { 0 },
        }
    }

    #[inline]
    pub fn get<'a>(&'a self, list: &'a Operands) -> &'a [Value] {
        match list.slots.get(..list.extent as usize) {
            Some(short) => short,
            None => &self.0[self.range(*list)],
        }
    }

    #[inline]
    fn range(&self, list: Operands) -> std::ops::Range<usize> {
        debug_assert_eq!(list.is_global(), IS_GLOBAL, "the list is in another pool");
        list.start()..list.start() + self.0[list.start() - 1].index()
    }

    #[inline]
    pub fn edit(&mut self, list: &mut Operands, change: impl FnOnce(&mut [Value])) {
        if let Some(short) = list.slots.get_mut(..list.extent as usize) {
            return change(short);
        }
        let range = self.range(*list);
        let long = &mut self.0[range];
        change(long);
        list.slots = [long[0], long[1], long[2]];
    }

    #[inline]
    pub fn push(&mut self, list: &mut Operands, value: Value) {
        match list.slots.get_mut(list.extent as usize) {
            Some(slot) => (*slot, list.extent) = (value, list.extent + 1),
            None => self.push_long(list, value),
        }
    }

    #[inline(never)]
    fn push_long(&mut self, list: &mut Operands, value: Value) {
        if list.is_long() && self.range(*list).len() < self.0[list.start() - 2].index() {
            let range = self.range(*list);
            self.0[range.end] = value;
            self.0[range.start - 1] = Value::literal(range.len() as u32 + 1);
        } else {
            let mut values = Args::from_slice(self.get(list));
            values.push(value);
            *list = self.add_long(&values, 2 * values.len());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_grow_and_change_without_touching_their_neighbours() {
        let mut pool = Pool::<false>::default();
        let (mut lists, mut expected) = ([Operands::NONE; 2], [Vec::new(), Vec::new()]);
        for step in 0..100 {
            let (list, expected) = (&mut lists[step % 2], &mut expected[step % 2]);
            pool.push(list, Value::local(step));
            expected.push(Value::local(step));
            pool.edit(list, <[Value]>::reverse);
            expected.reverse();
            assert_eq!(list[0], expected[0]);
        }
        assert_eq!([0, 1].map(|side| pool.get(&lists[side])), expected);
    }
}
