//! Where atomic counters go when they are lowered to storage buffers.

use std::collections::BTreeMap;

/// Chooses the storage buffer for each OpenGL counter binding.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CounterBindings(pub(crate) Choice);

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Choice {
    Offset { set: u32, base: u32 },
    Table(BTreeMap<u32, (u32, u32)>),
}

impl CounterBindings {
    /// Counter binding `n` becomes binding `base + n` of descriptor set `set`.
    pub fn by_binding(set: u32, base: u32) -> Self {
        Self(Choice::Offset { set, base })
    }

    /// Each entry maps a counter binding to a descriptor set and a binding. A counter without an
    /// entry is an error.
    pub fn by_table(entries: impl IntoIterator<Item = (u32, (u32, u32))>) -> Self {
        Self(Choice::Table(entries.into_iter().collect()))
    }
}

/// A storage buffer that the application must bind in place of a counter buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CounterBuffer {
    /// The binding that the counters had in OpenGL.
    pub counter_binding: u32,
    /// The buffer's descriptor set.
    pub set: u32,
    /// The buffer's binding in that set.
    pub binding: u32,
    /// The size that the buffer must have at least. Counters keep their offsets.
    pub bytes: u32,
}
