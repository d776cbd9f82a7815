//! Gives out ids, encodes operands, and collects the names and decorations of what is written.

use crate::ir::{Data, Flags, GlobalMap, Globals, Inst, Op, Type, Value};
use crate::spv::Section;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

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
    pub fn new(globals: &Globals) -> Self {
        Self {
            global_ids: GlobalMap::with_len(globals.len()),
            unvisited: Vec::with_capacity(globals.len()),
            names: Section::with_capacity(4 * globals.len()),
            decorations: Section::with_capacity(4 * globals.len()),
            ..Self::default()
        }
    }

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
    #[inline(always)]
    pub fn operand(&mut self, globals: &Globals, operand: Value, words: &mut Vec<u32>) {
        match operand.as_literal() {
            Some(word) => words.push(word),
            None if self.global_ids[operand] != 0 => words.push(self.global_ids[operand]),
            None => match *globals.data(operand) {
                Data::Word(word) => words.push(word),
                Data::Text(name) => words.extend_from_slice(globals.name_words(name)),
                _ => words.push(self.global_id(operand)),
            },
        }
    }

    /// Writes an instruction whose operands are all global. `id` is zero if it has no result.
    pub fn write(&mut self, globals: &Globals, inst: &Inst, id: u32, section: &mut Section) {
        let start = self.open(inst.op, inst.ty, id, section);
        for &arg in globals.args_of(inst) {
            self.operand(globals, arg, &mut section.words);
        }
        section.close(start);
    }

    /// Starts an instruction with its result type and id, where there are any.
    #[inline(always)]
    pub fn open(&mut self, op: Op, ty: Type, id: u32, section: &mut Section) -> usize {
        let start = section.open(op);
        if ty.is_some() {
            section.words.push(self.global_id(ty.into()));
        }
        if id != 0 {
            section.words.push(id);
        }
        start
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
            let start = self.names.open(Op::Name);
            let name = globals.name_words(inst.name);
            self.names.words.push(id);
            self.names.words.extend_from_slice(name);
            self.names.close(start);
        }
        for (flag, decoration) in Flags::DECORATIONS {
            if inst.flags.contains(flag) {
                self.decorations
                    .push(Op::Decorate, &[id, decoration as u32]);
            }
        }
        for annotation in globals.annotations(inst.decorations) {
            let mut section = std::mem::take(self.section_for(annotation.op));
            let start = self.open(annotation.op, Type::NONE, id, &mut section);
            for &arg in &annotation.args {
                self.operand(globals, arg, &mut section.words);
            }
            section.close(start);
            *self.section_for(annotation.op) = section;
        }
    }

    fn section_for(&mut self, op: Op) -> &mut Section {
        match op {
            Op::MemberName => &mut self.names,
            _ => &mut self.decorations,
        }
    }
}

pub fn literal_words(globals: &Globals, constant: Value) -> SmallVec<[u32; 2]> {
    let bits = globals.bits(constant).unwrap_or_default();
    globals.code().info(constant).literal_words(bits)
}
