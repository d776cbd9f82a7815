//! What each id of the input stands for.

use crate::error::{Error, Result, bail, ensure, error};
use crate::ir::{Args, Data, Globals, Inst, Kind, Label, Op, Type, Value};
use crate::spv::{Binary, Defines, ExtSet, Instruction, Operand, decode_inst};
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, Default)]
pub struct Symbol {
    /// The index of the defining instruction.
    pub definition: u32,
    /// `Value::NONE` until the definition is lifted. A label has its block's number, as a literal.
    pub value: Value,
    pub is_function: bool,
    /// The last of its names and decorations, counted from one.
    pub notes: u32,
    /// Where a local became available: its arm, and the size of the function then.
    pub arm: Label,
    pub time: u32,
}

/// One name or decoration of an id.
#[derive(Clone, Copy)]
pub struct Note {
    pub instruction: u32,
    /// The member that `OpGroupMemberDecorate` applies it to.
    pub member: Option<u32>,
    /// The id's previous note, counted from one.
    pub previous: u32,
}

pub struct Symbols<'a> {
    pub binary: &'a Binary<'a>,
    pub notes: Vec<Note>,
    /// Ids are dense as a rule. The others are hashed, so that a huge bound costs nothing.
    dense: Vec<Option<Symbol>>,
    sparse: FxHashMap<u32, Symbol>,
}

impl<'a> Symbols<'a> {
    /// Finds every definition, so that a use can tell a later id from one that does not exist.
    pub fn new(binary: &'a Binary<'a>) -> Result<Self> {
        let mut symbols = Self {
            binary,
            notes: Vec::with_capacity(binary.first_function()),
            dense: vec![None; (binary.bound() as usize).min(binary.words().len())],
            sparse: FxHashMap::default(),
        };
        for index in 0..binary.len() {
            if let Some(id) = binary.result(index) {
                let added = symbols.add(id, index);
                added.map_err(|error| binary.blame(index, error))?;
            }
        }
        Ok(symbols)
    }

    #[inline]
    fn add(&mut self, id: u32, index: usize) -> Result {
        let is_in_bound = (1..self.binary.bound()).contains(&id);
        ensure!(is_in_bound, "id %{id} is outside the module's bound");
        let symbol = Symbol {
            definition: index as u32,
            ..Symbol::default()
        };
        let earlier = match self.dense.get_mut(id as usize) {
            Some(slot) => slot.replace(symbol),
            None => self.sparse.insert(id, symbol),
        };
        ensure!(earlier.is_none(), "id %{id} is defined twice");
        Ok(())
    }

    #[inline(always)]
    pub fn get(&mut self, id: u32) -> Result<&mut Symbol> {
        let symbol = match self.dense.get_mut(id as usize) {
            Some(slot) => slot.as_mut(),
            None => get_sparse(&mut self.sparse, id),
        };
        symbol.ok_or_else(|| undefined(id))
    }

    pub fn definition(&mut self, id: u32) -> Result<Instruction<'a>> {
        let index = self.get(id)?.definition;
        Ok(self.binary.instruction(index as usize))
    }

    /// A global that has been declared.
    #[inline]
    pub fn global(&mut self, id: u32) -> Result<Value> {
        let value = self.get(id)?.value;
        let is_declared = value.is_global() && value.is_some();
        ensure!(is_declared, "id %{id} is used before it is declared");
        Ok(value)
    }

    /// A global that may be declared later.
    pub fn forward(&mut self, globals: &mut Globals, id: u32) -> Result<Value> {
        let symbol = self.get(id)?;
        if symbol.value.is_none() {
            symbol.value = globals.add(Inst::new(Op::Forward, Type::NONE, []), Data::None);
        }
        self.global(id)
    }

    /// The result type of an instruction, or `Type::NONE` if it has none.
    #[inline]
    pub fn result_type(&mut self, globals: &Globals, source: Instruction) -> Result<Type> {
        if source.op.defines() != Some(Defines::Value) {
            return Ok(Type::NONE);
        }
        let ty = self.global(source.ty)?.as_type();
        let is_type = globals.info(ty).kind != Kind::None;
        ensure!(is_type, "id %{} is not a type", source.ty);
        Ok(ty)
    }

    /// Lifts an instruction whose operands are all global.
    pub fn global_inst(
        &mut self,
        globals: &mut Globals,
        source: Instruction,
        forward: bool,
    ) -> Result<Inst> {
        let (ty, mut args) = (self.result_type(globals, source)?, Args::new());
        let set = self.ext_set(globals, source)?;
        decode_inst(
            source,
            set,
            #[inline(always)]
            |operand| {
                args.push(match operand {
                    Operand::Id(id) if forward => self.forward(globals, id)?,
                    Operand::Id(id) => self.global(id)?,
                    Operand::Literal(word) => globals.word(word),
                    Operand::String(words) => globals.add_text(words),
                });
                Ok(())
            },
        )?;
        Ok(globals.make(source.op, ty, &args))
    }

    /// The set of an extended instruction.
    #[inline(always)]
    pub fn ext_set(&mut self, globals: &Globals, source: Instruction) -> Result<Option<ExtSet>> {
        match source.op.is_extended() {
            true => self.imported_set(globals, source.operands),
            false => Ok(None),
        }
    }

    /// Whether an instruction only describes the code, and so may stand outside blocks or among
    /// phis.
    pub fn is_debug(&mut self, globals: &Globals, source: Instruction) -> Result<bool> {
        match self.ext_set(globals, source)? {
            Some(ExtSet::LegacyDebugInfo) => {
                bail!(Unsupported, "DebugInfo is only carried inside blocks")
            }
            Some(set) => Ok(set.is_debug_info()),
            None => Ok(matches!(source.op, Op::Line | Op::NoLine)),
        }
    }

    /// Lifts a debug instruction that applies to a place in a function. A later version of its
    /// set may add operands, which are kept as far as they are global.
    pub fn marker(&mut self, globals: &mut Globals, mut source: Instruction) -> Result<Inst> {
        const REQUIRED: usize = 3;
        if self.ext_set(globals, source)? == Some(ExtSet::ShaderDebugInfo) {
            for (index, &id) in source.operands.iter().enumerate().skip(REQUIRED) {
                if !self.get(id)?.value.some().is_some_and(Value::is_global) {
                    source.operands = &source.operands[..index];
                    break;
                }
            }
            source.op = Op::ExtInst;
        }
        self.global_inst(globals, source, false)
    }

    fn imported_set(&mut self, globals: &Globals, operands: &[u32]) -> Result<Option<ExtSet>> {
        let [import, _, ..] = *operands else {
            bail!(Invalid, "an operand is missing");
        };
        let set = globals.ext_set(self.global(import)?);
        ensure!(set.is_some(), "id %{import} is no instruction set");
        Ok(set)
    }
}

#[cold]
fn get_sparse(sparse: &mut FxHashMap<u32, Symbol>, id: u32) -> Option<&mut Symbol> {
    sparse.get_mut(&id)
}

#[cold]
fn undefined(id: u32) -> Error {
    error!(Invalid, "id %{id} is not defined")
}

/// The operands of an instruction that takes no ids.
pub fn literals(globals: &mut Globals, words: &[u32]) -> Args {
    words.iter().map(|&word| globals.word(word)).collect()
}
