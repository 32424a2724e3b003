//! The files that spans point into.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use vxs_ir::{Diagnostic, FileId, Span};

#[derive(Clone, Debug, Default)]
pub struct Sources {
    files: Vec<Source>,
    /// The arguments that make a command evaluate them in the same way again.
    pub arguments: Vec<String>,
}

#[derive(Clone, Debug)]
struct Source {
    name: String,
    text: Arc<String>,
    line_starts: OnceLock<Vec<u32>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location<'a> {
    pub file: &'a str,
    /// The line, from 1.
    pub line: usize,
    /// The character within the line, from 1.
    pub column: usize,
}

impl Sources {
    /// Adds a file. The first is the script itself.
    pub fn add(&mut self, name: impl Into<String>, text: impl Into<Arc<String>>) -> FileId {
        self.files.push(Source { name: name.into(), text: text.into(), line_starts: OnceLock::new() });
        FileId(self.files.len() as u32 - 1)
    }

    pub fn name(&self, file: FileId) -> &str {
        &self.files[file.0 as usize].name
    }

    pub fn text(&self, file: FileId) -> &Arc<String> {
        &self.files[file.0 as usize].text
    }

    /// Every file's text, the script's first.
    pub(crate) fn texts(&self) -> impl Iterator<Item = &str> {
        self.files.iter().map(|source| source.text.as_str())
    }

    pub fn renamed(&self, rename: impl Fn(&str) -> &str) -> Self {
        let files = self.files.iter().map(|source| Source { name: rename(&source.name).into(), ..source.clone() });
        Self { files: files.collect(), arguments: self.arguments.clone() }
    }

    pub fn snippet(&self, span: Span) -> &str {
        self.text(span.file).get(span.range()).unwrap_or_default()
    }

    pub fn locate(&self, span: Span) -> Location<'_> {
        let (line, start) = self.line_at(span.file, span.start);
        let column = self.snippet(Span { start, end: span.start, ..span }).chars().count() + 1;
        Location { file: self.name(span.file), line: line + 1, column }
    }

    /// The line that holds a byte, from 1.
    pub(crate) fn line_of(&self, file: FileId, byte: usize) -> usize {
        self.line_at(file, byte as u32).0 + 1
    }

    /// The empty span at a line, and a byte within it, both counted from 1.
    pub fn span_at(&self, file: FileId, line: usize, byte: usize) -> Span {
        let text = self.text(file);
        let starts = self.line_starts(file);
        let start = starts.get(line.saturating_sub(1)).map_or(text.len(), |&start| start as usize);
        let offset = (0..=text.len().min(start + byte.saturating_sub(1))).rev().find(|&at| text.is_char_boundary(at));
        Span::new(file, offset.map_or(0..0, |offset| offset..offset))
    }

    /// A diagnostic's hint, followed by the mended line if it has a fix.
    pub fn full_hint(&self, diagnostic: &Diagnostic) -> Option<String> {
        match (&diagnostic.hint, self.mended_line(diagnostic)) {
            (Some(hint), Some(line)) => Some(format!("{hint}; write: {line}").replacen("?; write", "? Write", 1)),
            (None, Some(line)) => Some(format!("write: {line}")),
            (hint, None) => hint.clone(),
        }
    }

    /// The line that a diagnostic's fix gives, unless it is too long to read.
    pub(crate) fn mended_line(&self, diagnostic: &Diagnostic) -> Option<String> {
        const LONGEST: usize = 400;
        let fix = diagnostic.fix.as_ref()?;
        let text = self.text(fix.span.file);
        let lines = self.whole_lines(fix.span);
        let before = text.get(lines.start..fix.span.start as usize)?;
        let after = text.get(fix.span.end as usize..lines.end)?;
        (before.len() + fix.text.len() + after.len() <= LONGEST)
            .then(|| [before, &fix.text, after].concat().trim().into())
    }

    /// The bytes of the lines that a span touches, without the last line end.
    pub(crate) fn whole_lines(&self, span: Span) -> Range<usize> {
        let text = self.text(span.file);
        let (_, start) = self.line_at(span.file, span.start);
        let (last, _) = self.line_at(span.file, span.end);
        let next = self.line_starts(span.file).get(last + 1).map_or(text.len(), |&next| next as usize);
        start as usize..text[..next].trim_end_matches(['\n', '\r']).len().max(span.end as usize).min(text.len())
    }

    /// The index of the line that holds a byte, and where that line starts.
    fn line_at(&self, file: FileId, offset: u32) -> (usize, u32) {
        let starts = self.line_starts(file);
        let line = starts.partition_point(|&start| start <= offset) - 1;
        (line, starts[line])
    }

    fn line_starts(&self, file: FileId) -> &[u32] {
        self.files[file.0 as usize].line_starts.get_or_init(|| {
            let bytes = self.text(file).as_bytes();
            let ends_line =
                |&at: &usize| bytes[at] == b'\n' || (bytes[at] == b'\r' && bytes.get(at + 1) != Some(&b'\n'));
            [0].into_iter().chain((0..bytes.len()).filter(ends_line).map(|at| at as u32 + 1)).collect()
        })
    }
}
