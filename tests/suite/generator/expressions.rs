//! Fills the holes of templates.

use super::topics::{Hole, Topic};
use super::writer::Writer;
use std::collections::HashMap;

/// Longer fillings are not used again, or they would double with each use.
const MAX_REUSED_LENGTH: usize = 48;

/// What each kind of hole first became in a template.
pub type Fillings = HashMap<Hole, String>;

fn is_leaf(template: &str) -> bool {
    let mut letters = template
        .split('$')
        .skip(1)
        .flat_map(|part| part.chars().next());
    !letters.any(|letter| letter != '^' && Hole::from_letter(letter).nests())
}

impl Writer {
    pub fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.rng.usize(..options.len())]
    }

    pub fn one_in(&mut self, chances: u8) -> bool {
        self.rng.u8(..chances) == 0
    }

    /// Expressions in the result nest at most `depth` deep.
    pub fn expand(&mut self, template: &str, depth: usize) -> String {
        self.expand_like(template, depth, Fillings::new()).0
    }

    /// The first hole of each kind in `given` becomes what it says.
    pub fn expand_like(
        &mut self,
        template: &str,
        depth: usize,
        mut given: Fillings,
    ) -> (String, Fillings) {
        let mut firsts = Fillings::new();
        let mut parts = template.split('$');
        let mut text = parts.next().unwrap_or_default().to_string();
        for part in parts {
            let repeated = part.strip_prefix('^');
            let mut rest = repeated.unwrap_or(part).chars();
            let hole = Hole::from_letter(rest.next().expect("a hole has a letter"));
            let filling = match repeated.and(firsts.get(&hole)) {
                Some(first) => first.clone(),
                None => given
                    .remove(&hole)
                    .unwrap_or_else(|| self.fill(hole, depth.saturating_sub(1))),
            };
            text += &filling;
            text += rest.as_str();
            firsts.entry(hole).or_insert(filling);
        }
        (text, firsts)
    }

    pub fn fill(&mut self, hole: Hole, depth: usize) -> String {
        match hole {
            Hole::IndexBelow(bound) => return self.index(bound),
            Hole::Counter => return self.counter().unwrap_or("K".into()),
            Hole::AgreedIndex if self.scope.has_side && !self.one_in(4) => return "side".into(),
            _ => {}
        }
        let is_reusable = hole.is_place() || (hole.nests() && depth > 0);
        if is_reusable
            && self.one_in(4)
            && let Some(recent) = self.scope.recent.get(&hole)
        {
            return recent.clone();
        }
        let wants_leaf = depth == 0 || self.one_in(4);
        let template = self.template(hole, |template| {
            !hole.nests() || is_leaf(template) == wants_leaf
        });
        let text = self.expand(template, depth);
        if is_reusable && text.len() < MAX_REUSED_LENGTH {
            self.scope.recent.insert(hole, text.clone());
        }
        text
    }

    /// Half of the time, it comes from the theme.
    pub fn template(&mut self, hole: Hole, fits: impl Fn(&str) -> bool) -> &'static str {
        let offers = |topics: &[&Topic]| -> Vec<_> {
            let all = topics.iter().flat_map(|topic| topic.templates_for(hole));
            all.copied().filter(|template| fits(template)).collect()
        };
        let mut templates = offers(&[self.theme]);
        if templates.is_empty() || self.rng.bool() {
            templates = offers(&self.topics);
        }
        assert!(!templates.is_empty(), "no topic offers a {hole:?}");
        self.pick(&templates)
    }

    fn counter(&mut self) -> Option<String> {
        let loops = self.scope.loops;
        (loops > 0).then(|| format!("i{}", self.rng.usize(..loops)))
    }

    fn index(&mut self, bound: u32) -> String {
        let variable = match self.rng.u8(..8) {
            0 => Some(self.pick(&["x", "y", "p", "ID"]).into()),
            1..5 => self.counter(),
            _ => None,
        };
        match variable {
            Some(variable) => format!("{variable} % {bound}u"),
            None => self.rng.u32(..bound).to_string(),
        }
    }
}
