//! A function: a tree of arms and constructs over one arena of instructions.

use super::census::Census;
use super::inst::copy_small;
use super::{Inst, Op, Value};
use smallvec::SmallVec;
use std::ops::{Index, IndexMut};

/// A place that a jump can go to: the end of a construct, or the start of one of its arms.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Label(u32);

impl Label {
    /// The arm that is a function's body. No jump goes there.
    pub const BODY: Label = Label(0);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// What is at a label. A construct has `arms`, and an arm has `insts`.
#[derive(Clone, Default)]
pub struct Place {
    pub phis: SmallVec<[Value; 4]>,
    pub arms: SmallVec<[Label; 4]>,
    /// The last, and only the last, is a terminator.
    pub insts: Vec<Value>,
}

#[derive(Clone, Default)]
pub struct Function {
    /// The global that calls refer to. It has the return type, control mask and decorations.
    pub handle: Value,
    pub params: Vec<Value>,
    pub variables: Vec<Value>,
    /// The `DebugFunctionDefinition`, if there is one.
    pub debug_definition: Option<Inst>,
    /// The body is no tree but SPIR-V's own list of labels and branches, which no pass touches.
    pub unstructured: bool,
    /// Whether the function passes have found nothing to do since the last change.
    pub is_settled: bool,
    pub(super) census: Census,
    insts: Vec<Inst>,
    places: Vec<Place>,
    pub(super) has_replacements: bool,
}

impl Function {
    pub fn new(handle: Value, capacity: usize) -> Self {
        let mut places = Vec::with_capacity(capacity / 8 + 1);
        places.push(Place::default());
        Self {
            handle,
            insts: Vec::with_capacity(capacity),
            places,
            ..Self::default()
        }
    }

    /// Whether passes may work on the body. An imported function has none.
    pub fn is_tree(&self) -> bool {
        !self.unstructured && !self[Label::BODY].insts.is_empty()
    }

    /// Must follow any change to the code. `Builder::edit` calls it for a pass.
    pub fn note_change(&mut self) {
        (self.census, self.is_settled) = (Census::default(), false);
    }

    pub fn has_constructs(&self) -> bool {
        let mut insts = self[Label::BODY].insts.iter();
        self.places.len() > 1 && insts.any(|&value| self[value].op.is_construct())
    }

    /// The size of the arena, deleted instructions included.
    pub fn value_count(&self) -> usize {
        self.insts.len()
    }

    /// The instruction behind an operand, if that is local.
    #[inline]
    pub fn get(&self, value: Value) -> Option<&Inst> {
        self.insts.get(value.local_index())
    }

    /// The opcode behind a local operand, and `Nop` for any other.
    #[inline]
    pub fn op(&self, operand: Value) -> Op {
        static NONE: Inst = Inst::NONE;
        self.get(operand).unwrap_or(&NONE).op
    }

    /// Adds an instruction to the arena, but to no arm.
    #[inline]
    pub fn add(&mut self, inst: Inst) -> Value {
        self.insts.push(inst);
        Value::local(self.insts.len() - 1)
    }

    /// Makes room for this many more instructions.
    pub fn reserve(&mut self, count: usize) {
        self.insts.reserve(count);
        self.places.reserve(count / 4);
    }

    pub fn add_label(&mut self) -> Label {
        self.places.push(Place::default());
        Label(self.places.len() as u32 - 1)
    }

    /// Adds an empty arm to the construct that ends at `exit`.
    pub fn add_arm(&mut self, exit: Label) -> Label {
        let arm = self.add_label();
        self[exit].arms.push(arm);
        arm
    }

    pub fn add_phi(&mut self, label: Label, phi: Inst) -> Value {
        let phi = self.add(phi);
        self[label].phis.push(phi);
        phi
    }

    /// The arms of a construct; none for any other instruction.
    #[inline]
    pub fn arms(&self, value: Value) -> &[Label] {
        let inst = &self[value];
        if inst.op.is_construct() {
            &self[inst.label].arms
        } else {
            &[]
        }
    }

    /// The arms of the construct that ends at `exit`, as a list that outlasts changes.
    #[inline]
    pub fn copy_arms(&self, exit: Label) -> SmallVec<[Label; 4]> {
        copy_small(&self[exit].arms)
    }

    pub fn terminator(&self, arm: Label) -> Value {
        *self[arm].insts.last().expect("an arm ends in a terminator")
    }

    /// Where the arm's own terminator goes, if it is a jump.
    pub fn target(&self, arm: Label) -> Option<Label> {
        let inst = &self[self.terminator(arm)];
        (inst.op == Op::Jump).then_some(inst.label)
    }

    /// The arm's instructions without debug records, which no decision may depend on.
    pub fn executable(&self, arm: Label) -> impl DoubleEndedIterator<Item = Value> + Clone {
        let insts = self[arm].insts.iter().copied();
        insts.filter(|&value| !self[value].op.is_debug())
    }

    /// Whether the arm does nothing but its terminator.
    pub fn is_bare(&self, arm: Label) -> bool {
        self.executable(arm).nth(1).is_none()
    }

    /// Visits the arm's instructions in order, each construct before what it contains.
    #[inline]
    pub fn walk(&self, arm: Label, visit: &mut impl FnMut(Value, &Inst)) {
        self.walk_all(&self[arm].insts, visit);
    }

    #[inline(never)]
    pub fn walk_all(&self, values: &[Value], visit: &mut impl FnMut(Value, &Inst)) {
        for &value in values {
            let inst = &self[value];
            visit(value, inst);
            if inst.op.is_construct() {
                for &arm in &self[inst.label].arms {
                    self.walk(arm, visit);
                }
            }
        }
    }

    /// Like `walk`, with the phis of each construct and its arms right after the construct.
    #[inline]
    pub fn walk_with_phis(&self, arm: Label, visit: &mut impl FnMut(Value, &Inst)) {
        self.walk_all_with_phis(&self[arm].insts, visit);
    }

    #[inline(never)]
    fn walk_all_with_phis(&self, values: &[Value], visit: &mut impl FnMut(Value, &Inst)) {
        for &value in values {
            let inst = &self[value];
            visit(value, inst);
            if inst.op.is_construct() {
                let arms = &self[inst.label].arms[..];
                for &label in arms.iter().chain([&inst.label]) {
                    if !self[label].phis.is_empty() {
                        self.walk_all_with_phis(&self[label].phis, visit);
                    }
                }
                arms.iter().for_each(|&arm| self.walk_with_phis(arm, visit));
            }
        }
    }
}

impl Index<Value> for Function {
    type Output = Inst;

    #[inline]
    fn index(&self, value: Value) -> &Inst {
        &self.insts[value.local_index()]
    }
}

impl IndexMut<Value> for Function {
    #[inline]
    fn index_mut(&mut self, value: Value) -> &mut Inst {
        &mut self.insts[value.local_index()]
    }
}

impl Index<Label> for Function {
    type Output = Place;

    #[inline]
    fn index(&self, label: Label) -> &Place {
        &self.places[label.index()]
    }
}

impl IndexMut<Label> for Function {
    #[inline]
    fn index_mut(&mut self, label: Label) -> &mut Place {
        &mut self.places[label.index()]
    }
}

/// A side table over a function's labels. It grows on writing; the rest reads as default.
#[derive(Clone, Default)]
pub struct LabelMap<T>(super::ValueMap<T>);

impl<T: Clone + Default> LabelMap<T> {
    /// With room for all the labels that the function has so far.
    pub fn of(func: &Function) -> Self {
        Self::with_len(func.places.len())
    }

    pub fn with_len(len: usize) -> Self {
        Self(Vec::from_iter((0..len).map(|_| T::default())).into())
    }
}

impl<T> Index<Label> for LabelMap<T> {
    type Output = T;

    #[inline]
    fn index(&self, label: Label) -> &T {
        &self.0[Value::local(label.index())]
    }
}

impl<T: Clone + Default> IndexMut<Label> for LabelMap<T> {
    #[inline]
    fn index_mut(&mut self, label: Label) -> &mut T {
        &mut self.0[Value::local(label.index())]
    }
}
