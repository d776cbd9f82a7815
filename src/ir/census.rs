//! What many passes start by looking for. Each part is found when it is first asked for, and then
//! serves all passes until one changes the function. A pass must ask before it changes anything.

use super::{Code, Function, Label, Op, Status, Value, ValueMap};
use std::sync::OnceLock;

#[derive(Clone, Default)]
pub(super) struct Census {
    pub choices: OnceLock<Vec<Value>>,
    uses: OnceLock<ValueMap<u32>>,
    possible_calls: OnceLock<Vec<Value>>,
    variable_operands: OnceLock<Vec<VariableOperand>>,
}

/// An operand that points into a variable.
#[derive(Clone, Copy, PartialEq)]
pub struct VariableOperand {
    pub variable: Value,
    pub user: Value,
    pub index: u32,
}

impl Function {
    /// The constructs and selects that are new or near a change, in the order of `walk`. None is in
    /// a settled construct. These are a pass's candidates.
    pub fn choices(&self) -> &[Value] {
        self.census.choices.get_or_init(|| {
            let mut choices = Vec::with_capacity(self.label_count());
            find_choices(self, Label::BODY, &mut choices);
            choices
        })
    }

    /// The `choices` with an opcode, each after those that it contains or that follow it.
    pub fn touched(&self, op: Op) -> impl Iterator<Item = Value> {
        let backwards = self.choices().iter().rev().copied();
        backwards.filter(move |&value| self[value].op == op)
    }

    /// How often each value is used. Debug records do not count.
    pub fn uses(&self) -> &ValueMap<u32> {
        self.census.uses.get_or_init(|| count_uses(self))
    }

    /// The instructions that may name a function, in order.
    pub fn possible_calls(&self) -> &[Value] {
        self.census
            .possible_calls
            .get_or_init(|| find_possible_calls(self))
    }
}

impl<'a> Code<'a> {
    /// In order, and without those of derefs and debug records.
    pub fn variable_operands(self) -> &'a [VariableOperand] {
        let found = &self.func.census.variable_operands;
        found.get_or_init(|| find_variable_operands(self))
    }

    /// Whether no change has gone unreported.
    pub fn has_current_census(self) -> bool {
        let (func, census) = (self.func, &self.func.census);
        let uses_hold = |uses: &ValueMap<u32>| {
            let fresh = count_uses(func);
            (0..func.value_count())
                .map(Value::local)
                .all(|value| uses[value] == fresh[value])
        };
        census.uses.get().is_none_or(uses_hold)
            && (census.possible_calls.get()).is_none_or(|calls| *calls == find_possible_calls(func))
            && (census.variable_operands.get())
                .is_none_or(|operands| *operands == find_variable_operands(self))
    }
}

fn find_choices(func: &Function, arm: Label, choices: &mut Vec<Value>) {
    for &value in &func[arm].insts {
        let inst = &func[value];
        if (inst.has_arms() || inst.op == Op::Select) && func.status_of(value) != Status::Settled {
            choices.push(value);
            func.arms(value)
                .iter()
                .for_each(|&arm| find_choices(func, arm, choices));
        }
    }
}

fn count_uses(func: &Function) -> ValueMap<u32> {
    let mut counts = ValueMap::with_len(func.value_count());
    func.walk_with_phis(Label::BODY, &mut |_, inst| {
        if !inst.op.is_debug() {
            func.each_arg(inst, |arg| _ = counts.get_mut(arg).map(|count| *count += 1));
        }
    });
    counts
}

fn find_possible_calls(func: &Function) -> Vec<Value> {
    let mut calls = Vec::new();
    func.walk(Label::BODY, &mut |value, inst| {
        if inst.op.may_name_a_function() {
            calls.push(value);
        }
    });
    calls
}

fn find_variable_operands(code: Code) -> Vec<VariableOperand> {
    let mut operands = Vec::with_capacity(code.func.value_count() / 4);
    let follows_derefs = !code.func.unstructured;
    code.func.walk_with_phis(Label::BODY, &mut |user, inst| {
        let is_followed = inst.op == Op::AccessChain && follows_derefs;
        if inst.op.is_numeric() || is_followed || inst.op.is_debug() {
            return;
        }
        for (&arg, index) in code.func.args_of(inst).iter().zip(0..) {
            let (mut variable, mut source) = (arg, code.inst(arg));
            while source.op == Op::AccessChain && follows_derefs {
                (variable, source) = (source.args[0], code.inst(source.args[0]));
            }
            if source.op == Op::Variable {
                operands.push(VariableOperand {
                    variable,
                    user,
                    index,
                });
            }
        }
    });
    operands
}
