//! Turns a structured control-flow graph into a tree.
//!
//! A block with one predecessor continues the arm that reaches it. Any other block follows a
//! construct, and the branches to it become jumps to that construct's end: the construct that a
//! merge instruction announces, or else a scope opened in the block's immediate dominator. A
//! continue target is such a block, so `continue` is the exit from a scope inside the loop.

use super::body::BodyLifter;
use super::cfg::{BlockIndex, Cfg, Header, switch_targets};
use super::lines::Lines;
use super::symbols::literals;
use crate::error::{Result, bail, ensure};
use crate::ir::{Args, Inst, Label, LabelMap, Op, Type, Value};
use crate::spv::Instruction;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub fn lift_tree(body: &mut BodyLifter, cfg: &Cfg, max_depth: usize) -> Result {
    body.nesting.nodes = LabelMap::with_len(2 * cfg.blocks.len());
    let mut tree = TreeLifter {
        body,
        cfg,
        targets: vec![None; cfg.blocks.len()],
        lifted: vec![false; cfg.blocks.len()],
        phi_hints: vec![0; cfg.blocks.len()],
        direct: None,
        depth_left: max_depth,
    };
    let has_phi = tree.phis_of(0).next().is_some();
    ensure!(!has_phi, "the first block has a phi");
    let outer = tree.body.b.open();
    tree.follow(Some(Edge::new(0, Args::new(), false)))?;
    tree.body.b.close(Label::BODY, outer);
    Ok(())
}

/// Control arriving at a block, with a value for each of its phis.
struct Edge {
    to: BlockIndex,
    args: Args,
    /// Whether `args` are the phis that were made for this block.
    through_phis: bool,
}

impl Edge {
    fn new(to: BlockIndex, args: Args, through_phis: bool) -> Self {
        Self {
            to,
            args,
            through_phis,
        }
    }
}

/// Where control goes next in the current arm; `None` once the arm has its terminator.
type Next = Result<Option<Edge>>;

struct TreeLifter<'t, 'a, 'm> {
    body: &'t mut BodyLifter<'a, 'm>,
    cfg: &'t Cfg,
    /// The label that a branch to each block jumps to, while its construct is open.
    targets: Vec<Option<Label>>,
    lifted: Vec<bool>,
    /// Where each block's phis last had the entry that was looked for.
    phi_hints: Vec<usize>,
    /// The label that only the current arm's own terminator may jump to.
    direct: Option<Label>,
    depth_left: usize,
}

impl<'a> TreeLifter<'_, 'a, '_> {
    /// Lifts blocks into the current arm until it ends.
    fn follow(&mut self, mut next: Option<Edge>) -> Result {
        while let Some(edge) = next {
            if let Some(label) = self.targets[edge.to] {
                self.jump(label, &edge.args);
                break;
            }
            let (binary, block) = (self.body.symbols.binary, &self.cfg.blocks[edge.to]);
            let lifted = self.block(edge);
            next = lifted.map_err(|error| binary.blame(block.terminator, error))?;
        }
        Ok(())
    }

    fn jump(&mut self, label: Label, args: &[Value]) {
        let jump = self.body.b.jump(label, args);
        let node = &mut self.body.nesting.nodes[label];
        node.jumps.push(jump);
        node.has_deep_jump |= self.direct != Some(label);
    }

    fn block(&mut self, edge: Edge) -> Next {
        let (index, block) = (edge.to, &self.cfg.blocks[edge.to]);
        let is_new = !std::mem::replace(&mut self.lifted[index], true);
        let id = block.label;
        ensure!(is_new, "control flow into block %{id} is not structured");
        let Header::Loop { merge, .. } = block.header else {
            self.bind_phis(edge)?;
            return self.block_contents(index);
        };
        let control = &self.instruction(block.body.end).operands[2..];
        let control = literals(self.body.b.globals, control);
        self.construct(Op::Loop, &control, Some(merge), |this, exit| {
            let arm = this.body.b.func.add_arm(exit);
            let edge = this.enter_through_phis(arm, edge);
            this.arm(exit, arm, Some((index, arm)), |this| {
                this.bind_phis(edge)?;
                this.block_contents(index)
            })
        })
    }

    fn block_contents(&mut self, index: BlockIndex) -> Next {
        let block = &self.cfg.blocks[index];
        if index != 0 {
            self.body.lines = Lines::default();
        }
        for (range, expected) in [
            (block.lead.clone(), Op::FunctionParameter),
            (block.body.start..block.phis_end, Op::Phi),
        ] {
            if !range.is_empty() {
                self.body.debug_records(range, expected)?;
            }
        }
        self.body.instructions(block.phis_end..block.body.end)?;

        let mut joins = SmallVec::<[u32; 4]>::from_slice(&block.joins);
        let mut merge = None;
        match block.header {
            Header::Loop { continuing, .. } if continuing != index => {
                joins.insert(0, continuing as u32)
            }
            Header::Selection { merge: block } if joins.is_empty() => merge = Some(block),
            Header::Selection { merge } => joins.insert(0, merge as u32),
            _ => {}
        }
        self.terminator_in_scopes(index, &joins, merge)
    }

    fn terminator_in_scopes(
        &mut self,
        index: BlockIndex,
        joins: &[u32],
        merge: Option<BlockIndex>,
    ) -> Next {
        if let Some((&join, inner)) = joins.split_first() {
            let fill = |this: &mut Self| this.terminator_in_scopes(index, inner, merge);
            return self.scope(join as usize, fill);
        }
        let block = &self.cfg.blocks[index];
        let source = self.instruction(block.terminator);
        let control = match block.header {
            Header::Selection { .. } => self.instruction(block.body.end).operands[1],
            _ => 0,
        };
        let control = self.body.b.globals.word(control);
        match (source.op, &block.successors[..], merge) {
            (Op::Switch, ..) => self.switch(index, control, merge),
            (_, &[a, b], _) if a != b => {
                let args = [self.body.value(source.operands[0])?, control];
                self.branch(index, args, merge)
            }
            (_, &[to, ..], Some(merge)) => self.scope(merge, |this| this.edge(index, to as usize)),
            (_, &[to, ..], None) => self.edge(index, to as usize),
            _ => self.body.instruction(source).map(|()| None),
        }
    }

    fn scope(&mut self, join: BlockIndex, fill: impl FnOnce(&mut Self) -> Next) -> Next {
        self.construct(Op::Scope, &[], Some(join), |this, exit| {
            let arm = this.body.b.func.add_arm(exit);
            this.arm(exit, arm, None, fill)
        })
    }

    fn branch(&mut self, from: BlockIndex, args: [Value; 2], merge: Option<BlockIndex>) -> Next {
        let sides = [0, 1].map(|side| self.cfg.blocks[from].successors[side] as usize);
        // Without a merge, one side leaves and the other follows the if.
        let leaves = sides.map(|to| self.targets[to].map(|label| self.direct != Some(label)));
        let follows = (merge.is_none() && leaves != [None; 2])
            .then(|| sides[usize::from(leaves[0] >= leaves[1])]);
        let next = self.construct(Op::If, &args, merge, |this, exit| {
            for to in sides {
                let arm = this.body.b.func.add_arm(exit);
                this.arm(exit, arm, None, |this| {
                    if follows != Some(to) {
                        return this.edge(from, to);
                    }
                    this.jump(exit, &[]);
                    Ok(None)
                })?;
            }
            Ok(())
        })?;
        follows.map_or(Ok(next), |to| self.edge(from, to))
    }

    fn switch(&mut self, from: BlockIndex, control: Value, merge: Option<BlockIndex>) -> Next {
        let source = self.instruction(self.cfg.blocks[from].terminator);
        let successors = &self.cfg.blocks[from].successors;
        let leaves = |to| Some(to) == merge || self.targets[to].is_some();
        let cases = self.cfg.order_cases(from, leaves)?;
        let blocks = cases.iter().map(|&(to, _)| to as u32);
        let arm_of: FxHashMap<_, _> = blocks.zip((0..).map(Value::literal)).collect();

        let selector = self.body.value(source.operands[0])?;
        let mut args = Args::from_slice(&[selector, control, arm_of[&successors[0]]]);
        let (_, targets) = switch_targets(self.body.symbols, self.body.b.globals, source)?;
        let ty = self.body.b.ty(selector);
        self.body
            .check(&Inst::new(Op::Switch, Type::NONE, [selector]))?;
        for ((literal, _), to) in targets.zip(&successors[1..]) {
            let words = literal.iter().rev();
            let bits = words.fold(0, |bits, &word| bits << 32 | u64::from(word));
            args.extend([self.body.b.globals.scalar(ty, bits), arm_of[to]]);
        }
        let (pairs, _) = args[3..].as_chunks_mut::<2>();
        pairs.sort_by_key(|pair| self.body.b.globals.bits(pair[0]));
        let edge_to = |&(to, _): &(BlockIndex, bool)| self.edge(from, to).transpose();
        let edges: Vec<Edge> = cases.iter().filter_map(edge_to).collect::<Result<_>>()?;

        self.construct(Op::Switch, &args, merge, |this, exit| {
            let arms = Vec::from_iter(cases.iter().map(|_| this.body.b.func.add_arm(exit)));
            let enter = |(index, edge): (usize, Edge)| match cases[index] {
                (_, true) => this.enter_through_phis(arms[index], edge),
                (_, false) => edge,
            };
            let edges: Vec<Edge> = edges.into_iter().enumerate().map(enter).collect();
            edges.into_iter().enumerate().try_for_each(|(index, edge)| {
                let next = cases.get(index + 1);
                let next = next.and_then(|&(to, falls)| falls.then(|| (to, arms[index + 1])));
                this.arm(exit, arms[index], next, |_| Ok(Some(edge)))
            })
        })
    }

    /// Places a construct whose end stands for the block `merge`, and has `fill` add its arms.
    fn construct(
        &mut self,
        op: Op,
        args: &[Value],
        merge: Option<BlockIndex>,
        fill: impl FnOnce(&mut Self, Label) -> Result,
    ) -> Next {
        let Some(depth_left) = self.depth_left.checked_sub(1) else {
            bail!(Limit, "control flow nests too deeply");
        };

        let exit = self.body.b.construct(op, args);
        let construct = *self.body.b.placed().last().expect("it was just placed");
        self.body.check(&self.body.b.func[construct])?;
        self.body.nesting.nodes[exit].parent = self.body.nesting.arm;
        for phi in merge.map(|merge| self.phis_of(merge)).into_iter().flatten() {
            let ty = self.body.symbols.result_type(self.body.b.globals, phi)?;
            self.body.b.phi(exit, ty);
        }

        let outer_depth = std::mem::replace(&mut self.depth_left, depth_left);
        self.with_target(merge.map(|merge| (merge, exit)), |this| fill(this, exit))?;
        self.depth_left = outer_depth;

        let node = &mut self.body.nesting.nodes[exit];
        node.closed_at = Some(self.body.b.func.value_count() as u32);
        let is_reached = !node.jumps.is_empty();
        if op == Op::If && node.has_deep_jump {
            self.wrap_if_in_scope(construct);
        }
        if !is_reached {
            self.body.b.unreachable();
        }
        let args = Args::from_slice(&self.body.b.func[exit].phis);
        let reached = merge.filter(|_| is_reached);
        Ok(reached.map(|to| Edge::new(to, args, true)))
    }

    /// Fills an arm. `entry` is the block that its terminator may loop back or fall through to.
    fn arm(
        &mut self,
        exit: Label,
        arm: Label,
        entry: Option<(BlockIndex, Label)>,
        fill: impl FnOnce(&mut Self) -> Next,
    ) -> Result {
        self.body.nesting.nodes[arm].parent = exit;
        let direct = entry.map_or(exit, |(_, label)| label);
        let outer_direct = self.direct.replace(direct);
        let outer_arm = std::mem::replace(&mut self.body.nesting.arm, arm);
        let (outer_loc, outer_insts) = (self.body.b.loc, self.body.b.open());
        self.with_target(entry, |this| {
            let next = fill(this)?;
            this.follow(next)
        })?;
        self.body.b.close(arm, outer_insts);
        self.body.nesting.nodes[arm].closed_at = Some(self.body.b.func.value_count() as u32);
        (self.direct, self.body.nesting.arm, self.body.b.loc) =
            (outer_direct, outer_arm, outer_loc);
        if entry.is_some() && self.body.nesting.nodes[direct].has_deep_jump {
            self.gather_jumps(arm, direct);
        }
        Ok(())
    }

    fn with_target(
        &mut self,
        target: Option<(BlockIndex, Label)>,
        lift: impl FnOnce(&mut Self) -> Result,
    ) -> Result {
        let outer = target.map(|(block, label)| (block, self.targets[block].replace(label)));
        lift(self)?;
        if let Some((block, label)) = outer {
            self.targets[block] = label;
        }
        Ok(())
    }

    /// Only a scope's end can be reached from any depth, so the if's label becomes a scope's.
    fn wrap_if_in_scope(&mut self, construct: Value) {
        let b = &mut self.body.b;
        let exit = b.func[construct].label;
        let args = std::mem::take(&mut b.func[construct].args);
        let arms = std::mem::take(&mut b.func[exit].arms);
        b.func[construct].op = Op::Scope;
        b.arm(exit, |b| {
            let inner = b.construct(Op::If, &args.head()[..2]);
            b.func[inner].arms = arms;
            b.unreachable();
        });
    }

    /// Routes all jumps from `arm` to the start of an arm through one scope.
    fn gather_jumps(&mut self, arm: Label, target: Label) {
        let b = &mut self.body.b;
        let insts = std::mem::take(&mut b.func[arm].insts);
        b.build(arm, |b| {
            let exit = b.construct(Op::Scope, &[]);
            b.phis_like(exit, target);
            b.arm(exit, |b| b.place_all(&insts));
            for &jump in &self.body.nesting.nodes[target].jumps {
                b.func[jump].label = exit;
            }
            b.jump(target, &b.func[exit].phis.clone());
        });
    }

    fn instruction(&self, index: usize) -> Instruction<'a> {
        self.body.symbols.binary.instruction(index)
    }

    fn phis_of(&self, block: BlockIndex) -> impl Iterator<Item = Instruction<'a>> + use<'a> {
        let (binary, block) = (self.body.symbols.binary, &self.cfg.blocks[block]);
        let insts = (block.body.start..block.phis_end).map(|index| binary.instruction(index));
        insts.filter(|inst| inst.op == Op::Phi)
    }

    /// The branch from one block to another, taken at the current position.
    fn edge(&mut self, from: BlockIndex, to: BlockIndex) -> Next {
        let parent = self.cfg.blocks[from].label;
        let mut args = Args::new();
        for phi in self.phis_of(to) {
            // Entries tend to be in the order that their parents are lifted, and alike in all phis.
            let (entries, _) = phi.operands.as_chunks();
            let hint = self.phi_hints[to].min(entries.len());
            let mut order = (hint..entries.len()).chain(0..hint);
            let Some(found) = order.find(|&at| matches!(entries[at], [_, p] if p == parent)) else {
                bail!(Invalid, "phi %{} has no entry for block %{parent}", phi.id);
            };
            self.phi_hints[to] = found;
            let value = self.body.value(entries[found][0])?;
            let ty = self.body.symbols.result_type(self.body.b.globals, phi)?;
            let fits = self.body.b.ty(value) == ty;
            ensure!(fits, "phi %{} has an entry of another type", phi.id);
            args.push(value);
        }
        Ok(Some(Edge::new(to, args, false)))
    }

    /// Gives `arm` phis that start out as the edge's values.
    fn enter_through_phis(&mut self, arm: Label, edge: Edge) -> Edge {
        let b = &mut self.body.b;
        let phi = |&entry: &Value| {
            let phi = Inst::new(Op::Phi, b.ty(entry), [entry]);
            b.func.add_phi(arm, phi)
        };
        Edge::new(edge.to, edge.args.iter().map(phi).collect(), true)
    }

    fn bind_phis(&mut self, edge: Edge) -> Result {
        for (phi, mut value) in self.phis_of(edge.to).zip(edge.args) {
            let body = &mut *self.body;
            if !edge.through_phis {
                value = body.b.emit(Op::CopyObject, body.b.ty(value), &[value]);
            }
            body.symbols
                .annotate(body.b.globals, phi.id, &mut body.b.func[value])?;
            body.bind(phi.id, value)?;
        }
        Ok(())
    }
}
