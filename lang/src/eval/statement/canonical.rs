//! The one way that each statement is written: its name first, and each triple as a vector.

use std::ops::Range;

use vxs_ir::{Diagnostic, FileId, Order, Span};

use crate::syntax::{Command, ExprKind, Head, Item, lay_out};

/// Some statements in that form and with the usual spacing, or their syntax errors.
pub(crate) fn canonical(text: &str) -> Result<String, Vec<Diagnostic>> {
    let (items, errors) = super::parse(FileId(0), text);
    if !errors.is_empty() {
        return Err(errors);
    }
    let mut rewrite = Rewrite { text, edits: Vec::new() };
    rewrite.block(&items);
    Ok(lay_out(&rewrite.apply()))
}

/// Edits that put fields in their one written form.
struct Rewrite<'a> {
    text: &'a str,
    edits: Vec<(Range<usize>, String)>,
}

impl Rewrite<'_> {
    fn block(&mut self, items: &[Item]) {
        let mut last_comment = None;
        for item in items {
            match item {
                Item::Comment(span) => last_comment = Some(span.start),
                Item::Statement(statement) => {
                    // A comment inside a statement's brackets comes before it in the tree.
                    let holds_comment = last_comment.is_some_and(|start| start > statement.span.start);
                    if let (Head::Command(command), false) = (&statement.head, holds_comment) {
                        self.command(command);
                    }
                    statement.body.iter().for_each(|body| self.block(body));
                }
            }
        }
    }

    fn command(&mut self, command: &Command) {
        // A component's parameters may be called x, y and z.
        let Some(spec) = super::find(&command.verb.text).filter(|spec| spec.name != "use") else { return };
        if let (true, None, Some(name)) = (spec.declares(), &command.subject, command.field("name")) {
            let after_verb = command.verb.span.end as usize;
            self.edits.push((after_verb..after_verb, format!(" {}", self.source(name.value.span))));
            self.remove(name.span());
        }
        for field in spec.fields {
            let Some([Some(x), Some(y), Some(z)]) = field.parts.map(|parts| parts.map(|part| command.field(part)))
            else {
                continue;
            };
            let values = [x, y, z].map(|part| match &part.value.kind {
                ExprKind::Bracketed(inner) => self.source(inner.span),
                _ => self.source(part.value.span),
            });
            let mut spans = [x, y, z].map(|part| part.span());
            spans.sort();
            self.edits.push((spans[0].range(), format!("{}=({})", field.name, values.join(", "))));
            spans[1..].iter().for_each(|&span| self.remove(span));
        }
    }

    /// Removes a field with the space before it, so that a comment after it keeps its distance.
    fn remove(&mut self, field: Span) {
        let start = self.text[..field.start as usize].trim_end().len();
        let end = field.end as usize;
        let touches_next = self.text[end..].starts_with(|c: char| !c.is_whitespace());
        self.edits.push((start..end, if touches_next { " " } else { "" }.into()));
    }

    fn source(&self, span: Span) -> &str {
        &self.text[span.range()]
    }

    fn apply(mut self) -> String {
        self.edits.order_by_key(|(bytes, _)| (bytes.start, bytes.end));
        let mut edited = String::with_capacity(self.text.len());
        let mut done = 0;
        for (bytes, text) in &self.edits {
            edited += &self.text[done..bytes.start];
            edited += text;
            done = bytes.end;
        }
        edited + &self.text[done..]
    }
}
