//! Chooses the next pass for a function.
//!
//! A pass is due until it has seen the last change that could give it work. Those that are likely
//! to find some go first, round and round, so that the others need only confirm the result.

use super::list::{Demand, Pass};

/// Real shaders settle in a few turns each. This only bounds the time spent on contrived ones.
const MAX_TURNS_EACH: usize = 32;

/// Some of the passes, by their positions.
type Set = u64;

pub struct Turns<'a> {
    passes: &'a [&'a Pass],
    due: Set,
    likely: Set,
    last: usize,
    left: usize,
}

fn set_of(passes: &[&Pass], holds: impl Fn(&Pass) -> bool) -> Set {
    passes
        .iter()
        .rfold(0, |set, pass| set << 1 | Set::from(holds(pass)))
}

impl<'a> Turns<'a> {
    pub fn new(passes: &'a [&'a Pass]) -> Self {
        assert!(passes.len() < Set::BITS as usize);
        Self {
            passes,
            due: set_of(passes, |_| true),
            likely: set_of(passes, |pass| pass.demand != Demand::Rare),
            last: passes.len(),
            left: MAX_TURNS_EACH * passes.len(),
        }
    }

    pub fn next_pass(&mut self) -> Option<&'a Pass> {
        self.left = self.left.checked_sub(1)?;
        let ahead = !1 << self.last;
        let preferred = self.due & self.likely;
        let choices = [preferred & ahead, preferred, self.due & ahead, self.due];
        self.last = choices.into_iter().find(|&set| set != 0)?.trailing_zeros() as usize;
        let pass = self.passes[self.last];
        self.due &= !(1 << self.last);
        if pass.demand != Demand::Eager {
            self.likely &= !(1 << self.last);
        }
        Some(pass)
    }

    /// Notes that the last pass has changed the function.
    pub fn note_change(&mut self) {
        let spares = self.passes[self.last].spares;
        self.due |= set_of(self.passes, |pass| !spares.contains(&pass.name()));
        self.likely |= 1 << self.last;
    }
}
