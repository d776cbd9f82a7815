//! Removes phis that choose nothing.

use super::Simplifier;
use crate::ir::{Builder, Flags, Label, Value};

/// How many of the phis before it each phi is compared with.
const TWIN_WINDOW: usize = 16;

impl Simplifier {
    /// Replaces the phis at `label` that have one value on all edges, or that repeat another phi.
    pub(super) fn remove_trivial_phis(&mut self, b: &mut Builder, label: Label) {
        self.remove_phis(b, label, |this, b, position| {
            let in_scope = |value: &Value| !value.is_local() || !this.out_of_scope[*value];
            this.only_source(b, label, position)
                .filter(in_scope)
                .or_else(|| this.twin(b, label, position))
        });
    }

    /// Replaces the header phis that the loop does not change, before its body has been seen.
    pub(super) fn remove_invariant_phis(&mut self, b: &mut Builder, body: Label) {
        self.remove_phis(b, body, |this, b, position| {
            let entry = b.func.resolve(b.func[b.func[body].phis[position]].args[0]);
            this.only_source(b, body, position)
                .filter(|&source| source == entry)
        });
    }

    fn remove_phis(
        &mut self,
        b: &mut Builder,
        label: Label,
        replacement: impl Fn(&Self, &mut Builder, usize) -> Option<Value>,
    ) {
        let mut kept = 0;
        let count = b.func[label].phis.len();
        for position in 0..count {
            let phi = b.func[label].phis[position];
            // There is no place here for the copy that would have to carry `NonUniform`.
            let keeps_flag = |b: &Builder, new: Value| {
                !new.is_local()
                    || !(b.func[phi].flags - b.func[new].flags).contains(Flags::NON_UNIFORM)
            };
            match replacement(self, b, position).filter(|&new| keeps_flag(b, new)) {
                Some(new) => b.func.replace(phi, new),
                None => kept += 1,
            }
        }
        if kept == count {
            return;
        }
        self.changed = true;
        let phis = std::mem::take(&mut b.func[label].phis);
        let stays: Vec<bool> = phis.iter().map(|&phi| b.func.resolve(phi) == phi).collect();
        for &jump in &self.jumps[label] {
            b.func.retain_args(jump, |_, position| stays[position]);
        }
        b.func[label].phis = phis
            .into_iter()
            .zip(stays)
            .filter_map(|(phi, stays)| stays.then_some(phi))
            .collect();
    }

    fn sources<'a>(
        &'a self,
        b: &'a Builder,
        label: Label,
        position: usize,
    ) -> impl Iterator<Item = Value> {
        let entry = b.func.args(b.func[label].phis[position]).first();
        let edges = self.jumps[label]
            .iter()
            .map(move |&jump| &b.func.args(jump)[position]);
        entry
            .into_iter()
            .chain(edges)
            .map(|&source| b.func.resolve(source))
    }

    /// The one value that a phi has, undefined ones and itself aside.
    fn only_source(&self, b: &mut Builder, label: Label, position: usize) -> Option<Value> {
        let phi = b.func[label].phis[position];
        let mut sources = self
            .sources(b, label, position)
            .filter(|&source| source != phi && !b.globals.is_undef(source));
        match sources.next() {
            Some(first) => sources.all(|source| source == first).then_some(first),
            None => self
                .sources(b, label, position)
                .find(|&source| source != phi),
        }
    }

    fn twin(&self, b: &Builder, label: Label, position: usize) -> Option<Value> {
        let phis = &b.func[label].phis;
        let is_twin = |&earlier: &usize| {
            let (a, b_) = (&b.func[phis[earlier]], &b.func[phis[position]]);
            (a.op, a.ty, a.flags) == (b_.op, b_.ty, b_.flags)
                && self
                    .sources(b, label, earlier)
                    .eq(self.sources(b, label, position))
        };
        (position.saturating_sub(TWIN_WINDOW)..position)
            .find(is_twin)
            .map(|earlier| phis[earlier])
    }
}
