//! Rotates loops whose first trip is special. The header `H` is copied, so it must be short.

use super::loop_header::{Edge, Header};
use crate::analysis::{
    ConditionalJump, Lanes, constant_lanes, contains_jump_out, evaluate, may_pass_phi,
};
use crate::ir::{Args, Builder, Cloner, Effect, Inst, Kind, Label, Op, Value};

/// Removing an if saves five instructions at least.
const MAX_COPIED: usize = 4;

/// `loop { H; if first { A } else { B }; C }` becomes `H; A; loop { C; H; B }`.
pub fn initial_if(b: &mut Builder, header: &Header) -> bool {
    let next = b.func.executable(header.body).nth(header.insts.len());
    let Some(branch) = next.filter(|&value| b.func[value].op == Op::If) else {
        return false;
    };
    let Some(when) = header.first_trip_flag(b, b.func[branch].args[0]) else {
        return false;
    };
    let end = b.func[branch].label;
    let [first, later] = [!when, when].map(|side| b.func[end].arms[usize::from(side)]);
    let may_be_carried = |&value: &Value| may_pass_phi(b.code(), value);
    let first_insts = &b.func[first].insts;
    if header.insts.len() > MAX_COPIED
        || !header.insts.iter().all(may_be_carried)
        || b.func.target(first) != Some(end)
        || b.func.target(later) != Some(end)
        || contains_jump_out(b.func, &first_insts[..first_insts.len() - 1])
        || depends_on_neighbours(b, header.insts.iter().chain([&branch]))
    {
        return false;
    }

    // What `C` uses of `H` and of the if now comes round the loop, through new phis.
    let has_result = |&value: &Value| !matches!(b.info(value).kind, Kind::None | Kind::Void);
    let mut carried: Args = header.insts.iter().copied().filter(has_result).collect();
    let entries = copy_start(b, header, Edge::Entry, first, &carried);
    let insts = std::mem::take(&mut b.func[header.body].insts);
    let position = insts.iter().position(|&value| value == branch);
    let rest = position.expect("the if is in the body") + 1;
    b.build(header.body, |b| {
        b.place_all(&insts[rest..insts.len() - 1]);
        let steps = copy_start(b, header, Edge::Back, later, &carried);
        b.func.extend_args(header.back_edge, &steps);
        b.place(header.back_edge);
    });
    carried.extend(std::mem::take(&mut b.func[end].phis));
    for (value, entry) in carried.into_iter().zip(entries) {
        b.func[value] = Inst {
            flags: b.func[value].flags,
            ..Inst::new(Op::Phi, b.ty(value), [entry])
        };
        b.func[header.body].phis.push(value);
    }
    true
}

/// Places a copy of the header and of one arm, as they run after `edge`. Returns the copies of
/// `carried`, and then the values that the arm ends with.
fn copy_start(b: &mut Builder, header: &Header, edge: Edge, arm: Label, carried: &[Value]) -> Args {
    let mut cloner = cloner_for(b, header, edge);
    let mut insts = b.func[arm].insts.clone();
    let jump = insts.pop().expect("an arm ends in a terminator");
    for &original in header.insts.iter().chain(&insts) {
        let copy = cloner.copy(b, original);
        b.place(copy);
    }
    let results = carried.iter().chain(b.func.args(jump));
    results.map(|&value| cloner.value(value)).collect()
}

fn cloner_for(b: &Builder, header: &Header, edge: Edge) -> Cloner {
    let mut cloner = Cloner::default();
    for &phi in &b.func[header.body].phis {
        let source = header.source(b.func, phi, edge);
        cloner.map(phi, source.expect("it is a header phi"));
    }
    cloner
}

/// Subgroup operations, derivatives and barriers must keep the invocations that they run with.
fn depends_on_neighbours<'a>(b: &Builder, values: impl Iterator<Item = &'a Value>) -> bool {
    use Effect::*;
    let (values, mut depends) = (Args::from_iter(values.copied()), false);
    b.func.walk_all(&values, &mut |_, inst| {
        depends |= matches!(inst.op.effect(), Subgroup | Derivative | Barrier | Unknown);
    });
    depends
}

/// `loop { if c { break }; B }` becomes `loop { B; if c { break } }`, if `c` is false on entry.
/// That pays when `B` is straight-line code, since the loop is then a single block.
pub fn initial_break(b: &mut Builder, header: &Header) -> bool {
    let is_construct = |&value: &Value| b.func[value].has_arms();
    let constructs = || b.func.executable(header.body).filter(is_construct);
    if header.insts.len() != 1 || constructs().nth(1).is_some() {
        return false;
    }
    let mut insts = Vec::with_capacity(b.func[header.body].insts.len());
    insts.extend(b.func.executable(header.body));
    let [condition, branch, ref rest @ .., _] = insts[..] else {
        return false;
    };
    let Some(exit) = ConditionalJump::of(b.func, branch).filter(|_| !rest.is_empty()) else {
        return false;
    };
    let on_entry = |&arg: &Value| {
        let source = header.source(b.func, arg, Edge::Entry);
        constant_lanes(b.globals, source.unwrap_or(arg))
    };
    let operands: Option<Vec<Lanes>> = b.func.args(condition).iter().map(on_entry).collect();
    let first_result =
        operands.and_then(|operands| evaluate(b.code(), &b.func[condition], &operands));
    let needs_condition = |&value: &Value| b.func.args(value).contains(&condition);
    if b.func[branch].args[0] != condition
        || b.func[exit.leave].label != header.exit
        || !b.func[exit.stay].args.is_empty()
        || first_result.is_none_or(|lanes| (lanes[0] != 0) == exit.when)
        || rest.iter().chain([&header.back_edge]).any(needs_condition)
    {
        return false;
    }
    let mut cloner = cloner_for(b, header, Edge::Back);
    let mut insts = std::mem::take(&mut b.func[header.body].insts);
    insts.retain(|value| ![condition, branch, header.back_edge].contains(value));
    insts.extend([condition, branch].map(|value| cloner.copy(b, value)));
    insts.push(header.back_edge);
    b.func[header.body].insts = insts;
    true
}
