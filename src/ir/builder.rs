//! Creates instructions, and places them in the arms under construction.

use super::{
    Args, Class, Code, Effect, Flags, Function, Globals, Inst, Kind, Label, Loc, Op, Operands,
    Type, TypeInfo, Value,
};
use smallvec::SmallVec;

pub struct Builder<'a> {
    pub globals: &'a mut Globals,
    pub func: &'a mut Function,
    /// The location that new instructions get.
    pub loc: Loc,
    /// The instructions of all arms under construction, the innermost last.
    placed: Vec<Value>,
    /// Where the innermost arm starts in `placed`.
    start: usize,
}

/// An arm whose construction waits for an inner one.
#[must_use]
pub struct Suspended(usize);

impl<'a> Builder<'a> {
    pub fn new(globals: &'a mut Globals, func: &'a mut Function) -> Self {
        Self {
            globals,
            func,
            loc: Loc::NONE,
            placed: Vec::new(),
            start: 0,
        }
    }

    /// Runs a pass, which says whether it did anything, and applies the replacements it made.
    pub fn edit(&mut self, pass: impl FnOnce(&mut Self) -> bool) -> bool {
        self.loc = Loc::NONE;
        let changed = pass(self);
        self.func.apply_replacements();
        if changed {
            self.func.note_change();
        }
        changed
    }

    #[inline]
    pub fn code(&self) -> Code<'_> {
        Code {
            globals: self.globals,
            func: self.func,
        }
    }

    #[inline]
    pub fn inst(&self, value: Value) -> &Inst {
        self.code().inst(value)
    }

    #[inline]
    pub fn ty(&self, value: Value) -> Type {
        self.code().ty(value)
    }

    #[inline]
    pub fn info(&self, value: Value) -> TypeInfo {
        *self.code().info(value)
    }

    /// Starts an arm inside the one under construction, which waits until `close`.
    #[inline]
    pub fn open(&mut self) -> Suspended {
        if self.placed.capacity() == 0 {
            self.placed.reserve(self.func.value_count().max(64));
        }
        Suspended(std::mem::replace(&mut self.start, self.placed.len()))
    }

    /// Makes `arm` hold what has been placed since `open`.
    #[inline]
    pub fn close(&mut self, arm: Label, outer: Suspended) {
        let (insts, placed) = (&mut self.func[arm].insts, &self.placed[self.start..]);
        match insts.get_mut(..placed.len()) {
            Some(room) => {
                room.copy_from_slice(placed);
                insts.truncate(placed.len());
            }
            None => *insts = SmallVec::from_slice(placed),
        }
        self.placed.truncate(self.start);
        self.start = outer.0;
    }

    /// Makes `arm` hold what `fill` places.
    #[inline]
    pub fn build<T>(&mut self, arm: Label, fill: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.open();
        let result = fill(self);
        self.close(arm, outer);
        result
    }

    /// Puts what `fill` places at the start of the function.
    pub fn prepend(&mut self, fill: impl FnOnce(&mut Self)) {
        let insts = std::mem::take(&mut self.func[Label::BODY].insts);
        self.loc = Loc::NONE;
        self.build(Label::BODY, |b| {
            fill(b);
            b.place_all(&insts);
        });
    }

    /// Gives the function the type that goes with its parameters and this result.
    pub fn retype(&mut self, result: Type) {
        let params = self.func.params.iter().map(|&param| self.func[param].ty);
        let signature = Args::from_iter([result].into_iter().chain(params).map(Value::from));
        let globals = &mut *self.globals;
        let ty = globals.intern(Op::TypeFunction, Type::NONE, &signature);
        let header = &mut globals[self.func.handle];
        if header.ty != result {
            header.flags = Flags::empty();
        }
        (header.ty, header.args) = (result, Operands::new([header.args[0], ty]));
    }

    /// Whether the arm under construction has its terminator.
    #[inline]
    pub fn is_terminated(&self) -> bool {
        self.placed.len() > self.start
            && self.func[self.placed[self.placed.len() - 1]].op.effect() == Effect::Terminator
    }

    /// What the arm under construction holds so far.
    pub fn placed(&self) -> &[Value] {
        &self.placed[self.start..]
    }

    /// Takes the last instruction out of the arm under construction.
    pub fn unplace(&mut self) {
        self.placed.pop();
    }

    /// Takes out its instructions from this position on.
    pub fn unplace_from(&mut self, position: usize) -> SmallVec<[Value; 4]> {
        self.placed.split_off(self.start + position).into()
    }

    /// Appends an existing instruction to the arm under construction.
    #[inline]
    pub fn place(&mut self, value: Value) {
        self.placed.push(value);
    }

    pub fn place_all(&mut self, values: &[Value]) {
        self.placed.extend_from_slice(values);
    }

    /// Adds an instruction at the current location, without placing it.
    #[inline]
    pub fn create(&mut self, inst: Inst) -> Value {
        let loc = self.loc;
        self.func.add(Inst { loc, ..inst })
    }

    #[inline]
    pub fn insert(&mut self, inst: Inst) -> Value {
        let value = self.create(inst);
        self.place(value);
        value
    }

    #[inline]
    pub fn emit(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        let inst = self.func.make(op, ty, args);
        self.insert(inst)
    }

    /// What can take the place of an instruction whose result is `new`. Decorations do not move;
    /// but a resource must still be reached through a `NonUniform` operand, so that keeps a copy.
    #[inline]
    pub fn stand_in(&mut self, old: &Inst, new: Value) -> Value {
        let lacks_flag = |new: &Inst| !new.flags.contains(Flags::NON_UNIFORM);
        if !old.flags.contains(Flags::NON_UNIFORM) || !self.func.get(new).is_some_and(lacks_flag) {
            return new;
        }
        self.insert(Inst {
            flags: Flags::NON_UNIFORM,
            ..Inst::new(Op::CopyObject, self.ty(new), [new])
        })
    }

    /// Replaces a value at the point where it is defined.
    pub fn replace(&mut self, old: Value, new: Value) {
        let new = self.stand_in(&{ self.func[old] }, new);
        self.func.replace(old, new);
    }

    /// Places a construct without arms, and returns its end.
    pub fn construct(&mut self, op: Op, args: &[Value]) -> Label {
        let label = self.func.add_label();
        let inst = self.func.make(op, Type::NONE, args);
        self.insert(Inst { label, ..inst });
        label
    }

    /// Adds an arm to a construct, and fills it.
    pub fn arm<T>(&mut self, exit: Label, fill: impl FnOnce(&mut Self) -> T) -> T {
        let arm = self.func.add_arm(exit);
        self.build(arm, fill)
    }

    pub fn create_jump(&mut self, label: Label, args: &[Value]) -> Value {
        let inst = self.func.make(Op::Jump, Type::NONE, args);
        self.create(Inst { label, ..inst })
    }

    pub fn jump(&mut self, label: Label, args: &[Value]) -> Value {
        let jump = self.create_jump(label, args);
        self.place(jump);
        jump
    }

    pub fn unreachable(&mut self) {
        self.emit(Op::Unreachable, Type::NONE, &[]);
    }

    /// Adds a phi at the end of a construct. The caller adds its operand to every jump there.
    pub fn phi(&mut self, exit: Label, ty: Type) -> Value {
        self.func.add_phi(exit, Inst::new(Op::Phi, ty, []))
    }

    /// Gives `exit` phis like those of `model`, for jumps that are redirected from there.
    pub fn phis_like(&mut self, exit: Label, model: Label) {
        for index in 0..self.func[model].phis.len() {
            let Inst { ty, flags, .. } = self.func[self.func[model].phis[index]];
            let phi = self.phi(exit, ty);
            self.func[phi].flags = flags;
        }
    }

    /// Turns a jump, which is not placed, into the replacement of the phis that it feeds.
    pub fn fall_through(&mut self, jump: Value) {
        self.func.resolve_args(jump);
        let label = self.func[jump].label;
        let phis = std::mem::take(&mut self.func[label].phis);
        for (index, &phi) in phis.iter().enumerate() {
            self.replace(phi, self.func.args(jump)[index]);
        }
    }

    /// Splices one arm of a construct in place of the construct, whose end only that arm's own
    /// terminator may jump to.
    pub fn dissolve(&mut self, exit: Label, arm: Label) {
        let insts = std::mem::take(&mut self.func[arm].insts);
        self.splice(&insts, |b, value| match b.func[value] {
            Inst { op, label, .. } if op == Op::Jump && label == exit => b.fall_through(value),
            _ => b.place(value),
        });
    }

    pub fn variable(&mut self, pointee: Type) -> Value {
        let ty = self.globals.pointer_type(Class::FUNCTION, pointee);
        let class = Value::literal(Class::FUNCTION.0);
        let variable = self.create(Inst::new(Op::Variable, ty, [class]));
        self.func.variables.push(variable);
        variable
    }

    /// One step into what `base` points to. `None` if that has no such part.
    pub fn deref(&mut self, base: Value, index: Value) -> Option<Value> {
        let TypeInfo { class, element, .. } = self.info(base);
        let pointee = self.globals.indexed_type(element, index)?;
        let ty = self.globals.pointer_type(class, pointee);
        Some(self.deref_as(ty, base, index))
    }

    /// Like `deref`, where the type of the result is known.
    pub fn deref_as(&mut self, ty: Type, base: Value, index: Value) -> Value {
        let outer = self.code().pointee(base);
        let mut inst = Inst::new(Op::AccessChain, ty, [base, index]);
        let info = self.globals.info(outer);
        if info.kind == Kind::Struct && !info.memory_flags().is_empty() {
            let member = self.globals.index(index);
            let annotations = self.globals.annotations(self.globals[outer].decorations);
            inst.flags = annotations
                .iter()
                .filter(|annotation| annotation.member().is_none_or(|m| Some(m) == member))
                .map(|annotation| annotation.memory_flags() & (Flags::VOLATILE | Flags::COHERENT))
                .collect();
        }
        self.insert(inst)
    }

    /// Gives a deref, or a copy of a pointer, the storage class of its base. Returns whether it had another.
    pub fn follow_base_class(&mut self, value: Value) -> bool {
        let (inst, own) = (&self.func[value], self.info(value));
        if !matches!(inst.op, Op::AccessChain | Op::CopyObject) || own.kind != Kind::Pointer {
            return false;
        }
        let class = self.info(inst.args[0]).class;
        if own.class != class {
            self.func[value].ty = self.globals.pointer_type(class, own.element);
        }
        own.class != class
    }

    pub fn load(&mut self, pointer: Value) -> Value {
        self.emit(Op::Load, self.code().pointee(pointer), &[pointer])
    }

    pub fn store(&mut self, pointer: Value, value: Value) -> Value {
        self.emit(Op::Store, Type::NONE, &[pointer, value, Inst::WHOLE])
    }

    /// Some lanes of a vector, or copies of a scalar. One lane gives a scalar.
    pub fn swizzle(&mut self, value: Value, lanes: &[u32]) -> Value {
        let lane_type = self.globals.lane_type(self.ty(value));
        let ty = self.globals.vector_type(lane_type, lanes.len() as u32);
        match (self.info(value).kind, lanes) {
            (Kind::Scalar, [_]) => value,
            (Kind::Scalar, _) => {
                let copies = Args::from_elem(value, lanes.len());
                self.emit(Op::CompositeConstruct, ty, &copies)
            }
            (_, &[lane]) => self.extract(value, lane),
            _ => {
                let picks = lanes.iter().map(|&lane| Value::literal(lane));
                let args: Args = [value; 2].into_iter().chain(picks).collect();
                self.emit(Op::VectorShuffle, ty, &args)
            }
        }
    }

    /// The operands of a shuffle that takes the lanes in `mask` from `new`, and the others from `old`.
    pub fn blend_operands(&self, old: Value, new: Value, mask: u32) -> Args {
        let len = self.info(old).len;
        let picks = (0..len).map(|lane| Value::literal(lane + len * (mask >> lane & 1)));
        [old, new].into_iter().chain(picks).collect()
    }

    pub fn blend(&mut self, old: Value, new: Value, mask: u32) -> Value {
        let args = self.blend_operands(old, new, mask);
        self.emit(Op::VectorShuffle, self.ty(old), &args)
    }

    /// Part `index` of a composite, which must have it.
    pub fn extract(&mut self, composite: Value, index: u32) -> Value {
        if let Some(part) = self.globals.constant_part(composite, index) {
            return part;
        }
        let ty = self.globals.part_type(self.ty(composite), index);
        let ty = ty.expect("the index is in range");
        let args = [composite, Value::literal(index)];
        self.emit(Op::CompositeExtract, ty, &args)
    }

    /// A copy of a composite in which part `index` is `part`.
    pub fn with_part(&mut self, composite: Value, index: u32, part: Value) -> Value {
        let args = [part, composite, Value::literal(index)];
        self.emit(Op::CompositeInsert, self.ty(composite), &args)
    }
}
