//! Finds all that some instructions depend on, through operands, phis, variables and branches.
//!
//! Everything starts out dead, so a loop that only feeds itself stays so.

use super::{memory_flags, root_of};
use crate::ir::{Code, Effect, Flags, Inst, Label, LabelMap, Op, Value, ValueMap};

pub struct Liveness {
    nodes: ValueMap<Node>,
}

#[derive(Clone, Copy, Default)]
struct Node {
    is_live: bool,
    /// The construct that holds it, or whose end it stands at.
    construct: Value,
    /// A phi's label and position. Otherwise `link` chains the jumps to one label, or a variable
    /// and the stores to it.
    label: Label,
    position: u32,
    link: Value,
}

impl Liveness {
    /// `is_root` picks among the instructions with an effect that shows outside the function.
    pub fn new(code: Code, is_root: impl FnMut(&Inst) -> bool) -> Self {
        let mut marker = Marker {
            code,
            is_root,
            nodes: ValueMap::with_len(code.func.value_count()),
            last_jumps: LabelMap::of(code.func),
            pending: Vec::with_capacity(64),
        };
        marker.survey(Label::BODY, Value::NONE);
        while let Some(value) = marker.pending.pop() {
            marker.mark_needs(value);
        }
        Self {
            nodes: marker.nodes,
        }
    }

    /// Jumps to the end of a live construct are live, but keep only the operands of live phis so.
    pub fn is_live(&self, value: Value) -> bool {
        self.nodes[value].is_live
    }
}

struct Marker<'a, F> {
    code: Code<'a>,
    is_root: F,
    nodes: ValueMap<Node>,
    last_jumps: LabelMap<Value>,
    pending: Vec<Value>,
}

impl<F: FnMut(&Inst) -> bool> Marker<'_, F> {
    fn survey(&mut self, arm: Label, construct: Value) {
        let func = self.code.func;
        for &value in &func[arm].insts {
            let inst = &func[value];
            self.nodes[value].construct = construct;
            let is_visible = match inst.op.effect() {
                Effect::Construct => {
                    self.survey_construct(value);
                    // Without it, control would run on into code that was unreachable.
                    self.last_jumps[inst.label].is_none()
                }
                Effect::Terminator if inst.op == Op::Jump => {
                    self.nodes[value].link =
                        std::mem::replace(&mut self.last_jumps[inst.label], value);
                    false
                }
                Effect::Load => {
                    memory_flags(self.code, inst).intersects(Flags::VOLATILE | Flags::OBSERVED)
                }
                Effect::Store => !self.link_to_variable(value),
                Effect::Guarded | Effect::Query | Effect::Derivative => self.is_observed(inst),
                Effect::Debug => false,
                effect => !effect.is_removable(),
            };
            if is_visible && (self.is_root)(inst) {
                self.mark(value);
            }
        }
    }

    fn survey_construct(&mut self, construct: Value) {
        let func = self.code.func;
        for &label in func.arms(construct).iter().chain([&func[construct].label]) {
            for (&phi, position) in func[label].phis.iter().zip(0..) {
                self.nodes[phi] = Node {
                    construct,
                    label,
                    position,
                    ..Node::default()
                };
            }
        }
        func.arms(construct)
            .iter()
            .for_each(|&arm| self.survey(arm, construct));
    }

    /// A store to a local variable matters only if the variable does.
    fn link_to_variable(&mut self, store: Value) -> bool {
        let inst = &self.code.func[store];
        let root = root_of(self.code, inst.args[0]);
        let is_local = root.is_local()
            && self.code.func[root].op == Op::Variable
            && !memory_flags(self.code, inst).contains(Flags::VOLATILE);
        if is_local {
            self.nodes[store].link = std::mem::replace(&mut self.nodes[root].link, store);
        }
        is_local
    }

    /// Whether it reads a volatile image, or an input whose use changes the pipeline.
    fn is_observed(&self, inst: &Inst) -> bool {
        match inst.op {
            op if inst.flags.contains(Flags::VOLATILE) => op.reads_texels(),
            Op::ImageRead | Op::ImageSparseRead => self.code.globals.target.has_volatile,
            Op::InterpolateAtCentroid | Op::InterpolateAtSample | Op::InterpolateAtOffset => {
                memory_flags(self.code, inst).contains(Flags::OBSERVED)
            }
            _ => false,
        }
    }

    #[inline]
    fn mark(&mut self, value: Value) {
        if value.is_local() && !std::mem::replace(&mut self.nodes[value].is_live, true) {
            self.pending.push(value);
        }
    }

    fn mark_needs(&mut self, value: Value) {
        let (inst, node) = (&self.code.func[value], self.nodes[value]);
        self.mark(node.construct);
        match inst.op {
            Op::Jump => return,
            Op::Variable => self.mark_chain(node.link, |link, _| link),
            Op::Phi => self.mark_chain(self.last_jumps[node.label], |_, args| {
                args[node.position as usize]
            }),
            op if op.is_construct() => self.mark_chain(self.last_jumps[inst.label], |link, _| link),
            _ => {}
        }
        self.code
            .args_of(inst)
            .iter()
            .for_each(|&arg| self.mark(arg));
    }

    fn mark_chain(&mut self, mut link: Value, pick: impl Fn(Value, &[Value]) -> Value) {
        while link.is_some() {
            self.mark(pick(link, self.code.func.args(link)));
            link = self.nodes[link].link;
        }
    }
}
