//! Copies code within a function, with fresh values and labels.

use super::{Builder, Label, LabelMap, Op, Value, ValueMap};

/// Maps values and labels to their copies. Anything that is not mapped stands for itself.
#[derive(Default)]
pub struct Cloner {
    values: ValueMap<Value>,
    labels: LabelMap<Option<Label>>,
}

impl Cloner {
    pub fn map(&mut self, original: Value, copy: Value) {
        self.values[original] = copy;
    }

    pub fn value(&self, original: Value) -> Value {
        self.values[original].some().unwrap_or(original)
    }

    /// Copies an instruction with all that it contains, and does not place it.
    pub fn copy(&mut self, b: &mut Builder, original: Value) -> Value {
        let mut args = b.func.copy_args(original);
        args.iter_mut()
            .for_each(|arg| *arg = self.value(b.func.resolve(*arg)));
        let mut inst = b.func.with_args(b.func[original], &args);
        if inst.op == Op::Jump {
            inst.label = self.labels[inst.label].unwrap_or(inst.label);
        } else if inst.op.is_construct() {
            inst.label = self.copy_construct(b, inst.label);
        }
        self.values[original] = b.func.add(inst);
        self.values[original]
    }

    fn copy_construct(&mut self, b: &mut Builder, original: Label) -> Label {
        let (exit, arms) = (self.copy_label(b, original), b.func.copy_arms(original));
        // A case may fall through to the next, so all labels come before any code.
        b.func[exit].arms = arms.iter().map(|&arm| self.copy_label(b, arm)).collect();
        for (arm, copy) in arms.into_iter().zip(b.func.copy_arms(exit)) {
            let insts = b.func[arm].insts.clone().into_iter();
            b.func[copy].insts = insts.map(|value| self.copy(b, value)).collect();
        }
        exit
    }

    fn copy_label(&mut self, b: &mut Builder, original: Label) -> Label {
        let (label, phis) = (b.func.add_label(), b.func[original].phis.clone());
        self.labels[original] = Some(label);
        b.func[label].phis = phis.into_iter().map(|phi| self.copy(b, phi)).collect();
        label
    }
}
