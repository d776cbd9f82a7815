//! Interned sets of decorations and member names.

use super::{Args, Class, Flags, Globals, Op, Traits, Value};
use rustc_hash::FxHashMap;
use spirv::Decoration;
use std::sync::Arc;

/// A handle to a set of annotations. Equal sets have equal handles.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Decorations(u32);

impl Decorations {
    pub const NONE: Decorations = Decorations(0);

    pub fn is_empty(self) -> bool {
        self == Self::NONE
    }
}

/// A decorating instruction or `OpMemberName`, without its target.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Annotation {
    pub op: Op,
    pub args: Args,
}

impl Annotation {
    pub fn member(&self) -> Option<u32> {
        let of_member = matches!(
            self.op,
            Op::MemberDecorate
                | Op::MemberDecorateString
                | Op::MemberDecorateIdEXT
                | Op::MemberName
        );
        of_member.then(|| self.args[0].number())
    }

    #[inline]
    pub fn decoration(&self) -> Option<Decoration> {
        let number = self.args.get(usize::from(self.member().is_some()))?;
        Decoration::from_u32(number.as_literal()?)
    }

    /// The decoration's parameters, if it is that decoration.
    pub fn parameters(&self, decoration: Decoration) -> Option<&[Value]> {
        let (number, parameters) = self.args[self.member().is_some().into()..].split_first()?;
        (*number == Value::literal(decoration as u32)).then_some(parameters)
    }

    /// Whether it is one of these decorations.
    pub fn is_among(&self, kinds: &[Decoration]) -> bool {
        kinds.iter().any(|&kind| self.parameters(kind).is_some())
    }

    /// What the decoration says about the memory that it is on.
    pub fn memory_flags(&self) -> Flags {
        let flags = [
            (Flags::VOLATILE, Decoration::Volatile),
            (Flags::COHERENT, Decoration::Coherent),
            (Flags::RESTRICT, Decoration::Restrict),
            (Flags::ALIASED, Decoration::Aliased),
        ];
        let number = self.args.get(usize::from(self.member().is_some())).copied();
        let is_own = |&(_, kind): &(Flags, Decoration)| number == Some(Value::literal(kind as u32));
        let own = flags.into_iter().find(is_own);
        own.map_or(Flags::empty(), |(flag, _)| flag)
    }
}

#[derive(Clone, Default)]
pub(super) struct DecorationSets {
    sets: Vec<Arc<[Annotation]>>,
    handles: FxHashMap<Arc<[Annotation]>, Decorations>,
}

impl Globals {
    pub fn intern_decorations(&mut self, annotations: &[Annotation]) -> Decorations {
        if annotations.is_empty() {
            return Decorations::NONE;
        }
        let DecorationSets { sets, handles } = &mut self.decoration_sets;
        handles.reserve(if sets.is_empty() { 28 } else { 0 });
        handles.get(annotations).copied().unwrap_or_else(|| {
            let set: Arc<[Annotation]> = annotations.into();
            sets.push(set.clone());
            let handle = Decorations(sets.len() as u32);
            handles.insert(set, handle);
            handle
        })
    }

    pub fn annotations(&self, decorations: Decorations) -> &[Annotation] {
        match decorations.0.checked_sub(1) {
            Some(index) => &self.decoration_sets.sets[index as usize],
            None => &[],
        }
    }

    /// The parameters of a decoration on the global itself.
    pub fn decoration(&self, global: impl Into<Value>, decoration: Decoration) -> Option<&[Value]> {
        self.member_decoration(global, None, decoration)
    }

    /// The first parameter of a decoration on the global itself.
    pub fn decoration_word(&self, global: impl Into<Value>, decoration: Decoration) -> Option<u32> {
        self.as_word(*self.decoration(global, decoration)?.first()?)
    }

    /// Adds a decoration with literal parameters to a set.
    pub fn decorate(
        &mut self,
        set: &mut Decorations,
        member: Option<u32>,
        decoration: Decoration,
        parameters: &[u32],
    ) {
        let op = member.map_or(Op::Decorate, |_| Op::MemberDecorate);
        let number = [decoration as u32];
        let words = member.iter().chain(&number).chain(parameters);
        let args = words.map(|&word| self.word(word)).collect();
        let added = Annotation { op, args };
        *set = self.intern_decorations(&[self.annotations(*set), &[added]].concat());
    }

    pub fn undecorated(&mut self, set: Decorations, decoration: Decoration) -> Decorations {
        let mut annotations = self.annotations(set).to_vec();
        annotations.retain(|annotation| annotation.parameters(decoration).is_none());
        self.intern_decorations(&annotations)
    }

    pub fn member_decoration(
        &self,
        global: impl Into<Value>,
        member: Option<u32>,
        decoration: Decoration,
    ) -> Option<&[Value]> {
        let annotations = self.annotations(self[global.into()].decorations).iter();
        annotations
            .filter(|annotation| annotation.member() == member)
            .find_map(|annotation| annotation.parameters(decoration))
    }

    /// Whether the global or one of its members has the decoration.
    pub fn is_decorated(&self, global: impl Into<Value>, decoration: Decoration) -> bool {
        let mut annotations = self.annotations(self[global.into()].decorations).iter();
        annotations.any(|annotation| annotation.parameters(decoration).is_some())
    }

    pub fn is_invariant_output(&self, variable: Value) -> bool {
        let pointer = self.info(self[variable].ty);
        let has_invariant_member = |ty| self.info(ty).traits.contains(Traits::INVARIANT);
        pointer.class == Class::OUTPUT
            && (has_invariant_member(pointer.element)
                || self.is_decorated(variable, Decoration::Invariant))
    }

    pub fn built_in(&self, global: impl Into<Value>) -> Option<spirv::BuiltIn> {
        spirv::BuiltIn::from_u32(self.decoration_word(global, Decoration::BuiltIn)?)
    }
}
