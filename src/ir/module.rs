//! A whole module.

use super::{Builder, Code, Data, Flags, Function, Globals, Inst, Op, Type, Value};
use crate::spv::{Version, words_from_string};

#[derive(Clone)]
pub struct Module {
    pub generator: u32,
    pub globals: Globals,
    pub functions: Vec<Function>,
    pub entry_points: Vec<EntryPoint>,
    /// The instructions before the types that have no result: extensions, the memory model,
    /// execution modes and source text.
    pub preamble: Vec<Inst>,
    /// Globals that are written even if nothing uses them.
    pub kept: Vec<Value>,
    /// Non-semantic instructions that follow a function, and so may refer to it.
    pub epilogue: Vec<Value>,
}

#[derive(Clone)]
pub struct EntryPoint {
    pub model: u32,
    pub function: Value,
    pub name: Value,
    pub interface: Vec<Value>,
}

impl Module {
    pub fn code(&self, function: usize) -> Code<'_> {
        Code {
            globals: &self.globals,
            func: &self.functions[function],
        }
    }

    pub fn variables(&self) -> impl Iterator<Item = Value> + Clone {
        let is_variable = |&global: &Value| self.globals[global].op == Op::Variable;
        self.kept.iter().copied().filter(is_variable)
    }

    /// The lists that a global variable may be in: each entry point's interface, and `kept`.
    fn variable_lists(&mut self) -> impl Iterator<Item = &mut Vec<Value>> {
        let entries = self.entry_points.iter_mut();
        let interfaces = entries.map(|entry| &mut entry.interface);
        interfaces.chain([&mut self.kept])
    }

    /// Makes a global variable part of the module, and of every interface that `original` is in.
    pub fn add_beside(&mut self, original: Value, variable: Value) {
        for list in self.variable_lists() {
            if list.contains(&original) && !list.contains(&variable) {
                list.push(variable);
            }
        }
    }

    /// Takes a variable out of the module and its interfaces. `private` joins where it must be listed.
    pub fn replace_variable(&mut self, variable: Value, private: Option<Value>) {
        match private {
            Some(private) if self.globals.target.version >= Version::V1_4 => {
                self.add_beside(variable, private)
            }
            _ => self.kept.extend(private),
        }
        for list in self.variable_lists() {
            list.retain(|&global| global != variable);
        }
    }

    pub fn require_extension(&mut self, name: &str) {
        let is_there =
            |inst: &Inst| inst.op == Op::Extension && self.globals.text(inst.args[0]) == name;
        if !self.preamble.iter().any(is_there) {
            let text = self.globals.add_text(&words_from_string(name));
            let extension = Inst::new(Op::Extension, Type::NONE, [text]);
            self.preamble.push(extension);
        }
    }

    pub fn remove_extension(&mut self, name: &str) {
        self.preamble
            .retain(|inst| inst.op != Op::Extension || self.globals.text(inst.args[0]) != name);
    }

    pub fn builder(&mut self, function: usize) -> Builder<'_> {
        Builder::new(&mut self.globals, &mut self.functions[function])
    }

    /// Runs `change`, which says whether it did anything, and applies the replacements it made.
    pub fn edit(&mut self, function: usize, change: impl FnOnce(&mut Builder) -> bool) -> bool {
        self.builder(function).edit(change)
    }

    /// For a change to the globals or the target that may matter to any instruction.
    pub fn touch_all(&mut self) {
        self.functions.iter_mut().for_each(Function::touch_all);
    }

    /// The indices of the functions that passes may work on.
    pub fn trees(&self) -> Vec<usize> {
        let is_tree = |&index: &usize| self.functions[index].is_tree();
        (0..self.functions.len()).filter(is_tree).collect()
    }

    /// The code of each of the `trees`.
    pub fn tree_codes(&self) -> impl Iterator<Item = Code<'_>> {
        self.trees().into_iter().map(|index| self.code(index))
    }

    /// Like `edit`, for each of the `trees`. Returns whether any has changed.
    pub fn edit_trees(&mut self, mut change: impl FnMut(&mut Builder) -> bool) -> bool {
        let trees = self.trees().into_iter();
        trees.fold(false, |any, index| any | self.edit(index, &mut change))
    }

    pub fn is_entry_point(&self, handle: Value) -> bool {
        self.globals[handle].flags.contains(Flags::ENTRY_POINT)
    }

    pub fn retain_functions(&mut self, mut keep: impl FnMut(Value) -> bool) {
        for func in &self.functions {
            self.globals.set_data(func.handle, Data::None);
        }
        self.functions.retain(|func| keep(func.handle));
        for (func, index) in self.functions.iter().zip(0..) {
            self.globals.set_data(func.handle, Data::Function(index));
        }
    }
}
