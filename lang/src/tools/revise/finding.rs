//! Finding what to revise by its text or by its name, since line numbers shift with every change.

use std::ops::Range;

use vxs_ir::{Code, Diagnostic, FileId, Order, Span, limits::counted};

use super::{Draft, Lines, Splice};
use crate::source::line_end;
use crate::syntax::{Head, Statement};

/// The most candidates that a refusal points at.
const MOST_SHOWN: usize = 5;

/// The statements that a revision is for.
#[derive(Clone, Debug)]
pub enum Chosen {
    Lines(Lines),
    /// The one that declares this name.
    Name(String),
}

impl Draft {
    /// Puts new text in place of the one occurrence of some old text. Any line end in either stands for the script's.
    pub fn edit(&self, old: &str, new: &str) -> Result<Splice, Diagnostic> {
        let text = self.text();
        let [old, new] =
            [old, new].map(|given| given.replace("\r\n", "\n").replace(['\r'], "\n").replace('\n', line_end(text)));
        if old.trim().is_empty() {
            return Err(Code::NoStatement.error("the old text is empty").with_hint("`batch` adds lines"));
        }
        // Occurrences may overlap.
        let next = |&start: &usize| {
            let from = start + old.chars().next()?.len_utf8();
            Some(from + text[from..].find(&old)?)
        };
        let found =
            Vec::from_iter(std::iter::successors(text.find(&old), next).take(1000).map(|at| at..at + old.len()));
        match &found[..] {
            [] => Err(self.not_found(&old)),
            [only] if new.is_empty() && self.line(self.line_of(only.start)).trim() == old.trim_matches([' ', '\t']) => {
                let line = self.line_of(only.start);
                Ok(Splice { bytes: self.bytes_of(&(line..=line)), text: new })
            }
            [only] => Ok(Splice { bytes: only.clone(), text: new }),
            _ => {
                let count =
                    if found.len() < 1000 { counted(found.len(), "time") } else { "1,000 times or more".into() };
                Err(self
                    .among(format!("the old text occurs {count}"), &found)
                    .with_hint("nothing was changed; give more of the text around the one that you mean"))
            }
        }
    }

    /// A refusal with the lines that are most like the first line of the text that the script lacks.
    fn not_found(&self, old: &str) -> Diagnostic {
        const LONGEST: usize = 300;
        const LEAST_LIKENESS: f64 = 0.4;
        let mut own = old.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty());
        let lacking = own.clone().take(LONGEST).find(|line| !self.text().contains(line));
        let start = |line: &str| String::from_iter(line.chars().take(LONGEST));
        let sought = start(lacking.or(own.next()).unwrap_or_default());
        let pairs = Vec::from_iter(sought.as_bytes().windows(2));
        let likeness = |number: usize| {
            let line = start(self.line(number));
            // The text may be only a piece of its line.
            let held = pairs.iter().filter(|pair| line.as_bytes().windows(2).any(|own| own == **pair)).count();
            (strsim::sorensen_dice(&sought, &line).midpoint(held as f64 / pairs.len().max(1) as f64), number)
        };
        let mut lines =
            Vec::from_iter((1..=self.line_count()).map(likeness).filter(|(likeness, _)| *likeness > LEAST_LIKENESS));
        lines.order_by(|a, b| b.0.total_cmp(&a.0));
        let near = Vec::from_iter(lines.iter().take(3).map(|&(_, line)| self.span_of_line(line).range()));
        let cause =
            if lacking.is_none() { ", though each of its lines is: mind the indents and the order" } else { "" };
        let nearest = if near.is_empty() { "" } else { "; the nearest is" };
        self.among(format!("the old text is not in the script{cause}{nearest}"), &near)
            .with_hint("nothing was changed; give the text exactly as `list` shows it, without the numbers")
    }

    /// The head of the one statement that declares a name. If several do, `suits` may choose among them.
    pub(super) fn declaration(&self, name: &str, suits: impl Fn(&Statement) -> bool) -> Result<Span, Diagnostic> {
        let placed = self.placed();
        let declared =
            Vec::from_iter(placed.iter().filter_map(|own| Some((declared_by(own.statement)?, own.statement))));
        let mut found = Vec::from_iter(declared.iter().filter(|(own, _)| own == name).map(|(_, statement)| *statement));
        if found.iter().any(|statement| suits(statement)) {
            found.retain(|statement| suits(statement));
        }
        match found[..] {
            [only] => Ok(only.span),
            [] => Err(Code::UndefinedName
                .error(format!("no statement declares `{name}` by that name"))
                .with_hint("for a name that is computed or mirrored, give its line, or use `edit`")
                .suggesting(name, declared.iter().map(|(own, _)| own.as_str()))),
            _ => {
                let heads = Vec::from_iter(found.iter().map(|statement| statement.span.range()));
                Err(self
                    .among(format!("{} declare `{name}`", counted(found.len(), "statement")), &heads)
                    .with_hint("nothing was changed; give the line of the one that you mean"))
            }
        }
    }

    /// A refusal that lists some candidates.
    fn among(&self, message: String, candidates: &[Range<usize>]) -> Diagnostic {
        let shown = &candidates[..candidates.len().min(MOST_SHOWN)];
        let lines = Vec::from_iter(shown.iter().map(|bytes| self.line_of(bytes.start).to_string()));
        let more = if shown.len() < candidates.len() { ", …" } else { "" };
        let places = match &lines[..] {
            [] => String::new(),
            [only] => format!(" on line {only}"),
            _ => format!(" on lines {}{more}", lines.join(", ")),
        };
        let mut spans = shown.iter().map(|bytes| Span::new(FileId(0), bytes.clone()));
        let error = spans.next().into_iter().fold(Code::NoStatement.error(message + &places), Diagnostic::at);
        spans.fold(error, |error, span| error.with_note(span, "or this"))
    }
}

fn declared_by(statement: &Statement) -> Option<String> {
    let name = match &statement.head {
        Head::Command(command) if command.verb.text.starts_with("define-") => command.declared_name()?.text,
        Head::Command(command) if command.verb.text == "use" => command.field("as")?.value.as_literal_name()?.clone(),
        Head::Let(name, _) => name.text.clone(),
        Head::Param(parameter) => parameter.name.text.clone(),
        Head::Function(function) => function.name.text.clone(),
        Head::Component(signature) => signature.name.text.clone(),
        _ => return None,
    };
    Some(name.into())
}
