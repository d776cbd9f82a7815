//! Learns how the parts of aggregate variables are accessed, and decides where to split them.

use crate::analysis::{ComplexUseOptions, Path, Use, has_free_layout};
use crate::ir::{Code, Globals, Inst, Kind, Traits, Type, Value};
use rustc_hash::FxHashMap;

/// The most pieces that one load or store of a whole aggregate may turn into.
const MAX_EXPANSION: u64 = 64;

const TYPE_CHECKED: &str = "derefs are type-checked";

/// One level of a variable's type. All the elements of an array share a shape.
#[derive(Default)]
pub struct Shape {
    pub cut: Cut,
    parts: FxHashMap<u32, Shape>,
    is_accessed_whole: bool,
    is_indexed_dynamically: bool,
    /// Whether a store or a dynamic index lies further in, either of which keeps this from SSA.
    is_entered: bool,
    /// The parts that are read and written. Those past the last bit count as read.
    read: u64,
    written: u64,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Cut {
    /// It stays in one piece.
    #[default]
    None,
    /// Each member or element goes its own way.
    Apart,
    /// It stays an array, but around each piece of its elements.
    Through,
}

/// The shapes of the candidates. A variable with a complex use has `None`.
#[derive(Default)]
pub struct Shapes(pub FxHashMap<Value, Option<Shape>>);

impl Shapes {
    pub fn note_use(&mut self, code: Code, variable: Value, user: &Inst, role: Use) {
        if !code.globals.info(code.pointee(variable)).is_aggregate() {
            return;
        }
        let new_shape = || has_free_layout(code, variable).then(Shape::default);
        let entry = self.0.entry(variable).or_insert_with(new_shape);
        // An alignment holds for the whole, and not for each piece.
        if role.is_complex(ComplexUseOptions::RESHAPING)
            || role != Use::Atomic && code.is_aligned(user)
        {
            *entry = None;
        }
        if let Some(shape) = entry {
            let path = Path::of(code, user.args[0]);
            shape.note_access(code.globals, code.pointee(variable), &path.indices, role);
        }
    }

    /// Keeps the variables that are worth splitting.
    pub fn decide(self, code: Code) -> FxHashMap<Value, Shape> {
        let decide = |(variable, shape): (Value, Option<Shape>)| {
            let mut shape = shape?;
            let context = Context {
                can_reach_ssa: variable.is_local(),
                is_accessed_whole: false,
                is_read_whole: false,
            };
            shape.decide(code.globals, code.pointee(variable), context);
            (shape.cut != Cut::None).then_some((variable, shape))
        };
        self.0.into_iter().filter_map(decide).collect()
    }
}

#[derive(Clone, Copy)]
struct Context {
    can_reach_ssa: bool,
    is_accessed_whole: bool,
    is_read_whole: bool,
}

impl Shape {
    /// The shape of part `index`, if anything is known about it.
    pub fn part(&self, kind: Kind, index: u32) -> Option<&Shape> {
        self.parts
            .get(&if kind == Kind::Struct { index } else { 0 })
    }

    /// Returns whether the access keeps the level above from SSA.
    fn note_access(&mut self, globals: &Globals, ty: Type, indices: &[Value], role: Use) -> bool {
        let info = globals.info(ty);
        let index = indices.first().and_then(|&index| globals.index(index));
        let parts = index.map_or(u64::MAX, |index| 1u64.unbounded_shl(index));
        self.read |= if role == Use::Store { 0 } else { parts };
        self.written |= if role == Use::Load { 0 } else { parts };
        let Some((&first, rest)) = indices.split_first().filter(|_| info.is_aggregate()) else {
            self.is_accessed_whole = true;
            return role != Use::Load;
        };
        self.is_indexed_dynamically |= index.is_none();
        let member = index.filter(|_| info.kind == Kind::Struct);
        let part = self.parts.entry(member.unwrap_or(0)).or_default();
        let part_type = globals.indexed_type(ty, first).expect(TYPE_CHECKED);
        let enters = part.note_access(globals, part_type, rest, role) || index.is_none();
        self.is_entered |= enters;
        enters
    }

    /// A split pays when pieces reach SSA or die. Returns how many pieces there are.
    fn decide(&mut self, globals: &Globals, ty: Type, outer: Context) -> u64 {
        let info = globals.info(ty);
        let stays_array =
            info.kind != Kind::Struct && (self.is_indexed_dynamically || info.len == 0);
        let context = Context {
            can_reach_ssa: outer.can_reach_ssa && !stays_array,
            is_accessed_whole: outer.is_accessed_whole || self.is_accessed_whole,
            is_read_whole: outer.is_read_whole || self.is_accessed_whole && self.read == u64::MAX,
        };
        let is_divisible = info.is_aggregate() && !info.traits.contains(Traits::STORAGE_ONLY);
        if !is_divisible || stays_array && (context.is_accessed_whole || info.kind == Kind::Matrix)
        {
            return 1;
        }
        let mut pieces = u64::from(info.len);
        let copies = match info.kind {
            Kind::Struct => 1,
            _ => u64::from(info.len),
        };
        for (&index, part) in &mut self.parts {
            let part_type = globals.part_type(ty, index).expect(TYPE_CHECKED);
            let added = part.decide(globals, part_type, context) - 1;
            pieces = pieces.saturating_add(copies.saturating_mul(added));
        }
        let all_parts = u64::MAX.unbounded_shr(64u32.saturating_sub(info.len));
        let has_dead_part = !context.is_read_whole && self.written & !self.read & all_parts != 0;
        let has_cut_part = self.parts.values().any(|part| part.cut != Cut::None);
        let pays = has_dead_part || has_cut_part || context.can_reach_ssa && self.is_entered;
        let is_affordable = !context.is_accessed_whole || pieces <= MAX_EXPANSION;
        self.cut = match stays_array {
            true if has_cut_part => Cut::Through,
            false if pays && info.len > 0 && is_affordable => Cut::Apart,
            _ => Cut::None,
        };
        if self.cut == Cut::Apart { pieces } else { 1 }
    }
}
