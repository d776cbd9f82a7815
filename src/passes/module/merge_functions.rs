//! Identical code folding: calls one of several functions that have the same code. The others are
//! then unused.

use crate::analysis::{Fingerprint, call_sites};
use crate::ir::{Label, Module};
use crate::passes::Options;
use rustc_hash::FxHashMap;

pub fn run(module: &mut Module, _: &Options) -> bool {
    let mut called: Vec<_> = call_sites(module)
        .into_iter()
        .enumerate()
        .filter(|(_, sites)| !sites.is_empty())
        .collect();
    let outline = |index: usize| {
        let func = &module.functions[index];
        (
            module.globals[func.handle].args[1],
            func.executable(Label::BODY).count(),
        )
    };
    let mut counts = FxHashMap::<_, usize>::default();
    called
        .iter()
        .for_each(|&(index, _)| *counts.entry(outline(index)).or_default() += 1);
    called.retain(|&(index, _)| counts[&outline(index)] > 1);

    let mut originals = FxHashMap::default();
    let mut changed = false;
    for (index, sites) in called {
        let func = &module.functions[index];
        let (handle, header) = (func.handle, &module.globals[func.handle]);
        let key = (
            header.args.head(),
            header.flags,
            header.decorations,
            Fingerprint::of_function(func),
        );
        let original = *originals.entry(key).or_insert(handle);
        for site in sites.iter().filter(|_| original != handle) {
            changed = module.edit(site.caller, |b| {
                b.func.set_arg(site.call, 0, original);
                true
            });
        }
    }
    changed
}
