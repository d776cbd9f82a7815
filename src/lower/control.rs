//! Writes constructs and jumps as blocks and branches, with as few blocks as SPIR-V allows.

use super::blocks::OpenLoop;
use super::function::FunctionWriter;
use super::writer::{Words, literal_words};
use crate::analysis::ConditionalJump;
use crate::ir::{Effect, Flags, Inst, Label, Loc, Op, Value};

/// The words of a header phi, whose last two are for the back edge.
const HEADER_PHI_WORDS: usize = 7;

impl FunctionWriter<'_> {
    pub fn arm(&mut self, arm: Label) {
        let func = self.func;
        let (insts, splats) = (&func[arm].insts, self.splats.len());
        for (index, &value) in insts.iter().enumerate() {
            let inst = &func[value];
            match inst.op {
                Op::If => match ConditionalJump::of(func, value)
                    .filter(|exit| self.ends_trip(func[exit.leave].label))
                {
                    Some(exit) if self.ends_loop_body(exit, arm, index) => {
                        self.back_edge(func.terminator(arm), Some(exit));
                        break;
                    }
                    Some(exit) => self.conditional_jump(exit),
                    None => self.selection(inst),
                },
                Op::Loop => self.loop_construct(value),
                Op::Switch => self.switch(inst),
                Op::Scope => self.scope(inst),
                Op::Jump if self.is_loop_body(inst.label) => self.back_edge(value, None),
                Op::Jump => {
                    let to = self.edge(inst);
                    self.branch(inst.loc, Op::Branch, &[to]);
                }
                op => {
                    if op.effect() == Effect::Terminator {
                        self.leave_header();
                    }
                    self.instruction(value);
                }
            }
        }
        self.splats.truncate(splats);
        // A debug record may still mention these, but no longer write them.
        insts.iter().for_each(|&value| self.ids[value] = 0);
    }

    fn innermost_loop(&self) -> Option<&OpenLoop> {
        self.control.loops.last()
    }

    fn is_loop_body(&self, arm: Label) -> bool {
        self.innermost_loop().is_some_and(|open| open.body == arm)
    }

    /// Whether a jump to `label` breaks or continues a loop. SPIR-V lets the break out of a switch
    /// do without a merge too, but no front end writes that, and consumers are fragile.
    fn ends_trip(&self, label: Label) -> bool {
        self.innermost_loop()
            .is_some_and(|open| open.exit == label || open.continuing == Some(label))
    }

    fn label_id(&mut self, label: Label) -> u32 {
        if self.control.targets[label].id == 0 {
            self.control.targets[label].id = self.writer.fresh_id();
        }
        self.control.targets[label].id
    }

    /// Notes a branch from the current block, and returns the label to branch to.
    fn edge(&mut self, jump: &Inst) -> u32 {
        self.edge_with(jump.label, self.func.args_of(jump).iter().copied())
    }

    fn edge_with(&mut self, label: Label, args: impl Iterator<Item = Value>) -> u32 {
        self.control.targets[label].edges.push(self.control.block);
        for arg in args {
            let id = self.id(arg);
            self.control.targets[label].edges.push(id);
        }
        self.label_id(label)
    }

    /// Ends the block with a branch that needs no merge instruction of its own.
    fn branch(&mut self, loc: Loc, op: Op, operands: &[u32]) {
        self.set_location(loc);
        if let Some(header) = self.control.unannounced.take() {
            let header = &self.func[header];
            let mut words = Words::from_slice(&[self.label_id(header.label), 0]);
            self.operands(self.func.args_of(header), &mut words);
            let open = self.control.loops.last_mut().expect("the loop is open");
            open.continue_at = self.out.words.len() + 2;
            self.out.push(Op::LoopMerge, &words);
        }
        self.out.push(op, operands);
    }

    fn next_block(&mut self) {
        let next = self.writer.fresh_id();
        self.branch(self.loc, Op::Branch, &[next]);
        self.start_block(next);
    }

    /// A loop header holds the loop's first instructions, but can only end in a plain branch.
    fn leave_header(&mut self) {
        if self.control.unannounced.is_some() {
            self.next_block();
        }
    }

    /// Starts the block for a label, with the phis whose operands differ.
    fn arrive(&mut self, label: Label) {
        let id = self.label_id(label);
        self.start_block(id);
        let edges = std::mem::take(&mut self.control.targets[label].edges);
        let phis = &self.func[label].phis;
        for (&phi, column) in phis.iter().zip(1..) {
            let rows = edges.chunks_exact(phis.len() + 1);
            let entries = rows.map(|edge| [edge[column], edge[0]]);
            let inst = &self.func[phi];
            let is_plain = !inst.flags.contains(Flags::NON_UNIFORM)
                || !self.globals.info(inst.ty).is_plain_data();
            self.ids[phi] = match edges.get(column) {
                Some(&first) if is_plain && entries.clone().all(|[id, _]| id == first) => first,
                Some(_) => self.phi(inst, entries.flatten()),
                None => {
                    let undef = self.globals.undef(inst.ty);
                    self.id(undef)
                }
            };
        }
    }

    fn arrive_at_merge(&mut self, label: Label) {
        self.arrive(label);
        self.control.block_is_merge = true;
    }

    fn phi(&mut self, phi: &Inst, entries: impl IntoIterator<Item = u32>) -> u32 {
        self.control.has_lost_pin |= phi.flags.contains(Flags::PINNED);
        self.write_words(phi, &Words::from_iter(entries))
    }

    fn announce_selection(&mut self, inst: &Inst, control: Value) {
        self.set_location(inst.loc);
        let mut words = Words::from_slice(&[self.label_id(inst.label)]);
        self.operands(&[control], &mut words);
        self.out.push(Op::SelectionMerge, &words);
    }

    /// The jump that is all of an arm, which the branch into the arm can then make itself.
    fn bare_jump(&self, arm: Label) -> Option<Value> {
        let terminator = self.func.terminator(arm);
        (self.func.is_bare(arm) && self.func[terminator].op == Op::Jump).then_some(terminator)
    }

    fn selection(&mut self, inst: &Inst) {
        self.leave_header();
        let func = self.func;
        let arms = [0, 1].map(|side| func[inst.label].arms[side]);
        let mut jumps = arms.map(|arm| self.bare_jump(arm).map(|jump| &func[jump]));
        if let [Some(first), Some(second)] = jumps
            && first.label == second.label
        {
            jumps[0] = None;
        }
        let condition = self.id(inst.args[0]);
        let [then, otherwise] = [0, 1].map(|side| match jumps[side] {
            Some(jump) => self.edge(jump),
            None => self.label_id(arms[side]),
        });
        self.announce_selection(inst, inst.args[1]);
        self.out
            .push(Op::BranchConditional, &[condition, then, otherwise]);
        for side in [0, 1].into_iter().filter(|&side| jumps[side].is_none()) {
            self.arrive(arms[side]);
            self.arm(arms[side]);
        }
        self.arrive_at_merge(inst.label);
    }

    /// A bare `if (c) break` or `if (c) continue` is one branch, with no merge.
    fn conditional_jump(&mut self, exit: ConditionalJump) {
        let stay = self.edge(&self.func[exit.stay]);
        self.branch_out(exit, stay);
        self.arrive(self.func[exit.construct].label);
    }

    fn branch_out(&mut self, exit: ConditionalJump, stay: u32) {
        let inst = &self.func[exit.construct];
        let (condition, leave) = (self.id(inst.args[0]), self.edge(&self.func[exit.leave]));
        let operands = match exit.when {
            true => [condition, leave, stay],
            false => [condition, stay, leave],
        };
        self.branch(inst.loc, Op::BranchConditional, &operands);
    }

    fn ends_loop_body(&self, exit: ConditionalJump, arm: Label, index: usize) -> bool {
        let func = self.func;
        let is_executable = |&&value: &&Value| !func[value].op.is_debug();
        let mut rest = func[arm].insts[index + 1..].iter().filter(is_executable);
        let is_left = |open: &OpenLoop| open.body == arm && open.exit == func[exit.leave].label;
        self.innermost_loop().is_some_and(is_left)
            && func.target(arm) == Some(arm)
            && rest.nth(1).is_none()
    }

    fn loop_construct(&mut self, value: Value) {
        self.leave_header();
        let (func, inst) = (self.func, &self.func[value]);
        let body = func[inst.label].arms[0];
        let (preheader, header) = (self.control.block, self.label_id(body));
        let phis = &func[body].phis;
        let entries: Words = phis.iter().map(|&phi| self.id(func[phi].args[0])).collect();
        self.branch(inst.loc, Op::Branch, &[header]);
        self.start_block(header);
        let phis_at = self.out.words.len();
        for (&phi, entry) in phis.iter().zip(entries) {
            self.ids[phi] = self.phi(&func[phi], [entry, preheader, entry, 0]);
        }
        self.control.unannounced = Some(value);

        self.control.loops.push(OpenLoop {
            exit: inst.label,
            body,
            continuing: None,
            phis_at,
            continue_at: 0,
        });
        self.arm(body);
        if func.target(body) != Some(body) {
            // The loop never repeats, but must have a back edge.
            let unreached = self.writer.fresh_id();
            self.start_block(unreached);
            self.out.push(Op::Branch, &[header]);
            self.close_loop(&[]);
        }
        self.control.loops.pop();
        self.arrive_at_merge(inst.label);
    }

    /// Without a `continue`, the last block serves as the continue target, unless it is a merge.
    fn back_edge(&mut self, jump: Value, exit: Option<ConditionalJump>) {
        let continuing = self.innermost_loop().and_then(|open| open.continuing);
        if self.control.block_is_merge && continuing.is_none() {
            self.next_block();
        }
        let func = self.func;
        if let Some(exit) = exit {
            let phis = &func[func[exit.construct].label].phis;
            for (&phi, &arg) in phis.iter().zip(func.args(exit.stay)) {
                self.ids[phi] = self.id(arg);
            }
        }
        let args: Words = func.args(jump).iter().map(|&arg| self.id(arg)).collect();
        let header = self.label_id(func[jump].label);
        match exit {
            Some(exit) => self.branch_out(exit, header),
            None => self.branch(func[jump].loc, Op::Branch, &[header]),
        }
        self.close_loop(&args);
    }

    /// Fills in what the header says about the back edge, which the current block has just made.
    fn close_loop(&mut self, args: &[u32]) {
        let open = self.control.loops.last().expect("the loop is open");
        let continuing = open.continuing.map(|label| self.control.targets[label].id);
        self.out.words[open.continue_at] = continuing.unwrap_or(self.control.block);
        let phis = self.out.words[open.phis_at..].chunks_exact_mut(HEADER_PHI_WORDS);
        for (index, phi) in phis.take(self.func[open.body].phis.len()).enumerate() {
            if let [.., value, parent] = phi {
                *value = args.get(index).copied().unwrap_or(*value);
                *parent = self.control.block;
            }
        }
    }

    /// A scope ends at its loop's continue target, or else is a switch with only a default.
    fn scope(&mut self, inst: &Inst) {
        let arm = self.func[inst.label].arms[0];
        if inst.flags.contains(Flags::CONTINUE) {
            let open = self.control.loops.last_mut();
            open.expect("the scope is in a loop").continuing = Some(inst.label);
            self.arm(arm);
            return self.arrive(inst.label);
        }
        self.leave_header();
        let zero = self.globals.uint(0);
        let operands = [self.id(zero), self.label_id(arm)];
        self.announce_selection(inst, Value::literal(0));
        self.out.push(Op::Switch, &operands);
        self.arrive(arm);
        self.arm(arm);
        self.arrive_at_merge(inst.label);
    }

    /// The SPIRV-Cross of Debian 12 refuses a switch on an `OpSpecConstantOp`, but takes a copy.
    fn selector(&mut self, value: Value) -> u32 {
        if value.is_local() || self.globals[value].op != Op::SpecConstantOp {
            return self.id(value);
        }
        self.write_unnamed(&Inst::new(Op::CopyObject, self.globals[value].ty, [value]))
    }

    fn switch(&mut self, inst: &Inst) {
        self.leave_header();
        let func = self.func;
        let arms = &func[inst.label].arms;
        // A phi has one entry for each parent, so only cases that agree can go straight to the end.
        let mut straight: Option<&Inst> = None;
        let mut labels = Words::new();
        for (index, &arm) in arms.iter().enumerate() {
            let is_fallen_into = index > 0 && func.target(arms[index - 1]) == Some(arm);
            let jump = self.bare_jump(arm).map(|jump| &func[jump]);
            let jump = jump.filter(|jump| {
                jump.label == inst.label && !is_fallen_into && func[arm].phis.is_empty()
            });
            labels.push(match (jump, straight) {
                (Some(jump), None) => self.edge(straight.insert(jump)),
                (Some(jump), Some(first)) if func.args_of(jump) == func.args_of(first) => {
                    self.label_id(inst.label)
                }
                _ => self.edge_with(arm, func[arm].phis.iter().map(|&phi| func[phi].args[0])),
            });
        }
        let default = labels[inst.default_arm()];
        let mut words = Words::from_slice(&[self.selector(inst.args[0]), default]);
        // A case must directly precede the one that it falls into.
        let cases = self.code().cases(inst);
        let mut cases: Vec<_> = cases.filter(|&(_, arm)| labels[arm] != default).collect();
        cases.sort_by_key(|&(_, arm)| arm);
        for (constant, arm) in cases {
            words.extend(literal_words(self.globals, constant));
            words.push(labels[arm]);
        }
        self.announce_selection(inst, inst.args[1]);
        self.out.push(Op::Switch, &words);
        let merge = self.label_id(inst.label);
        for (&arm, _) in arms.iter().zip(labels).filter(|&(_, label)| label != merge) {
            self.arrive(arm);
            self.arm(arm);
        }
        self.arrive_at_merge(inst.label);
    }
}
