//! Counts work against a limit. The error points at the statement that spent the most, which is seldom the last one.

use rustc_hash::FxHashMap;

use super::diagnostic::{Diagnostic, Origin, Span};
use super::limits::{self, WorkLimit};

#[derive(Debug)]
pub struct Budget {
    limit: &'static WorkLimit,
    spent: u64,
    /// The statement that is being worked on, and what had been spent when it began.
    payer: Option<Origin>,
    spent_before_payer: u64,
    /// By the line of the script that led to a statement, and then by the statement.
    accounts: FxHashMap<[Span; 2], (u64, Origin)>,
}

impl WorkLimit {
    pub fn error(&self) -> Diagnostic {
        limits::exceeded(self.message, format!("{} steps", limits::grouped(self.most))).with_hint(self.hint)
    }
}

impl Budget {
    pub fn new(limit: &'static WorkLimit) -> Self {
        Self { limit, spent: 0, payer: None, spent_before_payer: 0, accounts: FxHashMap::default() }
    }

    pub fn spent(&self) -> u64 {
        self.spent
    }

    /// Has a statement pay for the steps from now on. Returns the one that paid until now.
    pub fn bill(&mut self, payer: impl Into<Option<Origin>>) -> Option<Origin> {
        self.settle();
        std::mem::replace(&mut self.payer, payer.into())
    }

    /// Counts steps, and leaves the check to the next `spend`.
    pub fn add(&mut self, steps: u64) {
        self.spent = self.spent.saturating_add(steps);
    }

    /// Counts steps, and fails if the limit is passed.
    pub fn spend(&mut self, steps: u64) -> Result<(), Diagnostic> {
        self.add(steps);
        if self.spent > self.limit.most { Err(self.refusal()) } else { Ok(()) }
    }

    /// Fails now if this many more steps would pass the limit, so that hopeless work is never begun.
    pub fn expect(&mut self, steps: u64) -> Result<(), Diagnostic> {
        if self.spent.saturating_add(steps) > self.limit.most { self.spend(steps) } else { Ok(()) }
    }

    /// Spends all that a smaller budget has, on the statement that spent the most of it.
    pub(crate) fn absorb(&mut self, mut other: Self) -> Result<(), Diagnostic> {
        self.bill(other.biggest_spender());
        self.spend(other.spent)
    }

    fn settle(&mut self) {
        let steps = self.spent - std::mem::replace(&mut self.spent_before_payer, self.spent);
        // Most scripts never come near a limit, so they are spared the accounts.
        if let Some(payer) = self.payer.as_ref().filter(|_| steps > 0 && self.spent > self.limit.most / 16) {
            let line = payer.steps().last().map_or(payer.span, |step| step.origin.span);
            let (total, _) = self.accounts.entry([line, payer.span]).or_insert_with(|| (0, payer.clone()));
            *total += steps;
        }
    }

    /// The costliest statement of the costliest line. A loop may cost most though none of its statements does.
    fn biggest_spender(&mut self) -> Option<Origin> {
        self.settle();
        let mut by_line = FxHashMap::<Span, u64>::default();
        self.accounts.iter().for_each(|([line, _], (steps, _))| *by_line.entry(*line).or_default() += steps);
        let biggest = self.accounts.iter().max_by_key(|(spans, (steps, _))| (by_line[&spans[0]], *steps, **spans));
        biggest.map(|(_, (_, origin))| origin).or(self.payer.as_ref()).cloned()
    }

    #[cold]
    fn refusal(&mut self) -> Diagnostic {
        let Some(biggest) = self.biggest_spender() else { return self.limit.error() };
        let error = self.limit.error().from_origin(&biggest);
        let is_shown = |span: Span| span == biggest.span || error.notes.iter().any(|note| note.span == span);
        match self.payer.as_ref().filter(|payer| !is_shown(payer.span)) {
            Some(payer) => error.with_note(payer.span, "the limit is reached here, but this spent less"),
            None => error,
        }
    }
}
