//! Statements and control flow. All loops end.

use super::expressions::Fillings;
use super::program::{Statement, block, line};
use super::topics::Hole;
use super::writer::{Scope, Writer};

const MAX_NESTING: usize = 4;
const MAX_LOOPS: usize = 2;
const EXPRESSION_DEPTH: usize = 3;

/// `#` is the counter, `N` its bound, and `@` the body.
const LOOPS: &[&str] = &[
    "for (uint # = 0u; # < N; #++) { @ }",
    "[[unroll]] for (uint # = 0u; # < N; #++) { @ }",
    "for (uint # = N; int(#) > 0; # -= 2u, x += #) { @ }",
    "{ uint # = 0u; do { @ } while (++# < N); }",
    "{ uint # = 0u; while (true) { if (#++ >= N) break; @ } }",
    "{ uint # = 0u; bool again = false; while (true) { if (again) #++; else q++; again = true; if (# >= N) break; @ } }",
    "{ uint # = 0u, last = 0u; bool first = true; for (;; #++, first = false, last = y) { q += (first ? 7u : #) ^ (last + 4u); if (# >= N) break; @ } }",
];
const BOUNDS: &[&str] = &["1u", "2u", "3u", "K", "(src.v[$8].$c & 3u)", "ID"];

impl Writer {
    /// Nothing, once the function's fuel is spent.
    pub fn statement(&mut self, nesting: usize) -> Option<Statement> {
        self.fuel = self.fuel.checked_sub(1)?;
        let kinds = if nesting < MAX_NESTING { 25 } else { 13 };
        Some(match self.rng.u8(..kinds) {
            0..2 if self.callees > 0 => {
                let call = format!("y ^= f{}($u, $U);", self.rng.usize(..self.callees));
                line(self.expand(&call, 2))
            }
            0..13 => self.simple(nesting),
            13..17 => self.branch(nesting),
            17..19 => self.similar_arms(nesting),
            19..22 if self.scope.loops < MAX_LOOPS => self.repetition(nesting),
            22..24 if self.scope.loops < MAX_LOOPS => self.first_trip_apart(nesting),
            _ => self.switch(nesting),
        })
    }

    fn statements(&mut self, nesting: usize) -> Vec<Statement> {
        (0..self.rng.usize(1..4))
            .filter_map(|_| self.statement(nesting + 1))
            .collect()
    }

    /// Statements that may end in a jump.
    fn body(&mut self, nesting: usize) -> Vec<Statement> {
        let mut statements = self.statements(nesting);
        let leave = self.scope.is_breakable.then_some("break;");
        let repeat = (self.scope.loops > 0).then_some("continue;");
        let exits = [Some("return $u;"), leave, leave, repeat, self.farewell];
        if let Some(exit) = self.pick(&exits)
            && self.rng.u8(..5) < 2
        {
            statements.push(line(self.expand(exit, 2)));
        }
        statements
    }

    fn within<T>(&mut self, enter: fn(&mut Scope), write: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.clone();
        enter(&mut self.scope);
        let written = write(self);
        self.scope = outer;
        written
    }

    fn simple(&mut self, nesting: usize) -> Statement {
        let template = self.template(Hole::Statement, |_| true);
        let text = self.expand(template, EXPRESSION_DEPTH);
        match text.split_once('@') {
            Some((head, tail)) => block(head, self.statements(nesting), tail),
            None => line(text),
        }
    }

    /// Two statements of one shape, mostly on the same places.
    fn similar_pair(&mut self) -> [Statement; 2] {
        let template = self.template(Hole::Statement, |template| !template.contains('@'));
        let (first, mut shared) = self.expand_like(template, 2, Fillings::new());
        let is_alike = !self.one_in(4);
        shared.retain(|hole, _| is_alike && !hole.nests());
        [line(first), line(self.expand_like(template, 2, shared).0)]
    }

    /// Puts a statement between two accesses to one place.
    fn around(&mut self, inner: Statement) -> Vec<Statement> {
        if self.one_in(4) {
            let [before, after] = self.similar_pair();
            return vec![before, inner, after];
        }
        let template = self.template(Hole::Statement, |template| template.contains('@'));
        let text = self.expand(template, 1);
        let (head, tail) = text.split_once('@').expect("the template has a body");
        vec![block(head, vec![inner], tail)]
    }

    fn branch(&mut self, nesting: usize) -> Statement {
        let head = format!("if ({}) {{", self.fill(Hole::Bool, 1));
        let then = self.body(nesting);
        match self.rng.bool() {
            true => if_else("", head, [then, self.body(nesting)], ""),
            false => block(head, then, "}"),
        }
    }

    /// Arms that begin or end alike invite hoisting and joining.
    fn similar_arms(&mut self, nesting: usize) -> Statement {
        let write_arms = |writer: &mut Self| {
            writer.similar_pair().map(|similar| {
                let mut arm = Vec::new();
                if writer.one_in(3) {
                    arm = writer.statements(nesting);
                }
                arm.insert(writer.pick(&[0, arm.len()]), similar);
                arm
            })
        };
        if self.rng.bool() {
            let head = format!("if ({}) {{", self.fill(Hole::Bool, 1));
            return if_else("", head, write_arms(self), "");
        }
        // Nothing else counts bits, which is how `rules` knows such an index.
        let start = self.expand("{ uint side = uint(bitCount($U + ID)) & 1u;", 0);
        let arms = self.within(|scope| scope.has_side = true, write_arms);
        if_else(&start, "if (side < 1u) {".into(), arms, "}")
    }

    fn enter_loop(scope: &mut Scope) {
        scope.loops += 1;
        scope.is_breakable = true;
    }

    fn loop_around(&mut self, form: &str, body: Vec<Statement>) -> Statement {
        let bound = self.pick(BOUNDS);
        let text = form
            .replace('#', &format!("i{}", self.scope.loops))
            .replace('N', &self.expand(bound, 0));
        let (head, tail) = text.split_once('@').expect("a loop has a body");
        block(head, body, tail)
    }

    fn repetition(&mut self, nesting: usize) -> Statement {
        let form = self.pick(LOOPS);
        let body = self.within(Self::enter_loop, |writer| writer.body(nesting));
        self.loop_around(form, body)
    }

    /// Peeling such a loop carries values from before the `if` to after it, through phis.
    fn first_trip_apart(&mut self, nesting: usize) -> Statement {
        let body = self.within(Self::enter_loop, |writer| {
            // Places from outside would not follow the counter.
            writer.scope.recent.clear();
            let arms = writer.similar_pair().map(|similar| vec![similar]);
            let apart = if_else("", "if (fresh) {".into(), arms, "");
            let mut body = writer.around(apart);
            body.extend(writer.statement(nesting + 1));
            body
        });
        let form = "{ bool fresh = true; uint # = 0u; do { @ } while (fresh = false, #++ < N); }";
        self.loop_around(form, body)
    }

    fn switch(&mut self, nesting: usize) -> Statement {
        let head = self.pick(&["switch ($u & 3u) {", "switch ($k) {"]);
        let head = self.expand(head, 2);
        let mut labels = [
            "case 0u: {",
            "case 1u: case 7u: {",
            "case 2u: {",
            "default: {",
        ];
        self.rng.shuffle(&mut labels);
        let labels = &labels[..self.rng.usize(1..=labels.len())];
        let write_cases = |writer: &mut Self| {
            let case = |&label| {
                let tail = writer.pick(&["}", "} break;", "} break;"]);
                block(label, writer.body(nesting), tail)
            };
            labels.iter().map(case).collect()
        };
        let cases = self.within(|scope| scope.is_breakable = true, write_cases);
        block(head, cases, "}")
    }
}

fn if_else(start: &str, head: String, arms: [Vec<Statement>; 2], end: &str) -> Statement {
    let [then, otherwise] = arms;
    let arms = vec![
        block(head, then, "}").required(),
        block("else {", otherwise, "}"),
    ];
    block(start, arms, end)
}
