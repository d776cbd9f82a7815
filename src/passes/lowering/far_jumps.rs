//! Rewrites the jumps that SPIR-V cannot express. No other place invents flags.
//!
//! A branch may leave only the innermost loop or switch, or continue the innermost loop. A jump
//! that goes further leaves that one with a flag set, and is made again after it:
//!
//! ```text
//! loop { …; jump outer(x) }   →   loop { …; break(true, x) } (flag, y); if flag { jump outer(y) }
//! ```
//!
//! SPIR-V does let a switch break out of its loop, but naga and some drivers misread that. So
//! such a jump stays only where a pinned value rules the flag out.

use crate::analysis::has_pinned_phi;
use crate::ir::{Args, Builder, Flags, Label, LabelMap, Op, Value};
use crate::passes::Options;

pub fn run(b: &mut Builder, _: &Options) -> bool {
    let mut legalizer = Legalizer::default();
    legalizer.arm(b, Label::BODY);
    legalizer.changed
}

#[derive(Default)]
struct Legalizer {
    /// The enclosing constructs that a branch can break out of, the innermost last.
    open: Vec<Breakable>,
    /// For the end of each enclosing scope, loop and switch: the length that `open` has inside it.
    depths: LabelMap<Option<usize>>,
    /// The scope that continues the innermost loop.
    continuing: Option<Label>,
    changed: bool,
}

struct Breakable {
    exit: Label,
    is_loop: bool,
    breaks: Vec<Value>,
    far_jumps: Vec<Value>,
}

impl Legalizer {
    fn arm(&mut self, b: &mut Builder, arm: Label) {
        let is_wanted = |op: Op| op == Op::Jump || op.is_construct();
        b.rewrite_where(arm, is_wanted, |b, value| {
            b.place(value);
            match b.func[value].op {
                Op::Jump => self.note(b, value),
                _ => self.construct(b, value),
            }
        });
    }

    fn note(&mut self, b: &Builder, jump: Value) {
        let label = b.func[jump].label;
        let depth = self.open.len();
        let direct = self.loop_to_leave_directly(b, label);
        let left = direct.unwrap_or(depth.saturating_sub(1));
        let Some(innermost) = self.open.get_mut(left) else {
            return;
        };
        if label == innermost.exit {
            innermost.breaks.push(jump);
        } else if self.continuing != Some(label)
            && self.depths[label].is_some_and(|outer| outer < depth)
        {
            innermost.far_jumps.push(jump);
            self.changed = true;
        }
    }

    /// The index of the innermost loop, if it ends at `label` and a pinned value leaves on the way.
    fn loop_to_leave_directly(&self, b: &Builder, label: Label) -> Option<usize> {
        if !b.globals.target.has_pinned_phis {
            return None;
        }
        let index = self.open.iter().rposition(|open| open.is_loop)?;
        let mut left = self.open[index..].iter();
        (self.open[index].exit == label && left.any(|open| has_pinned_phi(b.code(), open.exit)))
            .then_some(index)
    }

    fn construct(&mut self, b: &mut Builder, value: Value) {
        let (op, exit) = (b.func[value].op, b.func[value].label);
        let continues = b.func[value].flags.contains(Flags::CONTINUE);
        let is_breakable = op != Op::If && !continues;
        let outer_continuing = self.continuing;
        if continues || op == Op::Loop {
            self.continuing = continues.then_some(exit);
        }
        if is_breakable {
            self.open.push(Breakable {
                exit,
                is_loop: op == Op::Loop,
                breaks: Vec::new(),
                far_jumps: Vec::new(),
            });
        }
        self.depths[exit] = (op != Op::If).then_some(self.open.len());
        for arm in b.func.copy_arms(exit) {
            self.arm(b, arm);
        }
        self.continuing = outer_continuing;
        if let Some(construct) = self.open.pop_if(|_| is_breakable) {
            b.loc = b.func[value].loc;
            self.redirect(b, construct);
        }
    }

    fn redirect(&mut self, b: &mut Builder, construct: Breakable) {
        let (exit, breaks, far_jumps) = (construct.exit, construct.breaks, construct.far_jumps);
        let mut targets: Vec<Label> = far_jumps.iter().map(|&jump| b.func[jump].label).collect();
        targets.sort();
        targets.dedup();
        let undefs = |b: &mut Builder, label: Label| -> Args {
            let types = b.func[label].phis.iter().map(|&phi| b.func[phi].ty);
            types.map(|ty| b.globals.undef(ty)).collect()
        };
        let original: Vec<_> = (far_jumps.iter().chain(&breaks))
            .map(|&jump| (jump, b.func[jump].label, b.func.copy_args(jump)))
            .filter(|_| !targets.is_empty())
            .collect();
        for &jump in &far_jumps {
            let args = undefs(b, exit);
            b.func[jump].label = exit;
            b.func.set_args(jump, &args);
        }
        for (index, &target) in targets.iter().enumerate() {
            let needs_flag = !breaks.is_empty() || index + 1 < targets.len();
            let unused = undefs(b, target);
            for (jump, label, args) in &original {
                let args = if *label == target { args } else { &unused };
                let flag = needs_flag.then(|| b.globals.bool(*label == target));
                b.func.extend_args(*jump, args);
                b.func.extend_args(*jump, flag.as_slice());
            }
            let first = b.func[exit].phis.len();
            b.phis_like(exit, target);
            let args = Args::from_slice(&b.func[exit].phis[first..]);
            let jump = match needs_flag {
                true => jump_if_flagged(b, exit, target, &args),
                false => b.jump(target, &args),
            };
            self.note(b, jump);
        }
    }
}

/// Gives `exit` a flag, and places a jump that is taken when that is set.
fn jump_if_flagged(b: &mut Builder, exit: Label, target: Label, args: &[Value]) -> Value {
    let ty = b.globals.bool_type();
    let flag = b.phi(exit, ty);
    let end = b.construct(Op::If, &[flag, Value::literal(0)]);
    let jump = b.arm(end, |b| b.jump(target, args));
    b.arm(end, |b| b.jump(end, &[]));
    jump
}
