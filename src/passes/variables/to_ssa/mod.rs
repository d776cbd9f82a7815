//! SSA construction (mem2reg): promotes local variables to SSA values, as a reducer of the emitter.
//! A variable that is passed to a function is promoted in the walk that inlines it.

mod survey;

pub use survey::{Local, Survey};

use crate::ir::{Builder, Flags, Globals, Inst, Op, Store, Type, Value};
use crate::passes::values::simplify::Simplifier;
use crate::spv::debug;

/// Keeps the value of each promoted variable. A variable goes by its slot, a literal.
#[derive(Default)]
pub struct Promoter<'a> {
    slots: Vec<Slot<'a>>,
    /// Slots with their values on entry to the open constructs.
    saved: Vec<(Value, Value)>,
}

struct Slot<'a> {
    variable: &'a Inst,
    /// `Value::NONE` before the first store.
    current: Value,
    /// The variable that holds the value for a call, if one has needed that.
    memory: Value,
    /// Its `DebugDeclare`s so far.
    declarations: Vec<Inst>,
}

impl<'a> Promoter<'a> {
    pub fn add_slot(&mut self, variable: &'a Inst) -> Value {
        self.slots.push(Slot {
            variable,
            current: Value::NONE,
            memory: Value::NONE,
            declarations: Vec::new(),
        });
        Value::literal(self.slots.len() as u32 - 1)
    }

    pub fn slot_count(&self) -> usize {
        self.slots.len()
    }

    pub fn truncate(&mut self, count: usize) {
        self.slots.truncate(count);
    }

    pub fn get(&self, slot: Value) -> Value {
        self.slots[slot.index()].current
    }

    pub fn set(&mut self, slot: Value, value: Value) {
        self.slots[slot.index()].current = value;
    }

    /// Remembers the values of some slots, until the returned mark is released.
    pub fn save(&mut self, slots: impl Iterator<Item = Value>) -> usize {
        let mark = self.saved.len();
        self.saved
            .extend(slots.map(|slot| (slot, self.slots[slot.index()].current)));
        mark
    }

    pub fn restore(&mut self, mark: usize) {
        for &(slot, value) in &self.saved[mark..] {
            self.slots[slot.index()].current = value;
        }
    }

    pub fn release(&mut self, mark: usize) {
        self.saved.truncate(mark);
    }

    fn ty(&self, globals: &Globals, slot: Value) -> Type {
        globals.info(self.slots[slot.index()].variable.ty).element
    }

    pub fn phi(&self, globals: &Globals, slot: Value) -> Inst {
        let flags = self.slots[slot.index()].variable.flags & Flags::RELAXED;
        Inst {
            flags,
            ..Inst::new(Op::Phi, self.ty(globals, slot), [])
        }
    }

    #[inline]
    fn whole(&self, b: &mut Builder, slot: Value) -> Value {
        (self.get(slot).some()).unwrap_or_else(|| b.globals.undef(self.ty(b.globals, slot)))
    }

    #[inline]
    pub fn load(
        &self,
        b: &mut Builder,
        simplifier: &mut Simplifier,
        slot: Value,
        indices: &[Value],
    ) -> Value {
        indices.iter().fold(self.whole(b, slot), |whole, &index| {
            let ty = b.globals.indexed_type(b.ty(whole), index);
            let ty = ty.expect("derefs are type-checked");
            match known_part(b, whole, index) {
                Some(part) => simplifier.emit(b, Op::CompositeExtract, ty, &[whole, part]),
                None => simplifier.emit(b, Op::VectorExtractDynamic, ty, &[whole, index]),
            }
        })
    }

    /// The store's pointer is a slot. It may go to one lane of a vector.
    #[inline]
    pub fn store(
        &mut self,
        b: &mut Builder,
        simplifier: &mut Simplifier,
        store: Store,
        lane: Option<Value>,
    ) {
        let (slot, mut value) = (store.pointer, store.value);
        if lane.is_some() || !store.is_whole() {
            let old = self.whole(b, slot);
            let ty = b.ty(old);
            let (op, args) = match lane.map(|index| known_part(b, old, index).ok_or(index)) {
                Some(Ok(lane)) => (Op::CompositeInsert, [value, old, lane][..].into()),
                Some(Err(index)) => (Op::VectorInsertDynamic, [old, value, index][..].into()),
                None => (
                    Op::VectorShuffle,
                    b.blend_operands(old, value, store.mask.number()),
                ),
            };
            value = simplifier.emit(b, op, ty, &args);
        }
        self.set(slot, value);
        self.describe(b, slot);
    }

    /// Stores a slot's value to a variable, and returns that.
    pub fn spill(&mut self, b: &mut Builder, slot: Value) -> Value {
        let slot = &mut self.slots[slot.index()];
        if slot.memory.is_none() {
            slot.memory = b.func.add(*slot.variable);
            b.func.variables.push(slot.memory);
        }
        if slot.current.is_some() {
            b.store(slot.memory, slot.current);
        }
        slot.memory
    }

    pub fn reload(&mut self, b: &mut Builder, slot: Value) {
        self.set(slot, b.load(self.slots[slot.index()].memory));
        self.describe(b, slot);
    }

    pub fn declare(&mut self, b: &mut Builder, slot: Value, record: Inst) {
        self.slots[slot.index()].declarations.push(record);
        self.describe(b, slot);
    }

    /// Tells the debugger the variable's current value.
    #[inline]
    pub fn describe(&self, b: &mut Builder, slot: Value) {
        let slot = &self.slots[slot.index()];
        let latest = slot.declarations.iter().rev().take(2);
        for &declaration in latest.filter(|_| slot.current.is_some()) {
            let mut record = (b.func).with_arg(declaration, 1, Value::literal(debug::VALUE));
            record.op = Op::DebugValue;
            let record = b.insert(record);
            b.func.set_arg(record, Inst::DEBUG_OPERAND, slot.current);
        }
    }
}

/// The part that an index selects, if it is a constant in range. The index of a vector may have
/// become a constant only since the survey, and stays dynamic if it is out of range.
fn known_part(b: &Builder, composite: Value, index: Value) -> Option<Value> {
    let part = b.globals.index(index)?;
    (part < b.info(composite).len).then(|| Value::literal(part))
}
