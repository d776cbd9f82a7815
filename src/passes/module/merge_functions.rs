//! Identical code folding: calls one of several functions that have the same code. The others are
//! then unused.

use crate::analysis::{Fingerprint, call_sites};
use crate::ir::{Label, Module};
use crate::passes::Options;
use rustc_hash::FxHashMap;

pub fn run(module: &mut Module, _: &Options) -> bool {
    let mut called = Vec::from_iter(call_sites(module).into_iter().enumerate());
    called.retain(|(_, sites)| !sites.is_empty());
    // Only functions with the same type and length are worth a fingerprint.
    let outline = |index: usize| {
        let func = &module.functions[index];
        let signature = module.globals[func.handle].args[1];
        (signature, func.executable(Label::BODY).count())
    };
    let mut counts = FxHashMap::<_, usize>::default();
    for &(index, _) in &called {
        *counts.entry(outline(index)).or_default() += 1;
    }
    called.retain(|&(index, _)| counts[&outline(index)] > 1);

    let mut originals = FxHashMap::default();
    let mut changed = false;
    for (index, sites) in called {
        let func = &module.functions[index];
        let (handle, header) = (func.handle, &module.globals[func.handle]);
        let body = Fingerprint::of_function(func);
        let key = (header.args.head(), header.flags, header.decorations, body);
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
