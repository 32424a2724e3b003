//! Revising a script by its lines, its names or its text, while keeping its comments and layout.
//!
//! A [`Draft`] says which bytes a revision replaces. Whether the result still runs is for its caller to find out.

mod amend;
mod finding;
mod listing;
mod rename;

use std::ops::{Range, RangeInclusive};

use vxs_ir::{Code, Diagnostic, FileId, Order, Span, limits::counted};

pub use self::finding::Chosen;
pub use self::rename::Nameable;
use crate::source::{Sources, line_end};
use crate::syntax::{Head, Item, Lexer, Statement, Token, statements};
pub use crate::syntax::{Splice, spliced};

/// Some lines, counted from 1.
pub type Lines = RangeInclusive<usize>;

/// A script that is to be revised. It may have errors.
pub struct Draft {
    sources: Sources,
    items: Vec<Item>,
}

/// A statement, with where it stands among the others.
struct Placed<'a> {
    statement: &'a Statement,
    /// From its head to the `}` of its block.
    bytes: Range<usize>,
    /// The index of the statement whose block holds it.
    parent: Option<usize>,
}

impl Draft {
    /// Parses a script. `name` is what messages and loaders call it.
    pub fn new(name: &str, text: String) -> Self {
        let mut sources = Sources::default();
        let (items, _) = crate::eval::statement::parse(FileId(0), &text);
        sources.add(name, text);
        Self { sources, items }
    }

    pub fn sources(&self) -> &Sources {
        &self.sources
    }

    pub fn line_count(&self) -> usize {
        self.text().len().checked_sub(1).map_or(0, |last| self.line_of(last))
    }

    /// A line, without its line end.
    pub fn line(&self, number: usize) -> &str {
        self.text()[self.bytes_of(&(number..=number))].trim_end_matches(['\n', '\r'])
    }

    /// Takes out a declaration, or the statements that have a head on some lines, with their blocks, and the comments on them.
    pub fn remove(&self, chosen: &Chosen) -> Result<Vec<Splice>, Diagnostic> {
        let lines = match chosen {
            Chosen::Lines(lines) => lines,
            Chosen::Name(name) => {
                let wanted = self.declaration(name, |_| true)?.range();
                let cuts = self.statements_where(|head| *head == wanted).into_iter();
                return Ok(cuts.map(|cut| Splice { bytes: self.with_spacing(cut), text: String::new() }).collect());
            }
        };
        let text = self.text();
        let wanted = self.checked(lines)?;
        let cuts = self.statements_where(|head| overlap(head, &wanted));
        let is_bare = |&line: &usize| self.is_gap(self.bytes_of(&(line..=line)));
        let bare_lines = lines.clone().filter(is_bare).map(|line| self.bytes_of(&(line..=line)));
        let cuts = joined(cuts, |gap| text[gap].trim_matches([' ', '\t']).is_empty());
        let mut cuts: Vec<_> = cuts.into_iter().map(|cut| self.with_spacing(cut)).chain(bare_lines).collect();
        if cuts.is_empty() {
            return Err(self.no_statement(*lines.start()).with_hint("to remove a block, name the line that opens it"));
        }
        cuts.order_by_key(|cut| cut.start);
        Ok(joined(cuts, |gap| gap.is_empty()).into_iter().map(|bytes| Splice { bytes, text: String::new() }).collect())
    }

    /// The bytes of the statements that have a head on any of these lines, which are sorted, with their blocks.
    pub fn statements_on(&self, lines: &[usize]) -> Vec<Range<usize>> {
        self.statements_where(|head| {
            let first = lines.partition_point(|&line| line < self.line_of(head.start));
            lines.get(first).is_some_and(|&line| line <= self.line_of(head.end - 1))
        })
    }

    fn statements_where(&self, is_wanted: impl Fn(&Range<usize>) -> bool) -> Vec<Range<usize>> {
        let mut cuts = Vec::<Range<usize>>::new();
        for Placed { statement, bytes, .. } in self.placed() {
            // An `else` cannot stay without its `if`.
            let is_its_if = |cut: &Range<usize>| {
                matches!(statement.head, Head::Else(_))
                    && self.text()[cut.start..].starts_with("if")
                    && self.is_gap(cut.end..bytes.start)
            };
            match cuts.last_mut() {
                Some(cut) if bytes.start < cut.end => {}
                Some(cut) if is_its_if(cut) => cut.end = bytes.end,
                _ if is_wanted(&statement.span.range()) => cuts.push(bytes),
                _ => {}
            }
        }
        cuts
    }

    /// Puts text in place of these lines. Its own lines end in `\n`.
    pub fn replace(&self, lines: &Lines, text: &str) -> Result<Splice, Diagnostic> {
        let bytes = self.checked(lines)?;
        Ok(self.put(bytes, text, indent_of(self.line(*lines.start()))))
    }

    /// Puts text above a line, or at the end if that is the line after the last.
    pub fn insert(&self, line: usize, text: &str) -> Result<Splice, Diagnostic> {
        let end = self.text().len();
        let start = if line == self.line_count() + 1 { end } else { self.checked(&(line..=line))?.start };
        let below = self.line(line);
        let inward = if below.trim_start().starts_with('}') { "  " } else { "" };
        Ok(self.put(start..start, text, &format!("{}{inward}", indent_of(below))))
    }

    /// The lines of a statement that a splice starts or ends in the middle of.
    pub fn statement_cut_by(&self, Splice { bytes, .. }: &Splice) -> Option<Lines> {
        let mut heads = self.placed().into_iter().map(|own| own.statement.span.range());
        let cut = heads.find(|head| [bytes.start, bytes.end].iter().any(|&at| head.start < at && at < head.end))?;
        Some(self.line_of(cut.start)..=self.line_of(cut.end - 1))
    }

    /// Text that brings no indent of its own gets this one.
    fn put(&self, bytes: Range<usize>, text: &str, indent: &str) -> Splice {
        let before = &self.text()[..bytes.start];
        let ending = line_end(self.text());
        let is_indented =
            text.lines().find(|line| !line.trim().is_empty()).is_some_and(|line| !indent_of(line).is_empty());
        let indent = |line: &str| if is_indented || line.is_empty() { "" } else { indent };
        let start = if before.is_empty() || before.ends_with(['\n', '\r']) { "" } else { ending };
        let lines = text.lines().flat_map(|line| [indent(line), line, ending]);
        Splice { bytes, text: [start].into_iter().chain(lines).collect() }
    }

    fn text(&self) -> &str {
        self.sources.text(FileId(0))
    }

    fn line_of(&self, byte: usize) -> usize {
        self.sources.line_of(FileId(0), byte)
    }

    /// With their line ends.
    fn bytes_of(&self, lines: &Lines) -> Range<usize> {
        let start = |line| self.sources.span_at(FileId(0), line, 1).start as usize;
        start(*lines.start())..start(lines.end().saturating_add(1))
    }

    /// The bytes of lines that must exist.
    pub fn checked(&self, lines: &Lines) -> Result<Range<usize>, Diagnostic> {
        if *lines.start() == 0 || *lines.end() > self.line_count() {
            let name = self.sources.name(FileId(0));
            let count = counted(self.line_count(), "line");
            let error = Code::NoStatement.error(format!("there is no line {}, since {name} has {count}", lines.end()));
            return Err(error.with_hint("`list` shows the lines with their numbers"));
        }
        Ok(self.bytes_of(lines))
    }

    fn no_statement(&self, line: usize) -> Diagnostic {
        Code::NoStatement.error(format!("line {line} has no statement")).at(self.span_of_line(line))
    }

    fn span_of_line(&self, line: usize) -> Span {
        let start = self.bytes_of(&(line..=line)).start;
        Span::new(FileId(0), start..start + self.line(line).len())
    }

    /// Whether some bytes hold nothing but white space and comments.
    fn is_gap(&self, bytes: Range<usize>) -> bool {
        Lexer::new(&self.text()[bytes]).all(|(token, _)| matches!(token, Token::Newline | Token::Comment))
    }

    /// A cut with its whole lines, if it leaves nothing on them but a comment; or else with the spaces before it.
    fn with_spacing(&self, cut: Range<usize>) -> Range<usize> {
        let lines = self.bytes_of(&(self.line_of(cut.start)..=self.line_of(cut.end - 1)));
        if self.is_gap(lines.start..cut.start) && self.is_gap(cut.end..lines.end) {
            return lines;
        }
        match self.text()[lines.start..cut.start].trim_end() {
            "" => cut.start..lines.end - self.text()[cut.end..lines.end].trim_start().len(),
            kept => lines.start + kept.len()..cut.end,
        }
    }

    /// Every statement, in the order of the text.
    fn placed(&self) -> Vec<Placed<'_>> {
        // The tree keeps no braces. The nth `{` is that of the nth statement with a block.
        let mut ends = Vec::new();
        let mut open = Vec::new();
        for (token, span) in Lexer::new(self.text()) {
            match token {
                Token::BlockOpen => {
                    open.push(ends.len());
                    ends.push(None);
                }
                Token::BlockClose => open.pop().into_iter().for_each(|block| ends[block] = Some(span.end)),
                _ => {}
            }
        }
        let mut ends = ends.into_iter();
        let mut placed = Vec::new();
        let mut waiting = vec![(statements(&self.items), None)];
        while let Some((siblings, parent)) = waiting.last_mut() {
            let Some(statement) = siblings.next() else {
                waiting.pop();
                continue;
            };
            let closed = statement.body.as_ref().and_then(|_| ends.next().flatten());
            let end = closed.unwrap_or(0).max(statement.extent().end) as usize;
            placed.push(Placed { statement, bytes: statement.span.start as usize..end, parent: *parent });
            waiting.extend(statement.body.as_ref().map(|body| (statements(body), Some(placed.len() - 1))));
        }
        placed
    }
}

fn overlap(a: &Range<usize>, b: &Range<usize>) -> bool {
    a.start < b.end && b.start < a.end
}

fn indent_of(line: &str) -> &str {
    &line[..line.len() - line.trim_start().len()]
}

/// Sorted ranges, with those joined that overlap or whose gap passes a test.
fn joined(ranges: Vec<Range<usize>>, is_nothing: impl Fn(Range<usize>) -> bool) -> Vec<Range<usize>> {
    let mut all: Vec<Range<usize>> = Vec::new();
    for range in ranges {
        match all.last_mut() {
            Some(last) if range.start < last.end || is_nothing(last.end..range.start) => {
                last.end = last.end.max(range.end)
            }
            _ => all.push(range),
        }
    }
    all
}
