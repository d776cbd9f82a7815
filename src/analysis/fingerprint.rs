//! Tells whether two pieces of code are the same but for the names of their own values.

use crate::ir::{Decorations, Flags, Function, Label, Op, Type, Value};
use rustc_hash::FxHashMap;

/// Debug records and locations are no part of it.
#[derive(PartialEq, Eq, Hash)]
pub struct Fingerprint(Vec<Token>);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Token {
    Inst(Op, Type, Flags, Decorations),
    /// A value or label from outside the code.
    Value(Value),
    Label(Label),
    /// One that the code defines, by the position of its definition.
    Own(usize),
    /// Starts the phis of a label.
    Place,
}

impl Fingerprint {
    pub fn of_construct(func: &Function, construct: Value) -> Self {
        Self::of(func, &[&[construct]])
    }

    pub fn of_function(func: &Function) -> Self {
        let body = &func[Label::BODY].insts;
        Self::of(func, &[&func.params, &func.variables, body])
    }

    fn of(func: &Function, lists: &[&[Value]]) -> Self {
        let mut reader = Reader::default();
        for list in lists {
            func.walk_all(list, &mut |value, _| reader.instruction(func, value));
        }
        Self(reader.tokens)
    }
}

#[derive(Default)]
struct Reader {
    tokens: Vec<Token>,
    positions: FxHashMap<Token, usize>,
}

impl Reader {
    fn define(&mut self, name: Token, token: Token) {
        self.positions.insert(name, self.tokens.len());
        self.tokens.push(token);
    }

    fn refer(&mut self, name: Token) {
        let own = self.positions.get(&name);
        self.tokens
            .push(own.map_or(name, |&position| Token::Own(position)));
    }

    fn instruction(&mut self, func: &Function, value: Value) {
        let inst = &func[value];
        if inst.op.is_debug() {
            return;
        }
        let token = Token::Inst(inst.op, inst.ty, inst.flags, inst.decorations);
        self.define(Token::Value(value), token);
        func.args_of(inst)
            .iter()
            .for_each(|&arg| self.refer(Token::Value(arg)));
        if inst.op == Op::Jump {
            self.refer(Token::Label(inst.label));
        } else if inst.op.is_construct() {
            for &label in func.arms(value).iter().chain([&inst.label]) {
                self.define(Token::Label(label), Token::Place);
                for &phi in &func[label].phis {
                    self.instruction(func, phi);
                }
            }
        }
    }
}
