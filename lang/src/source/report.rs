//! Diagnostics as text for a terminal.

use std::collections::hash_map::Entry;
use std::fmt::Write;

use ariadne::{Color, Config, IndexType, Label, Report, ReportKind, Source};
use rustc_hash::FxHashMap;
use vxs_ir::{Diagnostic, FileId, Order, Span};

use super::sources::Sources;

/// Source that is wider than this is not drawn; the place is given in words instead.
const WIDEST_EXCERPT: usize = 1000;

pub struct Reporter<'a> {
    sources: &'a Sources,
    prepared: FxHashMap<FileId, Source>,
    is_colored: bool,
}

impl<'a> Reporter<'a> {
    pub fn new(sources: &'a Sources, is_colored: bool) -> Self {
        Self { sources, prepared: FxHashMap::default(), is_colored }
    }

    /// The report for one diagnostic, with a final line end.
    pub fn render(&mut self, diagnostic: &Diagnostic) -> String {
        let mut spans = diagnostic.span.into_iter().chain(diagnostic.notes.iter().map(|note| note.span));
        let is_drawable =
            spans.all(|span| span.start < span.end && self.sources.whole_lines(span).len() <= WIDEST_EXCERPT);
        let drawn = diagnostic.span.filter(|_| is_drawable).and_then(|span| self.with_excerpt(diagnostic, span));
        drawn.unwrap_or_else(|| self.in_words(diagnostic))
    }

    /// A diagnostic's place, code, message and hint, without a line end.
    pub fn one_line(&self, diagnostic: &Diagnostic) -> String {
        let place =
            diagnostic.span.map(|span| self.sources.locate(span)).map(|at| format!("{}:{}: ", at.file, at.line));
        let hint = diagnostic.hint.as_ref().map(|hint| format!(" ({hint})")).unwrap_or_default();
        printable(&format!(
            "{}{} [{}] {}{hint}",
            place.unwrap_or_default(),
            diagnostic.severity,
            diagnostic.code,
            diagnostic.message
        ))
    }

    fn with_excerpt(&mut self, diagnostic: &Diagnostic, span: Span) -> Option<String> {
        let (kind, color) =
            if diagnostic.is_error() { (ReportKind::Error, Color::Red) } else { (ReportKind::Warning, Color::Yellow) };
        let place = |span: Span| (span.file, span.range());
        let hint = printable(diagnostic.hint.as_deref().unwrap_or("here"));
        let mut report = Report::build(kind, place(span))
            .with_config(Config::new().with_color(self.is_colored).with_index_type(IndexType::Byte))
            .with_code(diagnostic.code)
            .with_message(printable(&diagnostic.message));
        let notes = diagnostic.notes.iter().map(|note| (note.span, printable(&note.message), Color::Blue));
        let mut labels: Vec<_> = [(span, hint, color)].into_iter().chain(notes).collect();
        // In this order each file gets one excerpt, and the fault's own comes first.
        labels.order_by_key(|&(at, ..)| (at.file != span.file, at));
        for (at, message, color) in labels {
            report.add_label(Label::new(place(at)).with_message(message).with_color(color));
        }
        if let Some(line) = self.sources.mended_line(diagnostic) {
            report.set_help(printable(&line));
        }
        let mut bytes = Vec::new();
        report.finish().write(&mut *self, &mut bytes).ok()?;
        Some(String::from_utf8_lossy(&bytes).lines().flat_map(|line| [line.trim_end(), "\n"]).collect())
    }

    /// The same without drawing the source, which is much shorter.
    pub fn in_words(&self, diagnostic: &Diagnostic) -> String {
        let place = |span| {
            let location = self.sources.locate(span);
            format!("{}:{}:{}", location.file, location.line, location.column)
        };
        let kind = if diagnostic.is_error() { "Error" } else { "Warning" };
        let mut text = format!("[{}] {kind}: {}\n", diagnostic.code, printable(&diagnostic.message));
        let notes = diagnostic.notes.iter().map(|note| format!("{}: {}", place(note.span), note.message));
        let hint = self.sources.full_hint(diagnostic).map(|hint| format!("Help: {hint}"));
        for line in diagnostic.span.map(|span| format!("at {}", place(span))).into_iter().chain(notes).chain(hint) {
            let _ = writeln!(text, "  {}", printable(&line));
        }
        text
    }
}

impl ariadne::Cache<FileId> for Reporter<'_> {
    type Storage = String;

    fn fetch(&mut self, file: &FileId) -> Result<&Source, impl std::fmt::Debug> {
        Ok::<_, ()>(match self.prepared.entry(*file) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(Source::from(without_controls(self.sources.text(*file)))),
        })
    }

    fn display<'f>(&self, file: &'f FileId) -> Option<impl std::fmt::Display + 'f> {
        Some(printable(self.sources.name(*file)))
    }
}

/// Whether a character could drive a terminal, or be taken for a line end that the lexer does not see.
fn is_hidden(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}' | '\u{2029}')
}

/// Users' text, safe for one line of a terminal and of a readable length.
fn printable(text: &str) -> String {
    const LONGEST: usize = 600;
    let mut shown = String::new();
    for c in text.chars().take(LONGEST) {
        if is_hidden(c) { shown.extend(c.escape_debug()) } else { shown.push(c) }
    }
    shown + if text.chars().nth(LONGEST).is_some() { "…" } else { "" }
}

/// The text with a visible stand-in, of the same length in bytes, for each hidden character.
fn without_controls(text: &str) -> String {
    let stand_in = |c: char| ['?', '¿', '\u{fffd}'][c.len_utf8() - 1];
    text.chars().map(|c| if is_hidden(c) && !matches!(c, '\n' | '\r' | '\t') { stand_in(c) } else { c }).collect()
}
