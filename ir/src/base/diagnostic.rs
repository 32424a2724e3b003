//! Errors and warnings as data, and the places in a source that they point at.

use std::ops::Range;
use std::sync::Arc;

crate::choice! {
    pub enum Severity {
        Error = "error",
        Warning = "warning",
    }
}

/// One problem, for a terminal, a JSON reader or an editor to present.
#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostic(Box<Details>);

/// What a [`Diagnostic`] holds. It is boxed so that a `Result` with one stays small.
#[derive(Clone, Debug, PartialEq)]
pub struct Details {
    pub severity: Severity,
    /// A stable name for this kind of problem.
    pub code: &'static str,
    pub message: String,
    pub span: Option<Span>,
    /// Other places that bear on it.
    pub notes: Vec<Note>,
    pub hint: Option<String>,
    pub fix: Option<Fix>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Note {
    pub span: Span,
    pub message: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Fix {
    pub span: Span,
    pub text: String,
}

/// Names one source file. The front end hands these out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FileId(pub u32);

/// A range of bytes in a source file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub file: FileId,
    pub start: u32,
    /// The byte after the last.
    pub end: u32,
}

/// Where something was written, and how evaluation got there.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Origin {
    /// The statement.
    pub span: Span,
    /// The innermost `use`, `for` or `import` around it.
    pub trail: Option<Arc<Trail>>,
}

/// One `use`, `for` or `import` on the way to a statement.
#[derive(Debug, PartialEq)]
pub struct Trail {
    /// Says what happened there, such as "in this use of `wheel`".
    pub message: Arc<str>,
    /// The place, and the rest of the way out.
    pub origin: Origin,
}

impl Diagnostic {
    /// An error without a place.
    pub fn error(code: &'static str, message: impl Into<String>) -> Self {
        Self::new(Severity::Error, code, message.into())
    }

    /// A warning without a place.
    pub fn warning(code: &'static str, message: impl Into<String>) -> Self {
        Self::new(Severity::Warning, code, message.into())
    }

    pub(crate) fn new(severity: Severity, code: &'static str, message: String) -> Self {
        Self(Box::new(Details { severity, code, message, span: None, notes: Vec::new(), hint: None, fix: None }))
    }

    /// Whether this stops the build.
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// Gives it a place, unless it has one already.
    #[doc(hidden)]
    pub fn at(mut self, span: Span) -> Self {
        self.span.get_or_insert(span);
        self
    }

    /// Gives it a place, unless it has one already, and a note for each step of the trail.
    #[doc(hidden)]
    pub fn from_origin(mut self, origin: &Origin) -> Self {
        for step in origin.steps() {
            // Recursion passes the same place many times, and one note for it is enough.
            if self.notes.iter().all(|note| note.span != step.origin.span) {
                self = self.with_note(step.origin.span, &*step.message);
            }
        }
        self.at(origin.span)
    }

    #[doc(hidden)]
    pub fn with_note(mut self, span: Span, message: impl Into<String>) -> Self {
        self.notes.push(Note { span, message: message.into() });
        self
    }

    /// Says what to do about it.
    pub fn with_hint(mut self, hint: impl Into<String>) -> Self {
        self.hint = Some(hint.into());
        self
    }

    #[doc(hidden)]
    pub fn with_fix(mut self, span: Span, text: impl Into<String>) -> Self {
        self.fix = Some(Fix { span, text: text.into() });
        self
    }

    /// Adds a "did you mean" hint, if `word` looks like a typo for one of the candidates.
    #[doc(hidden)]
    pub fn suggesting<'a>(self, word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Self {
        match closest(word, candidates) {
            Some(near) => self.with_hint(format!("did you mean `{near}`?")),
            None => self,
        }
    }
}

/// The code and the message. Only the front end has the sources, which a full report needs.
impl std::fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "[{}] {}", self.code, self.message)
    }
}

impl std::error::Error for Diagnostic {}

impl std::ops::Deref for Diagnostic {
    type Target = Details;

    fn deref(&self) -> &Details {
        &self.0
    }
}

impl std::ops::DerefMut for Diagnostic {
    fn deref_mut(&mut self) -> &mut Details {
        &mut self.0
    }
}

impl Span {
    pub fn new(file: FileId, bytes: Range<usize>) -> Self {
        Self { file, start: bytes.start as u32, end: bytes.end as u32 }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// From the start of this span to the end of a later one.
    pub fn to(self, last: Span) -> Self {
        Self { end: last.end, ..self }
    }
}

impl Origin {
    /// The trail, from the inside out.
    pub fn steps(&self) -> impl Iterator<Item = &Trail> {
        std::iter::successors(self.trail.as_deref(), |step| step.origin.trail.as_deref())
    }
}

impl From<Span> for Origin {
    fn from(span: Span) -> Self {
        Self { span, trail: None }
    }
}

/// The candidate that `word` is probably a typo for.
pub fn closest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const MOST_COMPARED: usize = 512;
    let plain = |text: &str| text.to_lowercase().replace('_', "-");
    let word = plain(word);
    let length = word.chars().count();
    if length > super::limits::NAME_BYTES {
        return None;
    }
    let allowed = if length < 3 { 0 } else { (length / 3).clamp(1, 3) };
    candidates
        .into_iter()
        .filter(|candidate| candidate.len().abs_diff(word.len()) <= 2 * allowed)
        .take(MOST_COMPARED)
        .map(|candidate| (strsim::osa_distance(&word, &plain(candidate)), candidate))
        .filter(|&(distance, _)| distance <= allowed)
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, candidate)| candidate)
}
