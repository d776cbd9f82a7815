//! The text of a program, as a tree that can be shrunk.
//!
//! Any statement can be deleted, since all variables are declared and set at the top of a function.

use std::fmt;

/// A line, with the statements in its block if it opens one.
#[derive(Clone)]
pub struct Statement {
    head: String,
    body: Vec<Statement>,
    tail: String,
    is_required: bool,
}

#[derive(Clone)]
pub struct Program(pub Statement);

pub fn line(text: impl Into<String>) -> Statement {
    block(text, Vec::new(), "")
}

pub fn block(head: impl Into<String>, body: Vec<Statement>, tail: impl Into<String>) -> Statement {
    Statement {
        head: head.into(),
        body,
        tail: tail.into(),
        is_required: false,
    }
}

impl Statement {
    /// Shrinking leaves it in place.
    pub fn required(self) -> Self {
        Self {
            is_required: true,
            ..self
        }
    }

    /// Deletes the optional statement that is `skip` places further on.
    fn delete(&mut self, skip: &mut usize) -> bool {
        for index in 0..self.body.len() {
            if !self.body[index].is_required {
                let Some(rest) = skip.checked_sub(1) else {
                    self.body.remove(index);
                    return true;
                };
                *skip = rest;
            }
            if self.body[index].delete(skip) {
                return true;
            }
        }
        false
    }

    fn write(&self, f: &mut fmt::Formatter, indent: usize) -> fmt::Result {
        writeln!(f, "{:indent$}{}", "", self.head)?;
        self.body
            .iter()
            .try_for_each(|statement| statement.write(f, indent + 2))?;
        if self.tail.is_empty() {
            Ok(())
        } else {
            writeln!(f, "{:indent$}{}", "", self.tail)
        }
    }
}

impl fmt::Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.write(f, 0)
    }
}

impl Program {
    /// Deletes statements for as long as the program still fails.
    pub fn shrink(mut self, mut fails: impl FnMut(&Self) -> bool) -> Self {
        let mut position = 0;
        loop {
            let mut smaller = self.clone();
            match smaller.0.delete(&mut { position }) {
                true if fails(&smaller) => self = smaller,
                true => position += 1,
                false => return self,
            }
        }
    }
}
