//! The smaller shape of a variable, and the accesses to it.

use crate::analysis::{Path, all_lanes, lanes_in, mask_of};
use crate::ir::{Args, Builder, Globals, Inst, Kind, Op, Operands, Type, Value, ValueMap};
use smallvec::SmallVec;

pub struct Shrunk {
    pub lengths: SmallVec<[u32; 2]>,
    pub lanes: u32,
    /// The new variable, once there is one.
    pub variable: Value,
}

impl Shrunk {
    pub fn is_empty(&self) -> bool {
        self.lanes == 0 || self.lengths.contains(&0)
    }

    /// What becomes of a type that lies `depth` levels into the variable.
    fn ty(&self, globals: &mut Globals, old: Type, depth: usize) -> Type {
        let leaf = globals.leaf_type(old);
        let leaf = globals.vector_type(globals.lane_type(leaf), self.lanes.count_ones());
        let lengths = self.lengths[depth..].iter();
        lengths.rfold(leaf, |element, &length| {
            let length = globals.uint(length);
            globals.array_type(element, length)
        })
    }

    fn constant(&self, globals: &mut Globals, old: Value, depth: usize) -> Value {
        let ty = self.ty(globals, globals[old].ty, depth);
        if globals[old].op != Op::ConstantComposite {
            let fits = globals[old].ty == ty;
            return if fits { old } else { globals.null(ty) };
        }
        let parts = globals.copy_args(old);
        let shrink = |&part: &Value| self.constant(globals, part, depth + 1);
        let parts = match self.lengths.get(depth) {
            Some(&length) => Args::from_iter(parts[..length as usize].iter().map(shrink)),
            None => Args::from_iter(lanes_in(self.lanes).map(|lane| parts[lane as usize])),
        };
        if globals.info(ty).kind == Kind::Scalar {
            parts[0]
        } else {
            globals.composite(ty, &parts)
        }
    }

    pub fn declaration(&self, globals: &mut Globals, mut inst: Inst) -> Inst {
        let pointer = *globals.info(inst.ty);
        let pointee = self.ty(globals, pointer.element, 0);
        inst.ty = globals.pointer_type(pointer.class, pointee);
        if let [class, initializer, _] = inst.args.head()
            && initializer.is_some()
        {
            inst.args = Operands::new([class, self.constant(globals, initializer, 0)]);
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

    pub fn redirect(&self, b: &mut Builder, access: Value, copies: &mut ValueMap<Value>) {
        let inst = b.func[access];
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
        let mut inst = b.func.with_arg(inst, 0, pointer);
        if inst.op != Op::Store {
            if inst.op == Op::Load {
                inst.ty = b.code().pointee(pointer);
            }
            let mut result = b.insert(inst);
            if old.is_aggregate() {
                return copies[access] = result;
            } else if old.kind == Kind::Vector {
                let picks = (0..old.len).map(|lane| self.position(lane).unwrap_or(0));
                result = b.swizzle(result, &picks.collect::<SmallVec<[u32; 4]>>());
            }
            return b.replace(access, result);
        }
        let [_, mut data, mut mask] = inst.args.head();
        if old.kind == Kind::Vector {
            let written = lanes_in(mask.number() & self.lanes);
            let lanes = mask_of(written.filter_map(|lane| self.position(lane)));
            if lanes == 0 {
                return;
            }
            data = b.swizzle(data, &lanes_in(self.lanes).collect::<SmallVec<[u32; 4]>>());
            mask = Inst::write_mask(lanes, self.lanes.count_ones());
        } else if old.is_aggregate() {
            data = match b.globals.is_constant(data) {
                true => self.constant(b.globals, data, depth),
                false if data.is_local() => copies[data],
                false => return,
            };
        }
        let store = b.insert(inst);
        b.func
            .edit_args(store, |args| args[1..3].copy_from_slice(&[data, mask]));
    }
}
