//! Array copy propagation: reads a local array that never changes from where its contents came
//! from.
//!
//! ```text
//! t = uniforms.a; t[i]            →   uniforms.a[i]
//! t = x; u = x; t[i] + u[j]       →   t = x; t[i] + t[j]
//! loop { t = K; t[i] }; u = K     →   one variable, with K as its initializer
//! ```
//!
//! Front ends make such a copy each time that they index a value dynamically.

use crate::analysis::{Path, Use, is_repeatable, root_of, takes_uniform_indices};
use crate::ir::{Args, Builder, Code, Flags, Kind, Label, LabelMap, Op, Traits, Value};
use crate::passes::Options;
use rustc_hash::FxHashMap;

/// A constant is one instruction, which holds 65,535 words.
const MAX_PARTS: usize = 1 << 15;

pub fn run(b: &mut Builder, _: &Options) -> bool {
    let is_candidate = |&&variable: &&Value| {
        let inst = &b.func[variable];
        let info = b.globals.info(b.code().pointee(variable));
        inst.op == Op::Variable
            && !inst.flags.contains(Flags::VOLATILE)
            && info.is_aggregate()
            && (Traits::HANDLE | Traits::MATRIX).contains(info.traits)
    };
    let candidates = b.func.variables.iter().filter(is_candidate);
    let arrays = candidates.map(|&variable| (variable, Array::default()));
    let mut survey = Survey {
        arrays: arrays.collect(),
        ..Survey::default()
    };
    survey.drop_computed_arrays(b.code());
    if survey.arrays.is_empty() {
        return false;
    }
    survey.arm(b.code(), Label::BODY);
    let plan = survey.plan(b);
    if plan.sources.is_empty() {
        return false;
    }
    let is_access = |op| matches!(op, Op::Load | Op::Store);
    b.rewrite_each(is_access, |b, value| plan.redirect(b, value));
    b.prepend(|b| {
        for &(constant, variable) in &plan.initialized {
            b.store(variable, constant);
        }
    });
    true
}

#[derive(Default)]
struct Array {
    /// The stores, each with its arm.
    stores: Vec<(Value, Label)>,
    /// Whether a load may come before the first store.
    is_read_early: bool,
    /// Whether a load takes an aggregate, whose type depends on the layout of the memory.
    has_wide_loads: bool,
    /// Whether a load has an index that may differ between invocations.
    has_varying_indices: bool,
    /// An array that was given the same value by a store which always comes before this one's.
    twin: Value,
}

#[derive(Default)]
struct Survey {
    arrays: FxHashMap<Value, Array>,
    /// The last array that each value has been stored to.
    holders: FxHashMap<Value, Value>,
    is_open: LabelMap<bool>,
}

#[derive(Default)]
struct Plan {
    /// Where each array is to be read from.
    sources: FxHashMap<Value, Value>,
    /// Each constant, with the variable that it initializes.
    initialized: Vec<(Value, Value)>,
}

impl Survey {
    /// Most arrays are filled with computed parts, which their stores alone show.
    fn drop_computed_arrays(&mut self, code: Code) {
        if self.arrays.is_empty() {
            return;
        }
        for store in code.func.all(Op::Store) {
            let [pointer, data] = [0, 1].map(|index| code.func.args(store)[index]);
            if data.is_local() && code.inst(pointer).op == Op::AccessChain {
                self.arrays.remove(&root_of(code, pointer));
            }
        }
    }

    fn arm(&mut self, code: Code, arm: Label) {
        self.is_open[arm] = true;
        for &value in code.func[arm].phis.iter().chain(&code.func[arm].insts) {
            let inst = &code.func[value];
            if !inst.op.is_numeric() && inst.op != Op::AccessChain && !inst.op.is_debug() {
                for (index, &arg) in code.args_of(inst).iter().enumerate() {
                    if arg.is_local() && code.info(arg).kind == Kind::Pointer {
                        self.note_use(code, root_of(code, arg), value, Use::of(inst, index), arm);
                    }
                }
            }
            for &inner in code.func.arms(value) {
                self.arm(code, inner);
            }
        }
        self.is_open[arm] = false;
    }

    fn is_stored(&self, variable: &Value) -> bool {
        let array = self.arrays.get(variable);
        let first = array.and_then(|array| array.stores.first());
        first.is_some_and(|&(_, arm)| self.is_open[arm])
    }

    fn note_use(&mut self, code: Code, variable: Value, user: Value, role: Use, arm: Label) {
        let (inst, is_stored) = (&code.func[user], self.is_stored(&variable));
        let is_whole_store = role == Use::Store && inst.args[0] == variable;
        let holder = is_whole_store.then(|| self.holders.insert(inst.args[1], variable));
        let is_alike = |twin| precision(code, twin) == precision(code, variable);
        let is_usable = |&twin: &Value| self.is_stored(&twin) && is_alike(twin);
        let twin = holder.flatten().filter(is_usable);
        let Some(array) = self.arrays.get_mut(&variable) else {
            return;
        };
        match role {
            Use::Load if !inst.has_memory_operands() => {
                array.is_read_early |= !is_stored;
                array.has_wide_loads |= matches!(code.info(user).kind, Kind::Array | Kind::Struct);
                array.has_varying_indices |= has_varying_index(code, inst.args[0]);
            }
            Use::Store if inst.as_store().is_whole() => {
                array.stores.push((user, arm));
                array.twin = twin.unwrap_or_default();
            }
            _ => drop(self.arrays.remove(&variable)),
        }
    }

    fn plan(&self, b: &mut Builder) -> Plan {
        let mut plan = Plan::default();
        let mut tables = FxHashMap::default();
        for variable in b.func.variables.clone() {
            let Some(array) = self.arrays.get(&variable) else {
                continue;
            };
            if let Some(constant) = array.constant(b, variable) {
                let key = (constant, precision(b.code(), variable));
                let table = *tables.entry(key).or_insert(variable);
                let is_initialized = matches!(array.stores[..], [(store, Label::BODY)] if b.func[store].args[0] == table);
                if !is_initialized && plan.sources.insert(table, table).is_none() {
                    plan.initialized.push((constant, table));
                }
                plan.sources
                    .extend((table != variable).then_some((variable, table)));
            } else if let Some(source) = self.source(b.code(), variable) {
                plan.sources.insert(variable, source);
            }
        }
        plan
    }

    /// The value that an array has wherever it is read.
    fn contents(&self, code: Code, variable: Value) -> Option<Value> {
        let array = self.arrays.get(&variable)?;
        let &[(store, _)] = &array.stores[..] else {
            return None;
        };
        let store = code.func.args(store);
        (store[0] == variable && !array.is_read_early).then_some(store[1])
    }

    fn source(&self, code: Code, variable: Value) -> Option<Value> {
        let (contents, array) = (self.contents(code, variable)?, &self.arrays[&variable]);
        let mut origin = code.inst(contents);
        if origin.op == Op::CopyLogical && !array.has_wide_loads {
            origin = code.inst(origin.args[0]);
        }
        if origin.op == Op::Load && is_repeatable(code, origin) {
            let flags = origin.flags | code.inst(origin.args[0]).flags;
            let is_plain = !origin.has_memory_operands() && !flags.contains(Flags::NON_UNIFORM);
            let pointee = code.pointee(origin.args[0]);
            let is_alike = code.globals.match_logically(pointee, code.ty(contents));
            // A copy of images is not legal, so whoever indexes one knows that it will go.
            let takes_indices = !array.has_varying_indices
                || !takes_uniform_indices(code, origin.args[0])
                || code.info(contents).traits.contains(Traits::HANDLE);
            return (is_plain && is_alike && takes_indices).then_some(origin.args[0]);
        }
        let twin = |&variable: &Value| {
            let twin = self.arrays[&variable].twin.some()?;
            self.contents(code, twin).map(|_| twin)
        };
        let first = std::iter::successors(twin(&variable), twin).last()?;
        self.source(code, first).is_none().then_some(first)
    }
}

fn precision(code: Code, variable: Value) -> Flags {
    code.inst(variable).flags & Flags::RELAXED
}

/// Whether a chain of derefs picks from an array by anything but a constant.
fn has_varying_index(code: Code, pointer: Value) -> bool {
    let deref = code.inst(pointer);
    deref.op == Op::AccessChain
        && (deref.args[1].is_local()
            && code.globals.info(code.pointee(deref.args[0])).kind == Kind::Array
            || has_varying_index(code, deref.args[0]))
}

impl Array {
    /// The constant that all stores agree on, whole or element by element.
    fn constant(&self, b: &mut Builder, variable: Value) -> Option<Value> {
        let ty = b.code().pointee(variable);
        let operands = |&(store, _): &(Value, Label)| [0, 1].map(|index| b.func.args(store)[index]);
        let stores = self.stores.iter().map(operands);
        let [_, first] = stores.clone().next()?;
        let stores_constant = |[_, value]: [Value; 2]| b.globals.is_constant(value);
        if !stores.clone().all(stores_constant) {
            return None;
        }
        if stores.clone().all(|store| store == [variable, first]) {
            return Some(first);
        }
        let len = b.globals.info(ty).len as usize;
        let can_be_filled = (1..=self.stores.len().min(MAX_PARTS)).contains(&len);
        let mut parts = Args::from_elem(Value::NONE, can_be_filled.then_some(len)?);
        for [pointer, value] in stores {
            let [index] = Path::of(b.code(), pointer).indices[..] else {
                return None;
            };
            let part = parts.get_mut(b.globals.index(index)? as usize)?;
            *part = (part.is_none() || *part == value).then_some(value)?;
        }
        (!parts.contains(&Value::NONE)).then(|| b.globals.composite(ty, &parts))
    }
}

impl Plan {
    fn redirect(&self, b: &mut Builder, value: Value) {
        let inst = &b.func[value];
        let path = Path::of(b.code(), inst.pointer());
        if let Some(&source) = self.sources.get(&path.root) {
            if inst.op == Op::Store {
                return;
            }
            let step = |pointer, &index| {
                b.deref(pointer, index)
                    .expect("the source has the array's shape")
            };
            let pointer = path.indices.iter().fold(source, step);
            if pointer != source {
                let inherited = b.inst(b.func[value].args[0]).flags & Flags::NON_UNIFORM;
                b.func[pointer].flags |= inherited;
            }
            b.func.set_arg(value, 0, pointer);
        }
        b.place(value);
    }
}
