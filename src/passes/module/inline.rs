//! Inlining: replaces a call by the body. An early return becomes a jump out of a scope around it.
//!
//! A function with one caller always moves there. One with several is optimized first, so that
//! the work is done once, and is then copied if it fits the budget.

use crate::analysis::{
    CallGraph, extent, may_pass_phi, may_replace_parameter, may_reroute_jumps, qualifiers,
};
use crate::error::{Result, bail};
use crate::ir::{Builder, Cloner, Code, Function, Inst, Kind, Label, Loc, Module, Op, Value};
use crate::passes::{MAX_NESTING, Options};
use rustc_hash::FxHashMap;
use spirv::{Decoration, FunctionControl};

/// The largest function that is copied, with all that it calls; and the size past which a caller
/// takes no more copies. Both are absolute, so that a second run finds nothing to grow.
const MAX_CALLEE: usize = 8_192;
const MAX_CALLER: usize = 100_000;

/// A switch with one case: its merge, branch, labels and phi.
const SCOPE_WORDS: usize = 16;
/// The start and end of a function, its first label and its type.
const HEADER_WORDS: usize = 10;

pub fn run(module: &mut Module, options: &Options) -> bool {
    run_with(module, options, &mut |module, _, step| match step {
        Step::Inline(work) => work(module),
        Step::Optimize => false,
    })
}

/// What is due in one function. Either step may be left out.
pub enum Step<'a> {
    Inline(&'a dyn Fn(&mut Module) -> bool),
    /// It is about to be copied more than once.
    Optimize,
}

/// `take` gets each step with the index of its function, and says whether that has changed.
pub fn run_with(
    module: &mut Module,
    options: &Options,
    take: &mut dyn FnMut(&mut Module, usize, Step) -> bool,
) -> bool {
    if module.functions.len() < 2 {
        return false;
    }
    let mut summaries = vec![Summary::default(); module.functions.len()];
    let graph = CallGraph::of(module);
    let calls = &graph.callees;
    calls
        .iter()
        .flatten()
        .for_each(|&callee| summaries[callee].callers += 1);
    if calls.iter().all(Vec::is_empty) {
        return false;
    }
    let mut changed = false;
    for index in graph.callees_first() {
        let handle = module.functions[index].handle;
        let is_exported = module
            .globals
            .decoration(handle, Decoration::LinkageAttributes)
            .is_some();
        let callers = summaries[index].callers + usize::from(is_exported);
        // One with several callers is summed up once it has been optimized.
        if callers == 1 {
            summaries[index] = Summary::of(module, index, callers, &summaries);
        }
        if !module.functions[index].is_tree() || callers == 1 && summaries[index].is_inlinable {
            continue;
        }
        if !calls[index].is_empty() {
            let work =
                |module: &mut Module| inline_into(module, index, options.for_size, &summaries);
            changed |= take(module, index, Step::Inline(&work));
        }
        if callers > 1 {
            changed |= take(module, index, Step::Optimize);
            summaries[index] = Summary::of(module, index, callers, &summaries);
        }
    }
    changed
}

/// Inlines the chosen functions everywhere, whatever it costs, and removes them.
pub fn dissolve(module: &mut Module, is_chosen: impl Fn(Code) -> bool) -> Result<bool> {
    let chosen: Vec<bool> = (0..module.functions.len())
        .map(|index| is_chosen(module.code(index)))
        .collect();
    let graph = CallGraph::of(module);
    let mut summaries = vec![Summary::default(); chosen.len()];
    for index in graph.callees_first() {
        if module.functions[index].is_tree()
            && graph.callees[index].iter().any(|&callee| chosen[callee])
        {
            inline_into(module, index, false, &summaries);
        }
        if chosen[index] && module.functions[index].is_tree() {
            let summary = Summary::of(module, index, 1, &summaries);
            summaries[index] = Summary {
                is_inlinable: summary.size <= MAX_CALLER,
                is_forced: true,
                ..summary
            };
        }
    }
    if let Some(&callee) = CallGraph::of(module)
        .callees
        .iter()
        .flatten()
        .find(|&&callee| chosen[callee])
    {
        let name = module
            .globals
            .name(module.globals[module.functions[callee].handle].name);
        bail!(
            Options,
            "function {name:?} has to be inlined, but is imported, too large or nested too deeply"
        );
    }
    let mut chosen_in_order = chosen.iter();
    module.retain_functions(|_| chosen_in_order.next() == Some(&false));
    Ok(chosen.contains(&true))
}

#[derive(Clone, Default)]
struct Summary {
    callers: usize,
    size: usize,
    /// The size with all calls inlined, at any depth.
    expanded_size: usize,
    /// With the instructions that start and end a function.
    definition_words: usize,
    /// How many more words a copy is expected to have than the call.
    growth_per_call: isize,
    depth: usize,
    returns_early: bool,
    is_inlinable: bool,
    /// Whether it has to go, even at the cost of its parameters' qualifiers.
    is_forced: bool,
}

impl Summary {
    fn of(module: &Module, index: usize, callers: usize, summaries: &[Summary]) -> Self {
        let (code, func) = (module.code(index), &module.functions[index]);
        if !func.is_tree() || callers == 0 {
            return Self {
                callers,
                ..Self::default()
            };
        }
        let extent = extent(func, Label::BODY);
        let (mut expanded_size, mut names_function) = (extent.instructions, false);
        for inst in func.possible_calls().iter().map(|&call| &func[call]) {
            let mut named = code
                .args_of(inst)
                .iter()
                .filter_map(|&arg| code.globals.function_index(arg));
            match (inst.op, named.next()) {
                // It may not refer ahead, which it could once it has moved to an earlier function.
                (Op::ExtInst, Some(_)) => names_function = true,
                (op, Some(callee)) if op.is_call() => {
                    expanded_size = expanded_size.saturating_add(summaries[callee].expanded_size)
                }
                _ => {}
            }
        }
        let (last, mut returns_early) = (func.terminator(Label::BODY), false);
        if extent.depth > 0 {
            func.walk(Label::BODY, &mut |value, inst| {
                returns_early |= is_return(inst.op) && value != last
            });
        }
        let control = FunctionControl::from_bits_retain(code.inst(func.handle).args[0].number());
        let is_inlinable = !control.contains(FunctionControl::DONT_INLINE)
            && !names_function
            && (!returns_early
                || may_pass_phi(code, func.handle) && may_reroute_jumps(code, Label::BODY));
        // The call and the last return go. Other returns need a construct to leave.
        let copy = extent.words + if returns_early { SCOPE_WORDS } else { 0 };
        let call = 8 + func.params.len();
        Self {
            callers,
            definition_words: extent.words + HEADER_WORDS + 4 * func.params.len(),
            growth_per_call: copy as isize - call as isize,
            size: extent.instructions,
            expanded_size,
            depth: extent.depth,
            returns_early,
            is_inlinable,
            is_forced: false,
        }
    }

    fn is_worth_copying(&self, for_size: bool) -> bool {
        self.expanded_size <= MAX_CALLEE
            && (!for_size
                || self.growth_per_call * self.callers as isize <= self.definition_words as isize)
    }
}

fn is_return(op: Op) -> bool {
    matches!(op, Op::Return | Op::ReturnValue)
}

fn inline_into(module: &mut Module, caller: usize, for_size: bool, summaries: &[Summary]) -> bool {
    let mut func = std::mem::take(&mut module.functions[caller]);
    let mut inliner = Inliner {
        functions: &module.functions,
        summaries,
        for_size,
        size: extent(&func, Label::BODY).instructions,
        changed: false,
    };
    inliner.arm(
        &mut Builder::new(&mut module.globals, &mut func),
        Label::BODY,
        &mut Site::default(),
        0,
    );
    func.declare_resolved();
    let changed = inliner.changed;
    module.functions[caller] = func;
    module.edit(caller, |_| changed)
}

struct Inliner<'a> {
    functions: &'a [Function],
    summaries: &'a [Summary],
    for_size: bool,
    size: usize,
    changed: bool,
}

/// The call that the code at hand was copied for.
#[derive(Default)]
struct Site {
    /// `Value::NONE` for the caller's own code.
    call: Value,
    /// The scope that returns jump out of, if there is more than the last.
    exit: Option<Label>,
    /// Whether its constructs are known to hold no calls and no returns.
    is_plain: bool,
    locations: FxHashMap<Loc, Loc>,
}

impl Site {
    /// The opcodes that need a visit. Inside a debug scope, every location changes.
    fn wanted(&self, b: &Builder) -> impl Fn(Op) -> bool + use<> {
        let relocates = b.globals.location(b.inst(self.call).loc).scope.is_some();
        let is_plain = self.is_plain;
        move |op| relocates || op.is_construct() && !is_plain || op.is_call() || is_return(op)
    }
}

impl Inliner<'_> {
    fn arm(&mut self, b: &mut Builder, arm: Label, site: &mut Site, depth: usize) {
        let is_wanted = site.wanted(b);
        b.rewrite_where(arm, is_wanted, |b, value| self.visit(b, value, site, depth));
    }

    fn visit(&mut self, b: &mut Builder, value: Value, site: &mut Site, depth: usize) {
        if b.loc.is_some() && site.call.is_some() {
            let (own, call) = (b.loc, b.func[site.call].loc);
            b.loc = *site
                .locations
                .entry(own)
                .or_insert_with(|| b.globals.inlined_location(own, call));
            b.func[value].loc = b.loc;
        }
        match (b.func[value].op, site.exit) {
            (Op::FunctionCall | Op::PureCall, _) => self.call(b, value, depth),
            (Op::Return | Op::ReturnValue, Some(exit)) => {
                (b.func[value].op, b.func[value].label) = (Op::Jump, exit);
                b.place(value);
            }
            (Op::ReturnValue, None) if site.call.is_some() => {
                b.replace(site.call, b.func[value].args[0])
            }
            (Op::Return, None) if site.call.is_some() => {}
            _ => {
                b.place(value);
                for index in 0..b.func.arms(value).len() {
                    self.arm(b, b.func.arms(value)[index], site, depth + 1);
                }
            }
        }
    }

    fn call(&mut self, b: &mut Builder, call: Value, depth: usize) {
        let index = b
            .globals
            .function_index(b.func[call].args[0])
            .expect("a callee is in the module");
        let (callee, summary) = (&self.functions[index], &self.summaries[index]);
        let fits = summary.callers == 1
            || self.size + summary.size <= MAX_CALLER && summary.is_worth_copying(self.for_size);
        let mut arguments = callee.params.iter().zip(&b.func.args(call)[1..]);
        let code = Code {
            func: callee,
            globals: b.globals,
        };
        let keeps_qualifiers = summary.is_forced
            || arguments.all(|(&param, &argument)| {
                may_replace_parameter(code, param, qualifiers(b.code(), argument))
            });
        if !summary.is_inlinable
            || !fits
            || !keeps_qualifiers
            || depth + summary.depth >= MAX_NESTING
        {
            return b.place(call);
        }
        self.size += summary.size;
        self.changed = true;

        b.func.reserve(summary.size);
        let mut cloner = Cloner::from_function(callee);
        for (&param, position) in callee.params.iter().zip(1..) {
            let copy = cloner.copy_alone(b, param);
            b.replace(copy, b.func.args(call)[position]);
            cloner.map(param, b.func.resolve(copy));
        }
        for &variable in &callee.variables {
            let copy = cloner.copy_alone(b, variable);
            b.func.variables.push(copy);
        }
        let body: Vec<_> = callee[Label::BODY]
            .insts
            .iter()
            .map(|&value| cloner.copy(b, value))
            .collect();
        drop(cloner);

        let exit = summary.returns_early.then(|| b.construct(Op::Scope, &[]));
        let mut site = Site {
            call,
            exit,
            is_plain: exit.is_none() && callee.possible_calls().is_empty(),
            locations: FxHashMap::default(),
        };
        let mut place_body = |b: &mut Builder| {
            b.splice_where(&body, site.wanted(b), |b, value| {
                self.visit(b, value, &mut site, depth + 1)
            })
        };
        let Some(exit) = exit else {
            return place_body(b);
        };
        b.arm(exit, place_body);
        if b.info(call).kind != Kind::Void {
            let phi = Inst {
                flags: b.func[call].flags,
                ..Inst::new(Op::Phi, b.ty(call), [])
            };
            let phi = b.func.add_phi(exit, phi);
            b.replace(call, phi);
        }
    }
}
