//! Counts the pass runs that change something, against the user's limit.

/// The default has no limit, and keeps no count.
#[derive(Clone, Debug, Default)]
pub struct Budget {
    pub limit: Option<usize>,
    pub runs: Vec<&'static str>,
}

impl Budget {
    pub(super) fn is_spent(&self) -> bool {
        self.limit.is_some_and(|limit| self.runs.len() >= limit)
    }

    pub(super) fn spend_on(&mut self, pass: &'static str) {
        if self.limit.is_some() {
            self.runs.push(pass);
        }
    }
}
