//! Shrinks arrays of scalars and vectors to the components and elements that are both written and
//! read.
//!
//! ```text
//! vec4 t[8], with only .xz read          →   vec2 t[8]
//! float t[9], writes 0–5 and reads 0–2   →   float t[3]
//! ```
//!
//! What is dropped loads as undefined, and its stores vanish. The columns of a matrix count as an
//! array, and become one. Variables that are copied to each other shrink alike.

use super::split::has_free_layout;
use crate::analysis::{
    ComplexUseOptions, Path, Use, all_lanes, components_read, lanes_in, module_variable_uses,
    root_of, variable_uses,
};
use crate::ir::{
    Args, Builder, Code, Effect, Globals, Inst, Kind, Label, Module, Op, Type, Value, ValueMap,
};
use crate::passes::Options;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

const SHRINKABLE: ComplexUseOptions = ComplexUseOptions {
    allow_memcpy_src: false,
    allow_memcpy_dst: false,
    allow_atomics: true,
};

pub fn run(module: &mut Module, _: &Options) -> bool {
    let mut survey = Survey::default();
    for variable in module.variables() {
        survey.add(module.globals.code(), variable);
    }
    if !survey.groups.is_empty() {
        module_variable_uses(module, has_free_layout, |code, variable, _, role| {
            survey.pin_if_complex(code, variable, role)
        });
    }
    let mut users = Vec::new();
    for index in module.trees() {
        let code = module.code(index);
        let before = survey.needs.len();
        code.func
            .variables
            .iter()
            .for_each(|&variable| survey.add(code, variable));
        if survey.needs.len() > before {
            variable_uses(code, |variable, _, role| {
                survey.pin_if_complex(code, variable, role)
            });
        }
        if !survey.needs.is_empty() {
            survey.function(code);
            users.push(index);
        }
    }
    let mut plan = survey.plan(module);
    if plan.is_empty() {
        return false;
    }
    let globals: Vec<Value> = module.variables().collect();
    for variable in globals {
        if let Some(shrunk) = plan
            .get_mut(&(Value::NONE, variable))
            .filter(|shrunk| !shrunk.is_empty())
        {
            let original = module.globals[variable].clone();
            let inst = shrunk.declaration(&mut module.globals, original);
            shrunk.variable = module.globals.declare(inst);
            module.add_beside(variable, shrunk.variable);
        }
    }
    for index in users {
        module.edit(index, |b| rewrite(b, &mut plan));
    }
    true
}

/// A variable, with its function if it is local.
type Key = (Value, Value);

fn key(code: Code, variable: Value) -> Key {
    (
        if variable.is_local() {
            code.func.handle
        } else {
            Value::NONE
        },
        variable,
    )
}

/// For each dimension: one more than the highest index that is read, and that is written.
type Reach = SmallVec<[[u32; 2]; 2]>;

#[derive(Clone)]
struct Needs {
    ty: Type,
    reach: Reach,
    /// The lanes that are read, and that are written.
    lanes: [u32; 2],
    is_pinned: bool,
    /// The needs that these have been merged into, or their own index.
    merged_into: usize,
}

#[derive(Default)]
struct Survey {
    groups: FxHashMap<Key, usize>,
    needs: Vec<Needs>,
}

/// The types of an array's levels, down to its scalar or vector.
fn levels(globals: &Globals, ty: Type) -> impl Iterator<Item = Type> {
    let inner = |&ty: &Type| {
        matches!(globals.info(ty).kind, Kind::Array | Kind::Matrix)
            .then(|| globals.info(ty).element)
    };
    std::iter::successors(Some(ty), inner)
}

impl Survey {
    fn add(&mut self, code: Code, variable: Value) {
        let ty = code.pointee(variable);
        let (depth, leaf) = levels(code.globals, ty)
            .enumerate()
            .last()
            .expect("a type is its own first level");
        let leaf = code.globals.info(leaf);
        let is_sized = levels(code.globals, ty).all(|level| code.globals.info(level).len > 0);
        let initializer = code.inst(variable).args.get(1);
        if (depth > 0 || leaf.len > 1)
            && leaf.has_lanes()
            && leaf.is_plain_data()
            && leaf.len <= 4
            && is_sized
            && has_free_layout(code, variable)
            && initializer.is_none_or(|&value| is_plain_constant(code.globals, value))
        {
            let written = if initializer.is_some() { u32::MAX } else { 0 };
            let (reach, merged_into) = (smallvec::smallvec![[0, written]; depth], self.needs.len());
            self.groups.insert(key(code, variable), merged_into);
            self.needs.push(Needs {
                ty,
                reach,
                lanes: [0, written],
                is_pinned: false,
                merged_into,
            });
        }
    }

    fn group(&self, key: Key) -> Option<usize> {
        std::iter::successors(self.groups.get(&key).copied(), |&index| {
            Some(self.needs[index].merged_into).filter(|&next| next != index)
        })
        .last()
    }

    fn group_at(&self, code: Code, pointer: Value) -> Option<usize> {
        self.group(key(code, root_of(code, pointer)))
    }

    fn pin_if_complex(&mut self, code: Code, variable: Value, role: Use) {
        if role.is_complex(SHRINKABLE)
            && let Some(group) = self.group(key(code, variable))
        {
            self.needs[group].is_pinned = true;
        }
    }

    fn function(&mut self, code: Code) {
        let mut read = None;
        let is_array_load = |value: Value| {
            value.is_local() && code.func[value].op == Op::Load && code.info(value).is_aggregate()
        };
        code.func.walk_with_phis(Label::BODY, &mut |value, inst| {
            let target = matches!(
                inst.op.effect(),
                Effect::Load | Effect::Store | Effect::Atomic
            )
            .then(|| self.group_at(code, inst.args[0]))
            .flatten();
            let mut is_copy = false;
            // An array that is loaded whole may only be stored whole, to a variable of its type.
            for &load in inst
                .args
                .iter()
                .filter(|&&arg| is_array_load(arg) && !inst.op.is_debug())
            {
                match (self.group_at(code, code.func[load].args[0]), target) {
                    (Some(source), Some(target))
                        if self.needs[source].ty == self.needs[target].ty =>
                    {
                        self.merge(source, target);
                        is_copy = true;
                    }
                    (Some(source), _) => self.needs[source].is_pinned = true,
                    _ => {}
                }
            }
            if let Some(group) = target.and_then(|_| self.group_at(code, inst.args[0])) {
                let lanes = match inst.op {
                    Op::Load if code.info(value).kind == Kind::Vector => {
                        read.get_or_insert_with(|| components_read(code))[value]
                    }
                    Op::Store => inst.args[2].number(),
                    _ => u32::MAX,
                };
                self.needs[group].note(code, inst, lanes, is_copy || is_array_load(value));
            }
        });
    }

    fn merge(&mut self, a: usize, b: usize) {
        let (kept, gone) = (a.min(b), self.needs[a.max(b)].clone());
        self.needs[a.max(b)].merged_into = kept;
        let kept = &mut self.needs[kept];
        kept.is_pinned |= gone.is_pinned;
        kept.lanes = [0, 1].map(|side| kept.lanes[side] | gone.lanes[side]);
        for (reach, other) in kept.reach.iter_mut().zip(gone.reach) {
            *reach = [0, 1].map(|side| reach[side].max(other[side]));
        }
    }

    fn plan(&self, module: &Module) -> FxHashMap<Key, Shrunk> {
        let globals = &module.globals;
        let shrink = |&key: &Key| {
            let needs = &self.needs[self.group(key)?];
            let old: SmallVec<[u32; 4]> = levels(globals, needs.ty)
                .map(|level| globals.info(level).len)
                .collect();
            let lengths: SmallVec<_> = needs
                .reach
                .iter()
                .zip(&old)
                .map(|([read, written], old)| *read.min(written).min(old))
                .collect();
            let all = all_lanes(old[lengths.len()]);
            let lanes = needs.lanes[0] & needs.lanes[1] & all;
            let is_used = needs.lanes != [0, 0];
            let is_smaller = lanes != all || lengths[..] != old[..lengths.len()];
            (is_used && is_smaller && !needs.is_pinned).then_some((
                key,
                Shrunk {
                    lengths,
                    lanes,
                    variable: Value::NONE,
                },
            ))
        };
        self.groups.keys().filter_map(shrink).collect()
    }
}

impl Needs {
    fn note(&mut self, code: Code, access: &Inst, mut lanes: u32, is_copy: bool) {
        let path = Path::of(code, access.args[0]);
        let sides = [access.op != Op::Store, access.op != Op::Load];
        let is_whole = path.indices.len() < self.reach.len();
        self.is_pinned |= !access.memory_operands().is_empty()
            && access.op.effect() != Effect::Atomic
            && is_whole
            || is_whole && !is_copy && !is_plain_constant(code.globals, access.args[1]);
        for (depth, reach) in self.reach.iter_mut().enumerate() {
            match path
                .indices
                .get(depth)
                .map(|&index| code.globals.index(index))
            {
                // Neither side can be cut below what a dynamic index reaches, or a copy names.
                Some(None) => *reach = [u32::MAX; 2],
                Some(Some(index)) => (0..2)
                    .filter(|&side| sides[side] || is_copy)
                    .for_each(|side| reach[side] = reach[side].max(index.saturating_add(1))),
                None if is_copy => {}
                None => reach[1] = u32::MAX,
            }
        }
        match path
            .indices
            .get(self.reach.len())
            .map(|&index| code.globals.index(index))
        {
            Some(None) => self.lanes = [u32::MAX; 2],
            Some(Some(lane)) => lanes = 1u32.unbounded_shl(lane),
            None => {}
        }
        (0..2)
            .filter(|&side| sides[side] && !is_copy)
            .for_each(|side| self.lanes[side] |= lanes);
    }
}

fn is_plain_constant(globals: &Globals, value: Value) -> bool {
    globals.is_constant(value)
        && globals[value]
            .args
            .iter()
            .all(|&part| is_plain_constant(globals, part))
}

struct Shrunk {
    lengths: SmallVec<[u32; 2]>,
    lanes: u32,
    /// The new variable, once there is one.
    variable: Value,
}

impl Shrunk {
    fn is_empty(&self) -> bool {
        self.lanes == 0 || self.lengths.contains(&0)
    }

    /// What becomes of a type that lies `depth` levels into the variable.
    fn ty(&self, globals: &mut Globals, old: Type, depth: usize) -> Type {
        let leaf = levels(globals, old)
            .last()
            .expect("a type is its own first level");
        let leaf = globals.vector_type(globals.lane_type(leaf), self.lanes.count_ones());
        self.lengths[depth..]
            .iter()
            .rfold(leaf, |element, &length| {
                let length = globals.uint(length);
                globals.array_type(element, length)
            })
    }

    fn constant(&self, globals: &mut Globals, old: Value, depth: usize) -> Value {
        let ty = self.ty(globals, globals[old].ty, depth);
        if globals[old].op != Op::ConstantComposite {
            return if globals[old].ty == ty {
                old
            } else {
                globals.null(ty)
            };
        }
        let parts = globals[old].args.clone();
        let parts: Args = match self.lengths.get(depth) {
            Some(&length) => parts[..length as usize]
                .iter()
                .map(|&part| self.constant(globals, part, depth + 1))
                .collect(),
            None => lanes_in(self.lanes)
                .map(|lane| parts[lane as usize])
                .collect(),
        };
        if globals.info(ty).kind == Kind::Scalar {
            parts[0]
        } else {
            globals.composite(ty, &parts)
        }
    }

    fn declaration(&self, globals: &mut Globals, mut inst: Inst) -> Inst {
        let pointer = *globals.info(inst.ty);
        let pointee = self.ty(globals, pointer.element, 0);
        inst.ty = globals.pointer_type(pointer.class, pointee);
        if let Some(initializer) = inst.args.get_mut(1) {
            *initializer = self.constant(globals, *initializer, 0);
        }
        inst
    }

    /// Where a lane is among those that are kept.
    fn position(&self, lane: u32) -> Option<u32> {
        (self.lanes.unbounded_shr(lane) & 1 != 0)
            .then(|| (self.lanes & all_lanes(lane)).count_ones())
    }

    /// The new pointer for a path, unless that leads to something dropped.
    fn pointer(&self, b: &mut Builder, path: &Path) -> Option<Value> {
        let mut pointer = self.variable.some()?;
        for (depth, &old) in path.indices.iter().enumerate() {
            let index = match (self.lengths.get(depth), b.globals.index(old)) {
                (_, None) => old,
                (Some(&length), Some(index)) => (index < length).then_some(old)?,
                (None, Some(lane)) => b.globals.uint(self.position(lane)?),
            };
            pointer = b.deref(pointer, index).unwrap_or(pointer);
        }
        Some(pointer)
    }

    fn redirect(&self, b: &mut Builder, access: Value, copies: &mut ValueMap<Value>) {
        let mut inst = b.func[access].clone();
        let path = Path::of(b.code(), inst.args[0]);
        let (depth, old_type) = (path.indices.len(), b.code().pointee(inst.args[0]));
        let old = *b.globals.info(old_type);
        let Some(pointer) = self.pointer(b, &path) else {
            if inst.ty.is_some() {
                let undef = b.globals.undef(inst.ty);
                b.replace(access, undef);
            }
            return;
        };
        inst.args[0] = pointer;
        if inst.op != Op::Store {
            inst.ty = if inst.op == Op::Load {
                b.code().pointee(pointer)
            } else {
                inst.ty
            };
            let mut result = b.insert(inst);
            if old.is_aggregate() {
                return copies[access] = result;
            } else if old.kind == Kind::Vector {
                let picks: SmallVec<[u32; 4]> = (0..old.len)
                    .map(|lane| self.position(lane).unwrap_or(0))
                    .collect();
                result = b.swizzle(result, &picks);
            }
            return b.replace(access, result);
        }
        let data = inst.args[1];
        if old.kind == Kind::Vector {
            let mask = lanes_in(inst.args[2].number() & self.lanes)
                .filter_map(|lane| self.position(lane))
                .fold(0, |mask, lane| mask | 1 << lane);
            if mask == 0 {
                return;
            }
            inst.args[1] = b.swizzle(data, &lanes_in(self.lanes).collect::<SmallVec<[u32; 4]>>());
            inst.args[2] = if mask == all_lanes(self.lanes.count_ones()) {
                Inst::WHOLE
            } else {
                Value::literal(mask)
            };
        } else if old.is_aggregate() {
            inst.args[1] = match b.globals.is_constant(data) {
                true => self.constant(b.globals, data, depth),
                false if data.is_local() => copies[data],
                false => return,
            };
        }
        b.insert(inst);
    }
}

fn rewrite(b: &mut Builder, plan: &mut FxHashMap<Key, Shrunk>) -> bool {
    for variable in std::mem::take(&mut b.func.variables) {
        match plan.get_mut(&key(b.code(), variable)) {
            Some(shrunk) if shrunk.is_empty() => {}
            Some(shrunk) => {
                let inst = shrunk.declaration(b.globals, b.func[variable].clone());
                shrunk.variable = b.func.add(inst);
                b.func.variables.push(shrunk.variable);
            }
            None => b.func.variables.push(variable),
        }
    }
    let mut copies = ValueMap::default();
    b.rewrite_tree(Label::BODY, &mut |b, value| {
        let inst = &b.func[value];
        let is_access = matches!(
            inst.op.effect(),
            Effect::Load | Effect::Store | Effect::Atomic
        );
        let shrunk = (is_access || inst.op == Op::AccessChain)
            .then(|| plan.get(&key(b.code(), root_of(b.code(), inst.args[0]))));
        match shrunk.flatten() {
            Some(shrunk) if is_access => shrunk.redirect(b, value, &mut copies),
            Some(_) => {}
            None => b.place(value),
        }
    });
    true
}
