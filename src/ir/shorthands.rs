//! Short forms of what many passes ask of a module, a builder, an instruction or an annotation.

use super::{Annotation, Builder, Code, Inst, Module, Op, Value};
use spirv::Decoration;

impl Module {
    /// The code of each of the `trees`.
    pub fn tree_codes(&self) -> impl Iterator<Item = Code<'_>> {
        self.trees().into_iter().map(|index| self.code(index))
    }

    /// Like `edit`, for each of the `trees`. Returns whether any has changed.
    pub fn edit_trees(&mut self, mut change: impl FnMut(&mut Builder) -> bool) -> bool {
        let trees = self.trees().into_iter();
        trees.fold(false, |any, index| any | self.edit(index, &mut change))
    }
}

impl Builder<'_> {
    /// `rewrite_each` for every instruction.
    pub fn rewrite_all(&mut self, visit: impl FnMut(&mut Self, Value)) {
        self.rewrite_each(|_| true, visit);
    }

    /// `rewrite_each` for one opcode.
    pub fn rewrite_op(&mut self, op: Op, visit: impl FnMut(&mut Self, Value)) {
        self.rewrite_each(|own| own == op, visit);
    }

    /// A copy of a composite in which part `index` is `part`.
    pub fn with_part(&mut self, composite: Value, index: u32, part: Value) -> Value {
        let args = [part, composite, Value::literal(index)];
        self.emit(Op::CompositeInsert, self.ty(composite), &args)
    }
}

impl Inst {
    /// The mask of a store that writes `lanes`, which are all below `len`, the vector's length.
    pub fn write_mask(lanes: u32, len: u32) -> Value {
        match lanes.count_ones() == len {
            true => Self::WHOLE,
            false => Value::literal(lanes),
        }
    }
}

impl Annotation {
    /// Whether it is one of these decorations.
    pub fn is_among(&self, kinds: &[Decoration]) -> bool {
        kinds.iter().any(|&kind| self.parameters(kind).is_some())
    }
}
