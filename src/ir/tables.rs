//! Side tables over a function's values, over the globals, and over labels.

use super::{Function, Label, Value};
use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

/// It grows on writing; the rest reads as default. So does the entry of an operand of another
/// kind, such as a constant in a table over locals, but that cannot be written.
#[derive(Clone, Default)]
pub struct Table<D, T> {
    entries: Vec<T>,
    default: T,
    domain: PhantomData<D>,
}

pub type ValueMap<T> = Table<Locals, T>;
pub type GlobalMap<T> = Table<GlobalValues, T>;
pub type LabelMap<T> = Table<Labels, T>;

/// What a table is over.
pub trait Domain {
    type Key: Copy;

    /// It is past every end for a key of another kind.
    fn position(key: Self::Key) -> usize;
}

#[derive(Clone, Default)]
pub struct Locals;
#[derive(Clone, Default)]
pub struct GlobalValues;
#[derive(Clone, Default)]
pub struct Labels;

impl Domain for Locals {
    type Key = Value;

    fn position(value: Value) -> usize {
        value.local_index()
    }
}

impl Domain for GlobalValues {
    type Key = Value;

    fn position(value: Value) -> usize {
        value.global_index()
    }
}

impl Domain for Labels {
    type Key = Label;

    fn position(label: Label) -> usize {
        label.index()
    }
}

impl<D, T: Clone + Default> Table<D, T> {
    pub fn with_len(len: usize) -> Self {
        vec![T::default(); len].into()
    }

    /// The entry of a key, unless that is of another kind or past the room that the table has.
    #[inline]
    pub fn get_mut(&mut self, key: D::Key) -> Option<&mut T>
    where
        D: Domain,
    {
        self.entries.get_mut(D::position(key))
    }

    #[inline]
    pub fn get(&self, key: D::Key) -> Option<&T>
    where
        D: Domain,
    {
        self.entries.get(D::position(key))
    }

    #[cold]
    fn grow(&mut self, position: usize) -> &mut T {
        assert!(position < 1 << 30, "the key is of another kind");
        (self.entries).resize(position + position / 2 + 16, T::default());
        &mut self.entries[position]
    }
}

impl<T: Clone + Default> LabelMap<T> {
    /// With room for all the labels that the function has so far.
    pub fn of(func: &Function) -> Self {
        Self::with_len(func.label_count())
    }
}

impl<D, T: Default> From<Vec<T>> for Table<D, T> {
    fn from(entries: Vec<T>) -> Self {
        Self {
            entries,
            default: T::default(),
            domain: PhantomData,
        }
    }
}

impl<D: Domain, T> Index<D::Key> for Table<D, T> {
    type Output = T;

    #[inline]
    fn index(&self, key: D::Key) -> &T {
        self.entries.get(D::position(key)).unwrap_or(&self.default)
    }
}

impl<D: Domain, T: Clone + Default> IndexMut<D::Key> for Table<D, T> {
    #[inline]
    fn index_mut(&mut self, key: D::Key) -> &mut T {
        let position = D::position(key);
        if position >= self.entries.len() {
            return self.grow(position);
        }
        &mut self.entries[position]
    }
}

/// Some of a function's values. Emptying it takes no time.
#[derive(Default)]
pub struct ValueSet {
    /// One more than `era` for the members.
    marks: ValueMap<u32>,
    era: u32,
}

impl ValueSet {
    #[inline]
    pub fn contains(&self, value: Value) -> bool {
        self.marks[value] > self.era
    }

    pub fn insert(&mut self, value: Value) {
        self.marks[value] = self.era + 1;
    }

    pub fn clear(&mut self) {
        self.era += 1;
    }
}
