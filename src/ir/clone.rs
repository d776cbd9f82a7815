//! Copies code, within a function or from another, with fresh values and labels.

use super::{Builder, Function, Label, LabelMap, Op, Value, ValueMap};

/// What the copies are called. Anything that is not mapped stands for itself.
#[derive(Default)]
pub struct Cloner<'a> {
    /// The function to copy from, unless it is the one being built.
    source: Option<&'a Function>,
    values: ValueMap<Value>,
    labels: LabelMap<Option<Label>>,
}

impl Builder<'_> {
    /// Renumbers the function's values without gaps, so that tables over them get smaller.
    pub fn compact(&mut self) {
        let mut fresh = Function::new(self.func.handle, 0);
        (fresh.debug_definition, fresh.is_settled) =
            (self.func.debug_definition.take(), self.func.is_settled);
        let old = std::mem::replace(self.func, fresh);
        let mut cloner = Cloner::from_function(&old);
        self.func.params = old
            .params
            .iter()
            .map(|&param| cloner.copy_alone(self, param))
            .collect();
        self.func.variables = old
            .variables
            .iter()
            .map(|&variable| cloner.copy_alone(self, variable))
            .collect();
        cloner.copy_arm(self, Label::BODY, Label::BODY);
    }
}

impl<'a> Cloner<'a> {
    pub fn from_function(source: &'a Function) -> Self {
        Self {
            source: Some(source),
            values: ValueMap::with_len(source.value_count()),
            labels: LabelMap::of(source),
        }
    }

    pub fn map(&mut self, original: Value, copy: Value) {
        self.values[original] = copy;
    }

    pub fn map_label(&mut self, original: Label, copy: Label) {
        self.labels[original] = Some(copy);
    }

    #[inline]
    pub fn value(&self, original: Value) -> Value {
        self.values[original].some().unwrap_or(original)
    }

    /// A debug record may name a value that has gone, whose number means nothing elsewhere.
    fn unmapped(&self, source: &Function, original: Value) -> Value {
        match source.resolve(original) {
            resolved if resolved.is_local() && self.source.is_some() => self.values[resolved],
            resolved => self.value(resolved),
        }
    }

    fn source<'b>(&'b self, b: &'b Builder) -> &'b Function {
        self.source.unwrap_or(b.func)
    }

    /// Copies one instruction, without the arms of a construct, and does not place it.
    #[inline(always)]
    pub fn copy_alone(&mut self, b: &mut Builder, original: Value) -> Value {
        let source = self.source(b);
        let (inst, mut args) = (source[original], source.copy_args(original));
        for arg in args.iter_mut().filter(|arg| arg.is_local()) {
            *arg = self.values[*arg]
                .some()
                .unwrap_or_else(|| self.unmapped(source, *arg));
        }
        let mut inst = b.func.with_args(inst, &args);
        if inst.op == Op::Jump {
            inst.label = self.labels[inst.label].unwrap_or(inst.label);
        }
        let copy = b.func.add(inst);
        self.map(original, copy);
        copy
    }

    /// Copies an instruction with all that it contains, and does not place it.
    #[inline]
    pub fn copy(&mut self, b: &mut Builder, original: Value) -> Value {
        let copy = self.copy_alone(b, original);
        if b.func[copy].op.is_construct() {
            b.func[copy].label = self.copy_construct(b, self.source(b)[original].label);
        }
        copy
    }

    /// Copies the instructions of an arm into another.
    pub fn copy_arm(&mut self, b: &mut Builder, original: Label, copy: Label) {
        let len = self.source(b)[original].insts.len();
        let insts = (0..len).map(|index| self.copy(b, self.source(b)[original].insts[index]));
        b.func[copy].insts = insts.collect();
    }

    #[inline(never)]
    fn copy_construct(&mut self, b: &mut Builder, original: Label) -> Label {
        let exit = self.copy_label(b, original);
        let arms = self.source(b).copy_arms(original);
        // A case may fall through to the next, so all labels come before any code.
        let copies = arms.iter().map(|&arm| self.copy_label(b, arm));
        b.func[exit].arms = copies.collect();
        for (index, &arm) in arms.iter().enumerate() {
            self.copy_arm(b, arm, b.func[exit].arms[index]);
        }
        exit
    }

    fn copy_label(&mut self, b: &mut Builder, original: Label) -> Label {
        let label = b.func.add_label();
        self.map_label(original, label);
        for index in 0..self.source(b)[original].phis.len() {
            let phi = self.copy_alone(b, self.source(b)[original].phis[index]);
            b.func[label].phis.push(phi);
        }
        label
    }
}
