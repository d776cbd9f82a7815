//! Gives out ids, encodes operands, and collects the names and decorations of what is written.

use crate::ir::{Data, Flags, GlobalMap, Globals, Inst, Op, Value};
use crate::spv::Section;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spirv::Decoration;

pub type Words = SmallVec<[u32; 16]>;

#[derive(Default)]
pub struct Writer {
    last_id: u32,
    /// Zero for a global that nothing has used, and that is therefore not written.
    pub global_ids: GlobalMap<u32>,
    /// Globals that have an id, but whose own operands have not been looked at.
    pub unvisited: Vec<Value>,
    /// The constant that stands for each number in access chains.
    pub indices: FxHashMap<u32, Value>,
    pub names: Section,
    pub decorations: Section,
}

impl Writer {
    pub fn fresh_id(&mut self) -> u32 {
        self.last_id += 1;
        self.last_id
    }

    pub fn bound(&self) -> u32 {
        self.last_id + 1
    }

    #[inline]
    pub fn global_id(&mut self, global: Value) -> u32 {
        if self.global_ids[global] == 0 {
            self.global_ids[global] = self.fresh_id();
            self.unvisited.push(global);
        }
        self.global_ids[global]
    }

    /// Encodes an operand that is not local.
    #[inline]
    pub fn operand(&mut self, globals: &Globals, operand: Value, words: &mut Words) {
        match operand.as_literal() {
            Some(word) => words.push(word),
            None if self.global_ids[operand] != 0 => words.push(self.global_ids[operand]),
            None => match (globals[operand].op, globals.data(operand)) {
                (Op::Word, &Data::Bits(word)) => words.push(word as u32),
                (Op::Text, _) => words.extend_from_slice(globals.text_words(operand)),
                _ => words.push(self.global_id(operand)),
            },
        }
    }

    /// Writes an instruction whose operands are all global. `id` is zero if it has no result.
    pub fn write(&mut self, globals: &Globals, inst: &Inst, id: u32, section: &mut Section) {
        let mut words = self.result(inst, id);
        globals
            .args_of(inst)
            .iter()
            .for_each(|&arg| self.operand(globals, arg, &mut words));
        section.push(inst.op, &words);
    }

    /// The words for the result type and id, where there are any.
    #[inline]
    pub fn result(&mut self, inst: &Inst, id: u32) -> Words {
        let mut words = Words::new();
        if inst.ty.is_some() {
            words.push(self.global_id(inst.ty.into()));
        }
        if id != 0 {
            words.push(id);
        }
        words
    }

    /// Writes the name and decorations that `inst` has, for `id`.
    #[inline]
    pub fn annotate(&mut self, globals: &Globals, inst: &Inst, id: u32) {
        if inst.name.is_some() || !inst.flags.is_empty() || !inst.decorations.is_empty() {
            self.write_annotations(globals, inst, id);
        }
    }

    fn write_annotations(&mut self, globals: &Globals, inst: &Inst, id: u32) {
        if inst.name.is_some() {
            let mut words = Words::from_slice(&[id]);
            words.extend_from_slice(globals.name_words(inst.name));
            self.names.push(Op::Name, &words);
        }
        for (flag, decoration) in [
            (Flags::RELAXED, Decoration::RelaxedPrecision),
            (Flags::NO_CONTRACTION, Decoration::NoContraction),
            (Flags::NON_UNIFORM, Decoration::NonUniform),
        ] {
            if inst.flags.contains(flag) {
                self.decorations
                    .push(Op::Decorate, &[id, decoration as u32]);
            }
        }
        for annotation in globals.annotations(inst.decorations) {
            let mut words = Words::from_slice(&[id]);
            annotation
                .args
                .iter()
                .for_each(|&arg| self.operand(globals, arg, &mut words));
            match annotation.op {
                Op::MemberName => self.names.push(annotation.op, &words),
                _ => self.decorations.push(annotation.op, &words),
            }
        }
    }
}

pub fn literal_words(globals: &Globals, constant: Value) -> SmallVec<[u32; 2]> {
    globals
        .code()
        .info(constant)
        .literal_words(globals.bits(constant).unwrap_or_default())
}
