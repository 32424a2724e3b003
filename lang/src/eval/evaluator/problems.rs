//! Collects diagnostics, without duplicates and up to a limit. Each gets a trail: the calls and uses that led to it.

use ecow::EcoString;
use rustc_hash::FxHashSet;
use vxs_ir::{Choice, Code, Diagnostic, FileId, Note, Order, Origin, Span};

use super::Evaluator;
use crate::source::limits;

/// Something failed, and the user has been told why, here or earlier.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Reported;

pub(crate) type Outcome<T> = Result<T, Reported>;

/// What making a report costs in steps of evaluation, so that a loop cannot make them for ever.
const REPORT_STEPS: u64 = 100;

#[derive(Default)]
pub(super) struct Problems {
    list: Vec<Diagnostic>,
    seen: FxHashSet<(&'static str, Option<Span>)>,
    /// Errors other than failed assertions, repeats included.
    errors: usize,
    /// Distinct warnings, failed assertions and other errors.
    counts: [usize; 3],
    is_halted: bool,
    pub(super) built_in_files: Vec<FileId>,
    /// The functions being evaluated and where each was called. They join the trail only if there is an error.
    pub(super) calls: Vec<(EcoString, Span)>,
}

impl Problems {
    /// A user cannot edit a built-in module, so a fault inside one is put at the user's line that led there.
    fn at_users_line(&self, mut diagnostic: Diagnostic) -> Diagnostic {
        let is_built_in = |span: &Span| self.built_in_files.contains(&span.file);
        let own = diagnostic.notes.iter().position(|note| !is_built_in(&note.span));
        if let Some((inside, own)) = diagnostic.span.filter(is_built_in).zip(own) {
            (diagnostic.span, diagnostic.fix) = (Some(diagnostic.notes.remove(own).span), None);
            diagnostic.notes.insert(0, Note { span: inside, message: "by way of this".into() });
        }
        diagnostic
    }

    pub(super) fn add(&mut self, diagnostic: Diagnostic) {
        let place = diagnostic.span;
        let diagnostic = self.at_users_line(diagnostic);
        let is_fatal = diagnostic.is_error() && !diagnostic.is(Code::AssertionFailed);
        self.errors += usize::from(is_fatal);
        let is_new_at =
            [place, diagnostic.span].map(|span| span.is_none() || self.seen.insert((diagnostic.code, span)));
        let is_new = is_new_at.contains(&true);
        // Counting each kind apart keeps a flood of warnings from hiding an error.
        let count = &mut self.counts[usize::from(diagnostic.is_error()) + usize::from(is_fatal)];
        if self.is_halted || !is_new {
            return;
        }
        *count += 1;
        if *count <= limits::DIAGNOSTICS {
            self.list.push(diagnostic);
        } else if is_fatal {
            let limit = format!("{} reports", vxs_ir::limits::grouped(limits::DIAGNOSTICS as u64));
            self.list.push(vxs_ir::limits::exceeded("there are too many errors to go on", limit));
            self.is_halted = true;
        }
    }

    /// Counts a statement whose error the parser has reported, so that a loop around it stops.
    pub(super) fn count_broken(&mut self) {
        self.errors += 1;
    }

    pub(super) fn has_seen(&self, code: Code, span: Span) -> bool {
        self.seen.contains(&(code.word(), Some(span)))
    }

    pub(super) fn has_errors(&self) -> bool {
        self.errors > 0
    }

    pub(super) fn error_count(&self) -> usize {
        self.errors
    }

    pub(super) fn is_halted(&self) -> bool {
        self.is_halted
    }

    /// The diagnostics in source order. Those without a location come last.
    pub(super) fn into_sorted(mut self) -> Vec<Diagnostic> {
        self.list.order_by_key(|diagnostic| (diagnostic.span.is_none(), diagnostic.span));
        self.list
    }
}

impl Evaluator<'_> {
    /// Records a diagnostic, with notes on the calls and uses that led to it.
    pub(crate) fn report(&mut self, mut diagnostic: Diagnostic) -> Reported {
        const MOST_NOTES: usize = 8;
        self.budget.add(REPORT_STEPS + self.context.depth as u64);
        for (name, span) in self.problems.calls.iter().rev() {
            if diagnostic.span != Some(*span) && diagnostic.notes.iter().all(|note| note.span != *span) {
                diagnostic = diagnostic.with_note(*span, format!("in this call of `{name}`"));
            }
        }
        if let Some(span) = diagnostic.span {
            diagnostic = diagnostic.from_origin(&Origin { span, trail: self.context.trail.clone() });
        }
        // The innermost places say most, and the outermost says which line of the script began it.
        if diagnostic.notes.len() > MOST_NOTES {
            let last = diagnostic.notes.len() - 1;
            diagnostic.notes.drain(MOST_NOTES - 1..last);
        }
        self.problems.add(diagnostic);
        Reported
    }

    /// Passes a value on, or reports the error. An error without a location is reported at `span`.
    pub(crate) fn accept<T>(&mut self, result: Result<T, Diagnostic>, span: Span) -> Outcome<T> {
        result.map_err(|error| self.report(error.at(span)))
    }

    /// Like [`Self::accept`], but halts at a limit, since every later step of this kind would hit it too.
    pub(crate) fn accept_or_halt<T>(&mut self, result: Result<T, Diagnostic>, span: Span) -> Outcome<T> {
        result.map_err(
            |error| if error.is(Code::Limit) { self.halt(error.at(span)) } else { self.report(error.at(span)) },
        )
    }

    /// Records an error after which nothing more is evaluated.
    pub(super) fn halt(&mut self, error: Diagnostic) -> Reported {
        self.report(error);
        self.problems.is_halted = true;
        Reported
    }
}
