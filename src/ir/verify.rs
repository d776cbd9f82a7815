//! Checks the invariants of the IR. It runs after every pass in tests and debug builds.
//!
//! - An arm ends in a terminator, and has no other.
//! - A value is placed once, and used only later in its own arm or in the constructs there. What
//!   outlives a construct leaves it through a phi.
//! - A jump from any depth may go to the end of an enclosing scope, loop or switch. Only an arm's
//!   own terminator may go to the end of its if, to the start of its loop, or to the next case.
//! - A jump has one operand for each phi at its target. A phi at the start of an arm also has its
//!   value on entry.
//! - Operands have the types that `typecheck` demands.

use super::typecheck::are_same;
use super::{Code, Effect, Label, LabelMap, Op, Value, ValueMap, typecheck};

/// Describes the first broken invariant of a function.
pub fn verify(code: Code) -> Result<(), String> {
    let mut verifier = Verifier {
        code,
        visible: ValueMap::default(),
        placed: ValueMap::default(),
        open: LabelMap::default(),
    };
    let roots = code.func.params.iter().chain(&code.func.variables);
    roots.for_each(|&value| verifier.visible[value] = true);
    let verified = verifier.arm(Label::BODY, None);
    verified.map_err(|(value, fault)| format!("{value:?}: {fault}"))
}

struct Verifier<'a> {
    code: Code<'a>,
    visible: ValueMap<bool>,
    placed: ValueMap<bool>,
    open: LabelMap<bool>,
}

type Verified = Result<(), (Value, &'static str)>;

fn require(holds: bool, value: Value, fault: &'static str) -> Verified {
    if holds { Ok(()) } else { Err((value, fault)) }
}

impl Verifier<'_> {
    /// `direct` is the label that only this arm's terminator may go to.
    fn arm(&mut self, arm: Label, direct: Option<Label>) -> Verified {
        let func = self.code.func;
        let insts = &func[arm].insts;
        require(!insts.is_empty(), Value::NONE, "an arm is empty")?;
        self.define_phis(arm, 1)?;
        for (index, &value) in insts.iter().enumerate() {
            let inst = &func[value];
            let terminates = inst.op.effect() == Effect::Terminator;
            let is_last = index + 1 == insts.len();
            require(terminates == is_last, value, "the terminator is not last")?;
            let belongs = !matches!(inst.op, Op::Replaced | Op::Phi | Op::Variable);
            require(belongs, value, "it belongs in no arm")?;
            self.check_uses(value)?;
            typecheck(self.code, inst).map_err(|fault| (value, fault))?;
            if inst.op == Op::Jump {
                let is_in_reach = self.open[inst.label] || direct == Some(inst.label);
                require(is_in_reach, value, "the target is out of reach")?;
                let (args, phis) = (func.args(value), &func[inst.label].phis);
                let fits = |(&arg, &phi)| self.fits(arg, phi);
                let all_fit = args.len() == phis.len() && args.iter().zip(phis).all(fits);
                require(all_fit, value, "the operands do not fit the phis")?;
            } else if inst.op.is_construct() {
                self.construct(value)?;
            }
            self.define(value)?;
        }
        for &value in insts.iter().chain(&func[arm].phis) {
            self.visible[value] = false;
            if func[value].op.is_construct() {
                let phis = &func[func[value].label].phis;
                phis.iter().for_each(|&phi| self.visible[phi] = false);
            }
        }
        Ok(())
    }

    fn construct(&mut self, value: Value) -> Verified {
        let inst = &self.code.func[value];
        let arms = self.code.func.arms(value);
        let counted = match inst.op {
            Op::If => arms.len() == 2,
            Op::Switch => {
                inst.default_arm() < arms.len()
                    && self.code.cases(inst).all(|(_, arm)| arm < arms.len())
            }
            _ => arms.len() == 1,
        };
        require(counted, value, "the number of arms is wrong")?;
        self.open[inst.label] = inst.op != Op::If;
        for (index, &arm) in arms.iter().enumerate() {
            let direct = match inst.op {
                Op::If => Some(inst.label),
                Op::Loop => Some(arm),
                _ => arms.get(index + 1).copied(),
            };
            self.arm(arm, direct)?;
        }
        self.open[inst.label] = false;
        self.define_phis(inst.label, 0)
    }

    fn define_phis(&mut self, label: Label, operands: usize) -> Verified {
        let phis = &self.code.func[label].phis;
        for &phi in phis {
            let (op, args) = (self.code.func[phi].op, self.code.args(phi));
            let fits = args.len() == operands && args.iter().all(|&arg| self.fits(arg, phi));
            require(op == Op::Phi && fits, phi, "it is a malformed phi")?;
            self.check_uses(phi)?;
        }
        phis.iter().try_for_each(|&phi| self.define(phi))
    }

    fn fits(&self, value: Value, phi: Value) -> bool {
        are_same(self.code, self.code.ty(value), self.code.ty(phi))
    }

    fn define(&mut self, value: Value) -> Verified {
        self.visible[value] = true;
        let is_new = !std::mem::replace(&mut self.placed[value], true);
        require(is_new, value, "it is placed twice")
    }

    fn check_uses(&self, value: Value) -> Verified {
        let inst = &self.code.func[value];
        // A record may outlive its operand, and then says that the value is unknown.
        let in_scope = |arg: &Value| !arg.is_local() || self.visible[*arg] || inst.op.is_debug();
        let are_in_scope = self.code.args_of(inst).iter().all(in_scope);
        require(are_in_scope, value, "an operand is out of scope")
    }
}
