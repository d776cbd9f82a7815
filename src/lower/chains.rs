//! Writes access chains.

use super::function::FunctionWriter;
use super::writer::Words;
use crate::ir::{Flags, Inst, Op, Type, Value};
use smallvec::SmallVec;

impl FunctionWriter<'_> {
    /// Joins a deref with those before it that nothing else needs.
    pub fn access_chain(&mut self, value: Value) {
        let mut chain = self.func[value];
        let mut steps: SmallVec<[Value; 8]> = smallvec::smallvec![value];
        let mut base = chain.args[0];
        while base.is_local() && self.ids[base] == 0 {
            let step = &self.func[base];
            chain.flags |= step.flags & Flags::NON_UNIFORM;
            chain.flags -= !step.flags & Flags::IN_BOUNDS;
            steps.push(base);
            base = step.args[0];
        }
        if chain.flags.contains(Flags::IN_BOUNDS) {
            chain.op = Op::InBoundsAccessChain;
        }
        let mut words = Words::from_slice(&[self.id(base)]);
        for &step in steps.iter().rev() {
            let args = self.func.args(step);
            words.push(self.index_id(args[1], self.code().pointee(args[0])));
        }
        self.ids[value] = self.write_words(&chain, &words);
    }

    /// Writes a kind of access chain that the IR does not split into derefs.
    pub fn whole_chain(&mut self, value: Value, first_index: usize) {
        let chain = &self.func[value];
        let args = self.func.args_of(chain);
        let (head, indices) = args.split_at(first_index.min(args.len()));
        let mut words = Words::new();
        self.operands(head, &mut words);
        for &index in indices {
            words.push(self.index_id(index, Type::NONE));
        }
        self.ids[value] = self.write_words(chain, &words);
    }

    fn index_id(&mut self, index: Value, composite: Type) -> u32 {
        let Some(bits) = self.globals.bits(index) else {
            return self.id(index);
        };
        let len = u64::from(self.globals.info(composite).len);
        if self.globals.is_negative(index) || (len != 0 && bits >= len) {
            // Folding leaves such indices in code that never runs. The validator refuses a
            // negative constant and naga any that is out of range, so it becomes a computed value.
            let ty = self.globals[index].ty;
            return self.write_unnamed(&Inst::new(Op::BitwiseOr, ty, [index, index]));
        }
        // An index may have either signedness, so one constant serves for each number.
        let shared = match self.code().info(index).width {
            32 => *self.writer.indices.entry(bits as u32).or_insert(index),
            _ => index,
        };
        self.id(shared)
    }
}
