//! Errors and warnings that carry their own place and report.

use std::fmt;

use vxs_ir::Diagnostic;
use vxs_lang::{Reporter, Sources};

/// One error or warning. It prints as the commands report it, with the source that it points at.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Problem {
    /// A stable name for this kind of problem, such as `floating-voxels`.
    pub code: &'static str,
    /// What is wrong.
    pub message: String,
    /// What to do about it.
    pub hint: Option<String>,
    /// The name of the file, if the problem has a location.
    pub file: Option<String>,
    /// The line, from 1.
    pub line: Option<usize>,
    /// The character within the line, from 1.
    pub column: Option<usize>,
    report: String,
}

/// Why something could not be made. It prints the report of each of its problems.
#[derive(Clone, PartialEq, Eq)]
pub struct Error(Vec<Problem>);

impl Problem {
    pub(super) fn all<'a>(sources: &Sources, diagnostics: impl IntoIterator<Item = &'a Diagnostic>) -> Vec<Self> {
        let mut reporter = Reporter::new(sources, false);
        let problem = |diagnostic: &Diagnostic| {
            let place = diagnostic.span.map(|span| sources.locate(span));
            Self {
                code: diagnostic.code,
                message: diagnostic.message.clone(),
                hint: sources.full_hint(diagnostic),
                file: place.map(|place| place.file.into()),
                line: place.map(|place| place.line),
                column: place.map(|place| place.column),
                report: reporter.render(diagnostic).trim_end().into(),
            }
        };
        diagnostics.into_iter().map(problem).collect()
    }
}

impl Error {
    pub(super) fn new<'a>(sources: &Sources, errors: impl IntoIterator<Item = &'a Diagnostic>) -> Self {
        Self(Problem::all(sources, errors))
    }

    /// The problems, in source order. There is at least one.
    pub fn problems(&self) -> &[Problem] {
        &self.0
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.report)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.iter().map(|problem| problem.report.as_str()).collect::<Vec<_>>().join("\n"))
    }
}

/// Prints the full report, since `unwrap` and a failing `main` use `Debug`.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}
