//! Dead element elimination: shrinks arrays of scalars and vectors to the components and elements
//! that are both written and read.
//!
//! ```text
//! vec4 t[8], with only .xz read          →   vec2 t[8]
//! float t[9], writes 0–5 and reads 0–2   →   float t[3]
//! ```
//!
//! What is dropped loads as undefined, and its stores vanish. The columns of a matrix count as an
//! array, and become one. Variables that are copied to each other shrink alike.

mod needs;
mod shrunk;

use crate::analysis::root_of;
use crate::ir::{Builder, Module, Op, Value, ValueMap};
use crate::passes::Options;
use needs::{Key, Survey, key};
use rustc_hash::FxHashMap;
use shrunk::Shrunk;

pub fn run(module: &mut Module, _: &Options) -> bool {
    let plan = Survey::of(module).plan(module);
    !plan.is_empty() && apply(module, plan)
}

/// Replaces a global of vectors, or arrays of them, by one with only some lanes. Each use must
/// load or store one vector or one known lane.
pub fn narrow_global(module: &mut Module, variable: Value, lanes: u32) {
    let globals = &module.globals;
    let levels = globals.levels(globals.code().pointee(variable));
    let arrays = levels.filter(|&ty| !globals.info(ty).has_lanes());
    let lengths = arrays.map(|ty| globals.info(ty).len).collect();
    let shrunk = Shrunk {
        lengths,
        lanes,
        variable: Value::NONE,
    };
    let plan = FxHashMap::from_iter([((Value::NONE, variable), shrunk)]);
    apply(module, plan);
    module.replace_variable(variable, None);
}

fn apply(module: &mut Module, mut plan: FxHashMap<Key, Shrunk>) -> bool {
    let globals: Vec<Value> = module.variables().collect();
    for variable in globals {
        let shrunk = plan.get_mut(&(Value::NONE, variable));
        if let Some(shrunk) = shrunk.filter(|shrunk| !shrunk.is_empty()) {
            let original = module.globals[variable];
            let inst = shrunk.declaration(&mut module.globals, original);
            shrunk.variable = module.globals.declare(inst);
            module.add_beside(variable, shrunk.variable);
        }
    }
    module.edit_trees(|b| rewrite(b, &mut plan));
    true
}

fn rewrite(b: &mut Builder, plan: &mut FxHashMap<Key, Shrunk>) -> bool {
    for variable in std::mem::take(&mut b.func.variables) {
        match plan.get_mut(&key(b.code(), variable)) {
            Some(shrunk) if shrunk.is_empty() => {}
            Some(shrunk) => {
                let inst = shrunk.declaration(b.globals, b.func[variable]);
                shrunk.variable = b.func.add(inst);
                b.func.variables.push(shrunk.variable);
            }
            None => b.func.variables.push(variable),
        }
    }
    let mut copies = ValueMap::default();
    let takes_pointer = |op: Op| op.is_access() || op == Op::AccessChain;
    b.rewrite_each(takes_pointer, |b, value| {
        let inst = &b.func[value];
        match plan.get(&key(b.code(), root_of(b.code(), inst.args[0]))) {
            Some(shrunk) if inst.op.is_access() => shrunk.redirect(b, value, &mut copies),
            Some(_) => {}
            None => b.place(value),
        }
    });
    true
}
