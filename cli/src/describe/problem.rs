//! A diagnostic as JSON.

use std::borrow::Cow;

use serde::Serialize;
use vxs_ir::{Choice, Diagnostic, FileId, Span};
use vxs_lang::Sources;

#[derive(Serialize)]
pub(crate) struct DiagnosticJson {
    severity: &'static str,
    code: &'static str,
    message: String,
    #[serde(flatten)]
    place: PlaceJson,
    #[serde(skip_serializing_if = "Option::is_none")]
    hint: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notes: Vec<NoteJson>,
    #[serde(skip_serializing_if = "Option::is_none")]
    excerpt: Option<[String; 3]>,
}

#[derive(Serialize)]
struct NoteJson {
    message: String,
    #[serde(flatten)]
    place: PlaceJson,
}

#[derive(Serialize)]
struct PlaceJson {
    file: Option<String>,
    line: Option<usize>,
    column: Option<usize>,
}

/// Makes the `render` call in a lint's hint one that can be run as it is. Only `vxs` is given the script.
pub(crate) fn with_whole_call<'a>(diagnostic: &'a Diagnostic, sources: &Sources, tool: &str) -> Cow<'a, Diagnostic> {
    const CALL: &str = "See it with `render ";
    let Some(hint) = diagnostic.hint.as_ref().filter(|hint| hint.contains(CALL)) else {
        return Cow::Borrowed(diagnostic);
    };
    let script = (tool == "vxs").then(|| sources.name(FileId(0)));
    let words = [tool, "render"].into_iter().chain(script).chain(sources.arguments.iter().map(String::as_str));
    let call = shlex::try_join(words).unwrap_or_default();
    Cow::Owned(diagnostic.clone().with_hint(hint.replace(CALL, &format!("See it with `{call} "))))
}

/// With `quotes_source` it has its line too, for a reader that does not have the files.
pub(crate) fn to_json(sources: &Sources, diagnostic: &Diagnostic, quotes_source: bool) -> DiagnosticJson {
    let place = |span: Option<Span>| {
        let location = span.map(|span| sources.locate(span));
        PlaceJson {
            file: location.map(|location| location.file.into()),
            line: location.map(|location| location.line),
            column: location.map(|location| location.column),
        }
    };
    let notes =
        diagnostic.notes.iter().map(|note| NoteJson { message: note.message.clone(), place: place(Some(note.span)) });
    DiagnosticJson {
        severity: diagnostic.severity.word(),
        code: diagnostic.code,
        message: diagnostic.message.clone(),
        place: place(diagnostic.span),
        hint: sources.full_hint(diagnostic),
        notes: notes.collect(),
        excerpt: diagnostic.span.filter(|_| quotes_source).map(|span| excerpt(sources, span)),
    }
}

/// Splits a span's first line into the text before the span, in it and after it.
fn excerpt(sources: &Sources, span: Span) -> [String; 3] {
    const LONGEST: usize = 160;
    let text = sources.text(span.file);
    let is_end = |c: &char| matches!(c, '\n' | '\r');
    let line = |text: &str| text.chars().take_while(|c| !is_end(c)).take(LONGEST).collect::<String>();
    let before: Vec<_> = text
        .get(..span.start as usize)
        .unwrap_or_default()
        .chars()
        .rev()
        .take_while(|c| !is_end(c))
        .take(LONGEST)
        .collect();
    let within = line(sources.snippet(span));
    let after = text.get(span.end as usize..).filter(|_| within.len() == span.range().len());
    [before.iter().rev().collect::<String>().trim_start().into(), within, line(after.unwrap_or_default())]
}
