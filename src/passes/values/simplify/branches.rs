//! Removes control flow that is decided, and keeps the rest in one form.

use super::Simplifier;
use crate::ir::{Builder, Label, Op, Value};

impl Simplifier {
    pub(super) fn construct(&mut self, b: &mut Builder, construct: Value) {
        match b.func[construct].op {
            Op::If => self.branch(b, construct),
            Op::Loop => self.loop_construct(b, construct),
            Op::Switch => self.switch(b, construct),
            _ => self.contents(b, construct),
        }
    }

    pub(super) fn place_jump(&mut self, b: &mut Builder, jump: Value) {
        b.place(jump);
        self.jumps[b.func[jump].label].push(jump);
    }

    /// Places a construct, and simplifies its arms and phis.
    fn contents(&mut self, b: &mut Builder, construct: Value) {
        b.place(construct);
        let exit = b.func[construct].label;
        for index in 0..b.func[exit].arms.len() {
            let arm = b.func[exit].arms[index];
            if b.func[construct].op == Op::Switch {
                self.remove_trivial_phis(b, arm);
            }
            self.arm(b, arm);
        }
        b.loc = b.func[construct].loc;
        if self.jumps[exit].is_empty() {
            self.changed |= !std::mem::take(&mut b.func[exit].phis).is_empty();
            b.unreachable();
        } else {
            self.remove_trivial_phis(b, exit);
        }
    }

    fn branch(&mut self, b: &mut Builder, construct: Value) {
        let (exit, condition) = (b.func[construct].label, b.func[construct].args[0]);
        let arms = [0, 1].map(|side| b.func[exit].arms[side]);
        if let Some(bits) = b
            .globals
            .bits(condition)
            .or(b.globals.is_undef(condition).then_some(0))
        {
            self.changed = true;
            return b.dissolve(exit, arms[usize::from(bits == 0)], |b, value| {
                self.visit(b, value)
            });
        }
        if b.inst(condition).op == Op::LogicalNot {
            self.changed = true;
            b.func.set_arg(construct, 0, b.inst(condition).args[0]);
            b.func[exit].arms.swap(0, 1);
            return self.branch(b, construct);
        }
        let targets = arms.map(|arm| b.func.target(arm));
        match targets {
            [Some(first), Some(second)] if first == exit && second == exit => {
                self.contents(b, construct)
            }
            [Some(first), Some(second)] if first == second => self.merge_jumps(b, construct, first),
            _ => {
                // One arm moves behind the if. By preference, the one that stays inside does not
                // fall through, is a bare jump, and has no target or the older label.
                let stays = |side: usize| {
                    (
                        targets[side] != Some(exit),
                        b.func.is_bare(arms[side]),
                        std::cmp::Reverse(targets[side]),
                    )
                };
                self.hoist_arm(b, construct, arms[usize::from(stays(0) >= stays(1))]);
            }
        }
    }

    /// `if c { A; jump L } else { B; jump L }` becomes `if c { A } else { B }; jump L`.
    fn merge_jumps(&mut self, b: &mut Builder, construct: Value, target: Label) {
        self.changed = true;
        let exit = b.func[construct].label;
        b.func[exit].phis.clear();
        b.phis_like(exit, target);
        for arm in b.func.copy_arms(exit) {
            let jump = b.func.terminator(arm);
            b.func[jump].label = exit;
        }
        let jump = b.create_jump(target, &b.func[exit].phis.clone());
        self.contents(b, construct);
        b.splice(&[jump], |b, jump| self.place_jump(b, jump));
    }

    /// `if c { A; break } else { B }` becomes `if c { A; break }; B`.
    fn hoist_arm(&mut self, b: &mut Builder, construct: Value, arm: Label) {
        let exit = b.func[construct].label;
        if b.func.target(arm) == Some(exit) && b.func.is_bare(arm) && b.func[exit].phis.is_empty() {
            return self.contents(b, construct);
        }
        self.changed = true;
        let (end, empty) = (b.func.add_label(), b.func.add_label());
        b.build(empty, |b| b.jump(end, &[]));
        b.func[end].arms = b.func[exit]
            .arms
            .iter()
            .map(|&own| if own == arm { empty } else { own })
            .collect();
        b.func[construct].label = end;
        self.contents(b, construct);
        b.dissolve(exit, arm, |b, value| self.visit(b, value));
    }

    fn loop_construct(&mut self, b: &mut Builder, construct: Value) {
        let body = b.func.arms(construct)[0];
        if b.func.target(body) != Some(body) {
            self.enter_once(b, construct, body);
            return self.contents(b, construct);
        }
        // Once before, for the body to profit, and once after, when more is known.
        let back_edge = b.func.terminator(body);
        b.func.resolve_args(back_edge);
        self.jumps[body].push(back_edge);
        self.remove_invariant_phis(b, body);
        self.jumps[body].clear();
        self.contents(b, construct);
        let before = b.func[body].phis.len();
        self.remove_trivial_phis(b, body);
        self.has_stale_uses |= b.func[body].phis.len() < before;
    }

    /// Makes the construct a scope with only this arm, whose phis have their values on entry.
    fn enter_once(&mut self, b: &mut Builder, construct: Value, arm: Label) {
        self.changed = true;
        for phi in std::mem::take(&mut b.func[arm].phis) {
            b.replace(phi, b.func.resolve(b.func[phi].args[0]));
        }
        let inst = &mut b.func[construct];
        inst.op = Op::Scope;
        inst.args = Default::default();
        let exit = inst.label;
        b.func[exit].arms = smallvec::smallvec![arm];
    }

    /// A switch that is decided becomes a scope around the chosen case and those it falls into.
    fn switch(&mut self, b: &mut Builder, construct: Value) {
        let inst = &b.func[construct];
        let arms = b.func[inst.label].arms.clone();
        let selector = b.globals.bits(inst.args[0]);
        if selector.is_none() && arms.len() > 1 {
            return self.contents(b, construct);
        }
        let case = b
            .code()
            .cases(inst)
            .find(|&(constant, _)| b.globals.bits(constant) == selector);
        let chosen = &arms[case.map_or(inst.default_arm(), |(_, arm)| arm)..];
        let falls = chosen
            .windows(2)
            .take_while(|pair| b.func.target(pair[0]) == Some(pair[1]))
            .count();
        self.enter_once(b, construct, chosen[0]);
        b.build(chosen[0], |b| {
            for (index, &arm) in chosen[..=falls].iter().enumerate() {
                let next = chosen.get(index + 1).copied().unwrap_or(arm);
                b.dissolve(next, arm, |b, value| b.place(value));
            }
        });
        self.contents(b, construct);
    }
}
