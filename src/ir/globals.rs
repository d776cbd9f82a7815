//! Everything outside functions that has a handle: types, constants, variables, strings.

use super::decorations::DecorationSets;
use super::{Args, Decorations, Inst, Op, Target, Type, TypeInfo, Value};
use crate::spv::{ExtSet, string_from_words};
use rustc_hash::FxHashMap;
use std::ops::{Index, IndexMut, Range};

/// What a global holds besides its operands.
#[derive(Clone, Default)]
pub enum Data {
    #[default]
    None,
    /// A scalar constant, zero-extended, or a wide literal.
    Bits(u64),
    Text(Range<u32>),
    Set(ExtSet),
    /// An index into `Module::functions`.
    Function(u32),
}

#[derive(Clone)]
pub struct Globals {
    pub target: Target,
    /// The globals that SPIR-V declares in its types section, each after its operands.
    pub order: Vec<Value>,
    /// The import of GLSL.std.450, if there is one.
    pub glsl: Value,
    insts: Vec<Inst>,
    data: Vec<Data>,
    /// `TypeInfo::NONE` for a global that is no type.
    pub(super) infos: Vec<TypeInfo>,
    text: Vec<u32>,
    interned: FxHashMap<(Op, Type, Decorations, Args), Value>,
    pub(super) scalars: FxHashMap<(Type, u64), Value>,
    pub(super) decoration_sets: DecorationSets,
}

impl Globals {
    /// With room for a module of this many declarations and names.
    pub fn new(target: Target, capacity: usize) -> Self {
        let capacity = capacity + 128;
        fn map<K, V>(capacity: usize) -> FxHashMap<K, V> {
            FxHashMap::with_capacity_and_hasher(capacity, Default::default())
        }
        let mut globals = Self {
            target,
            order: Vec::with_capacity(capacity),
            glsl: Value::NONE,
            insts: Vec::with_capacity(capacity),
            data: Vec::with_capacity(capacity),
            infos: Vec::with_capacity(capacity),
            text: Vec::with_capacity(2 * capacity),
            interned: map(capacity / 3),
            scalars: map(capacity / 3),
            decoration_sets: DecorationSets::default(),
        };
        globals.add(Inst::default(), Data::None);
        globals
    }

    pub fn len(&self) -> usize {
        self.insts.len()
    }

    /// Adds a global that the types section does not declare.
    pub fn add(&mut self, inst: Inst, data: Data) -> Value {
        self.insts.push(inst);
        self.data.push(data);
        self.infos.push(TypeInfo::NONE);
        Value::global(self.insts.len() - 1)
    }

    /// Declares a global with an identity of its own.
    pub fn declare(&mut self, inst: Inst) -> Value {
        let info = self.describe_type(&inst).unwrap_or(TypeInfo::NONE);
        let value = self.add(inst, Data::None);
        self.set_info(value, info);
        self.order.push(value);
        value
    }

    /// Declares a global under a handle that was given out earlier.
    pub fn define(&mut self, value: Value, inst: Inst) {
        if let Some(info) = self.describe_type(&inst) {
            self.set_info(value, info);
        }
        self.insts[value.index()] = inst;
        self.order.push(value);
    }

    /// Declares a global, unless there is an equal one.
    pub fn intern(&mut self, inst: Inst) -> Value {
        self.intern_with(inst, Self::declare)
    }

    /// Like `intern`, for a global that the types section does not declare.
    pub fn intern_undeclared(&mut self, inst: Inst) -> Value {
        self.intern_with(inst, |globals, inst| globals.add(inst, Data::None))
    }

    /// Finds an equal global, or else remembers the one that `create` makes.
    pub fn intern_with(
        &mut self,
        mut inst: Inst,
        create: impl FnOnce(&mut Self, Inst) -> Value,
    ) -> Value {
        // SPIR-V has each of these types once, however it is decorated.
        let decorations = match inst.op {
            Op::TypeVoid
            | Op::TypeBool
            | Op::TypeInt
            | Op::TypeFloat
            | Op::TypeVector
            | Op::TypeMatrix
            | Op::TypeFunction => Decorations::default(),
            _ => inst.decorations,
        };
        let key = (
            inst.op,
            inst.ty,
            decorations,
            std::mem::take(&mut inst.args),
        );
        if let Some(&value) = self.interned.get(&key) {
            return value;
        }
        inst.args = Args::from_slice(&key.3);
        let value = create(self, inst);
        self.interned.insert(key, value);
        value
    }

    #[inline]
    pub fn data(&self, value: Value) -> &Data {
        self.data.get(value.global_index()).unwrap_or(&Data::None)
    }

    pub fn set_data(&mut self, value: Value, data: Data) {
        self.data[value.index()] = data;
    }

    /// The operand for any literal word.
    #[inline]
    pub fn word(&mut self, word: u32) -> Value {
        let literal = Value::literal(word);
        if literal.number() == word {
            return literal;
        }
        let halves = [word >> 16, word & 0xffff].map(Value::literal);
        self.intern_with(Inst::new(Op::Word, Type::NONE, &halves), |globals, inst| {
            globals.add(inst, Data::Bits(word.into()))
        })
    }

    /// The word of a literal operand, however wide.
    pub fn as_word(&self, value: Value) -> Option<u32> {
        match *self.data(value) {
            Data::Bits(word) if self[value].op == Op::Word => Some(word as u32),
            _ => value.as_literal(),
        }
    }

    /// The operand for a literal string.
    pub fn add_text(&mut self, words: &[u32]) -> Value {
        let start = self.text.len() as u32;
        self.text.extend_from_slice(words);
        let inst = Inst::new(Op::Text, Type::NONE, &[]);
        self.add(inst, Data::Text(start..self.text.len() as u32))
    }

    pub fn add_string(&mut self, string: &str) -> Value {
        let mut bytes = string.as_bytes().to_vec();
        bytes.resize(bytes.len() / 4 * 4 + 4, 0);
        let words: Vec<u32> = bytes
            .as_chunks()
            .0
            .iter()
            .map(|&word| u32::from_le_bytes(word))
            .collect();
        self.add_text(&words)
    }

    /// What a message calls a variable. A block without a name goes by that of its type.
    pub fn describe(&self, variable: Value) -> String {
        let names = [variable, self.info(self[variable].ty).element]
            .map(|global| self.text(self[global].name));
        let name = names.into_iter().find(|name| !name.is_empty());
        name.map_or_else(
            || "a variable without a name".into(),
            |name| format!("{name:?}"),
        )
    }

    pub fn text_words(&self, text: Value) -> &[u32] {
        match self.data(text) {
            Data::Text(range) => &self.text[range.start as usize..range.end as usize],
            _ => &[],
        }
    }

    pub fn text(&self, text: Value) -> String {
        string_from_words(self.text_words(text))
    }

    pub fn ext_set(&self, import: Value) -> Option<ExtSet> {
        match *self.data(import) {
            Data::Set(set) => Some(set),
            _ => None,
        }
    }

    /// The instruction's number in its debug set, if it is from one.
    pub fn debug_number(&self, inst: &Inst) -> Option<u32> {
        let is_ext = matches!(inst.op, Op::ExtInst | Op::ExtInstWithForwardRefsKHR);
        (is_ext && self.ext_set(inst.args[0])?.is_debug_info()).then(|| inst.args[1].number())
    }

    /// The index in `Module::functions` of a function handle.
    pub fn function_index(&self, handle: Value) -> Option<usize> {
        match *self.data(handle) {
            Data::Function(index) => Some(index as usize),
            _ => None,
        }
    }
}

/// Anything but a global reads as `Value::NONE`, so that callers can match on an operand's opcode
/// without asking what it is first.
impl Index<Value> for Globals {
    type Output = Inst;

    #[inline]
    fn index(&self, value: Value) -> &Inst {
        static NONE: Inst = Inst::NONE;
        self.insts.get(value.global_index()).unwrap_or(&NONE)
    }
}

impl IndexMut<Value> for Globals {
    fn index_mut(&mut self, value: Value) -> &mut Inst {
        debug_assert!(value.is_global() && value.is_some());
        &mut self.insts[value.index()]
    }
}
