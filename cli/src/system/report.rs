//! What a command says, as text or as one JSON object, and its exit code.

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use serde::Serialize;
use serde_json::value::RawValue;
pub(crate) use vxs_ir::limits::counted;
use vxs_ir::{Code, Diagnostic, Span};
use vxs_lang::{Reporter, Sources};

use super::tool::Tool;
use crate::describe::problem::{DiagnosticJson, to_json, with_whole_call};

#[derive(Debug, Default)]
pub(crate) struct Failure {
    /// The call is wrong whatever the files hold.
    is_usage: bool,
    diagnostics: Vec<Diagnostic>,
    sources: Sources,
}

pub(crate) type Done<T = ()> = Result<T, Failure>;

/// Collects a command's output. It is printed only at the end, so that a full pipe cannot block while a lock is held.
pub(crate) struct Report {
    is_json: bool,
    /// Whether diagnostics in JSON come with their line, for a reader that does not have the files.
    quotes_source: bool,
    out: String,
    err: String,
    diagnostics: Vec<DiagnosticJson>,
    fields: Vec<(&'static str, Box<RawValue>)>,
    /// While it is [brief](Self::briefly), the diagnostics so far.
    held: Option<Vec<(Sources, Vec<Diagnostic>)>>,
    pub(crate) warnings: usize,
}

impl Failure {
    /// A failure whose diagnostics are in the report already.
    pub(crate) fn reported() -> Self {
        Self::default()
    }

    pub(crate) fn usage(diagnostics: Vec<Diagnostic>) -> Self {
        Self { is_usage: true, diagnostics, sources: Sources::default() }
    }

    pub(crate) fn in_sources(sources: &Sources, diagnostics: Vec<Diagnostic>) -> Self {
        Self { is_usage: false, diagnostics, sources: sources.clone() }
    }

    /// An error at a line, and a byte of that line, of a file that is not a script.
    pub(crate) fn in_file(name: &str, text: &str, (line, byte): (usize, usize), error: Diagnostic) -> Self {
        let mut sources = Sources::default();
        let file = sources.add(name, text.to_owned());
        let start = sources.span_at(file, line, byte);
        let width = text[start.start as usize..].chars().next().filter(|c| !c.is_control()).map_or(0, char::len_utf8);
        Self::in_sources(&sources, vec![error.at(Span { end: start.start + width as u32, ..start })])
    }

    pub(crate) fn has(&self, code: Code) -> bool {
        self.diagnostics.iter().any(|diagnostic| diagnostic.is(code))
    }

    /// The failure's first diagnostic, with its location written out as text.
    pub(crate) fn into_diagnostic(self) -> Diagnostic {
        let mut first = self.diagnostics.into_iter().next().unwrap_or_else(|| Code::Io.error("it cannot be read"));
        if let Some(place) = first.span.take().map(|span| self.sources.locate(span)) {
            first.message = format!("{}:{}:{}: {}", place.file, place.line, place.column, first.message);
        }
        first
    }
}

impl From<Diagnostic> for Failure {
    fn from(error: Diagnostic) -> Self {
        Self { diagnostics: vec![error], ..Self::default() }
    }
}

impl Report {
    pub(crate) fn new(is_json: bool) -> Self {
        Self {
            is_json,
            quotes_source: false,
            out: String::new(),
            err: String::new(),
            diagnostics: Vec::new(),
            fields: Vec::new(),
            held: None,
            warnings: 0,
        }
    }

    /// A report whose diagnostics quote their source lines, for the viewer.
    pub(crate) fn quoting() -> Self {
        Self { quotes_source: true, ..Self::new(true) }
    }

    pub(crate) fn diagnostics(&self) -> impl Serialize {
        &self.diagnostics
    }

    /// Prints the output so far as one complete result, for a command that keeps running.
    pub(crate) fn flush(&mut self, outcome: Done) {
        let _ = std::mem::replace(self, Self::new(self.is_json)).finish(outcome);
    }

    pub(crate) fn is_json(&self) -> bool {
        self.is_json
    }

    /// Adds a line to standard output, unless that is JSON.
    pub(crate) fn say(&mut self, line: impl AsRef<str>) {
        if !self.is_json {
            self.out += line.as_ref();
            self.out.push('\n');
        }
    }

    /// Adds text to standard error, unless the output is JSON.
    pub(crate) fn complain(&mut self, text: &str) {
        self.err += text;
    }

    pub(crate) fn set(&mut self, key: &'static str, value: impl Serialize) {
        if self.is_json {
            self.fields.extend(serde_json::value::to_raw_value(&value).ok().map(|value| (key, value)));
        }
    }

    pub(crate) fn add<'a>(&mut self, sources: &Sources, diagnostics: impl IntoIterator<Item = &'a Diagnostic>) {
        let mut reporter = Reporter::new(sources, is_colored());
        self.held.iter_mut().for_each(|held| held.push((sources.clone(), Vec::new())));
        for diagnostic in diagnostics {
            let diagnostic = &*with_whole_call(diagnostic, sources, Tool::running().unwrap_or(Tool::Compiler).name());
            self.warnings += usize::from(!diagnostic.is_error());
            if self.is_json {
                self.diagnostics.push(to_json(sources, diagnostic, self.quotes_source));
            } else if let Some((_, held)) = self.held.as_mut().and_then(|held| held.last_mut()) {
                held.push(diagnostic.clone());
            } else {
                self.err += &reporter.render(diagnostic);
            }
        }
    }

    /// Does some work, and gives as many of its diagnostics as fit in a length of text.
    pub(crate) fn briefly(&mut self, most_bytes: usize, work: impl FnOnce(&mut Self) -> Done) -> Done {
        self.held = Some(Vec::new());
        let outcome = work(self).map_err(|failure| {
            self.add(&failure.sources, &failure.diagnostics);
            Failure { is_usage: failure.is_usage, ..Failure::reported() }
        });
        self.err += &super::brief::brief(&self.held.take().unwrap_or_default(), most_bytes, is_colored());
        outcome
    }

    /// Adds warnings as part of a command's result: the first few on a line each, or all of them in JSON.
    pub(crate) fn add_briefly(&mut self, sources: &Sources, warnings: &[Diagnostic]) {
        const FIRST_FEW: usize = 4;
        if self.is_json {
            return self.add(sources, warnings);
        }
        let reporter = Reporter::new(sources, false);
        warnings.iter().take(FIRST_FEW).for_each(|warning| self.say(reporter.one_line(warning)));
        if warnings.len() > FIRST_FEW {
            self.say(format!("and {}: `check` has them", counted(warnings.len() - FIRST_FEW, "more warning")));
        }
    }

    /// Takes in what another thread has said.
    pub(crate) fn append(&mut self, other: Self) {
        self.out += &other.out;
        self.err += &other.err;
        self.diagnostics.extend(other.diagnostics);
        self.warnings += other.warnings;
    }

    pub(crate) fn add_unplaced(&mut self, diagnostic: Diagnostic) {
        self.add(&Sources::default(), [&diagnostic]);
    }

    /// Records the outcome for one of several files, so that the others can go on. Returns whether it succeeded.
    pub(crate) fn absorb(&mut self, outcome: Done) -> bool {
        outcome.map_err(|failure| self.add(&failure.sources, &failure.diagnostics)).is_ok()
    }

    pub(crate) fn finish(mut self, outcome: Done) -> ExitCode {
        let code = outcome.as_ref().map_or_else(|failure| 1 + u8::from(failure.is_usage), |()| 0);
        self.absorb(outcome);
        if !self.is_json {
            let _ = io::stderr().write_all(self.err.as_bytes());
        }
        match self.write_out(code == 0) {
            // A reader that has stopped listening, as `head` does, is no fault of ours.
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                let _ = writeln!(io::stderr(), "[io] Error: cannot write to standard output: {error}");
                ExitCode::from(code.max(1))
            }
            _ => ExitCode::from(code),
        }
    }

    fn write_out(&self, is_ok: bool) -> io::Result<()> {
        let mut out = io::BufWriter::new(io::stdout().lock());
        if self.is_json {
            write!(out, "{{\"ok\":{is_ok},\"diagnostics\":{}", serde_json::to_string(&self.diagnostics)?)?;
            self.fields.iter().try_for_each(|(key, value)| write!(out, ",\"{key}\":{}", value.get()))?;
            writeln!(out, "}}")?;
        } else {
            out.write_all(self.out.as_bytes())?;
        }
        out.flush()
    }
}

fn is_colored() -> bool {
    io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}
