//! The formatter. It rewrites triples as vectors on the syntax tree, and then spaces and indents the tokens, so
//! that no comment can be lost and the author's line breaks stay.

use std::ops::Range;

use vxs_ir::{Diagnostic, FileId, Span};

use crate::statement;
use crate::syntax::{self, Command, ExprKind, Head, Item, Lexer, Operator, Token};

const INDENT: &str = "  ";

/// A script in its canonical layout, or its syntax errors, which point into file 0.
///
/// It is idempotent, keeps every comment, and never changes the model.
pub fn format(text: &str) -> Result<String, Vec<Diagnostic>> {
    let (items, errors) = syntax::parse(FileId(0), text);
    if !errors.is_empty() {
        return Err(errors);
    }
    let mut rewrite = Rewrite { text, edits: Vec::new() };
    rewrite.block(&items);
    Ok(Layout::default().run(&rewrite.apply()).replace('\n', crate::line_end(text)))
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
        let Some(spec) = statement::find(&command.verb.text).filter(|spec| spec.name != "use") else { return };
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
        let (start, end) = (self.text[..field.start as usize].trim_end().len(), field.end as usize);
        let touches_next = self.text[end..].starts_with(|c: char| !c.is_whitespace());
        self.edits.push((start..end, if touches_next { " " } else { "" }.into()));
    }

    fn source(&self, span: Span) -> &str {
        &self.text[span.range()]
    }

    fn apply(mut self) -> String {
        self.edits.sort_by_key(|(bytes, _)| (bytes.start, bytes.end));
        let (mut edited, mut done) = (String::with_capacity(self.text.len()), 0);
        for (bytes, text) in &self.edits {
            edited += &self.text[done..bytes.start];
            edited += text;
            done = bytes.end;
        }
        edited + &self.text[done..]
    }
}

#[derive(Default)]
struct Layout<'s> {
    out: String,
    /// Open blocks.
    blocks: usize,
    /// For each open bracket, whether a line has begun inside it, which indents what follows.
    brackets: Vec<bool>,
    line_ends: usize,
    /// The tokens of the current statement so far, leaving out `export`.
    position: usize,
    verb: &'s str,
    previous: Option<Token<'s>>,
    /// Whether the previous token ends a value, so that a minus after it subtracts.
    is_after_value: bool,
    is_after_prefix: bool,
}

impl<'s> Layout<'s> {
    fn run(mut self, text: &'s str) -> String {
        let mut previous_end = 0;
        for (token, span) in Lexer::new(text) {
            let (gap, source) =
                (&text[previous_end..span.start as usize], &text[span.start as usize..span.end as usize]);
            previous_end = span.end as usize;
            if token == Token::Newline {
                self.line_ends += 1;
                self.position *= usize::from(!self.brackets.is_empty());
            } else {
                self.separate(token, gap);
                self.write(token, source);
            }
        }
        if !self.out.is_empty() {
            self.out.push('\n');
        }
        self.out
    }

    /// Writes the white space before a token.
    fn separate(&mut self, token: Token, gap: &str) {
        match token {
            Token::BlockClose => self.blocks -= 1,
            Token::Close | Token::ListClose => drop(self.brackets.pop()),
            _ => {}
        }
        let line_ends = std::mem::take(&mut self.line_ends);
        if self.out.is_empty() {
            return;
        }
        if line_ends > 0 {
            let is_at_edge = self.previous == Some(Token::BlockOpen) || token == Token::BlockClose;
            self.out += if line_ends > 1 && !is_at_edge { "\n\n" } else { "\n" };
            if let (Some(is_broken), false) =
                (self.brackets.last_mut(), matches!(token, Token::Close | Token::ListClose))
            {
                *is_broken = true;
            }
            self.out += &INDENT.repeat(self.blocks + self.brackets.iter().filter(|&&is_broken| is_broken).count());
        } else if token == Token::Comment {
            // Authors line up their comments.
            self.out += &" ".repeat(gap.chars().filter(|&c| c != '=').count().max(1));
        } else if self.wants_space(token, gap) {
            self.out.push(' ');
        }
    }

    fn wants_space(&self, token: Token, gap: &str) -> bool {
        use Token::*;
        match (self.previous.unwrap_or(Newline), token) {
            (Quote | Text(_) | HoleOpen | HoleClose, _) | (_, HoleClose) => false,
            (Key(_), _) => self.is_binding(2),
            (_, CallOpen) => self.position == 1,
            (_, Close | ListClose | Comma | Dot) | (Open | CallOpen | ListOpen | Dot, _) => false,
            (Operator(self::Operator::Range), _) | (_, Operator(self::Operator::Range)) => false,
            (_, ListOpen) if self.is_after_value => !gap.is_empty(),
            _ => !self.is_after_prefix,
        }
    }

    fn write(&mut self, token: Token<'s>, source: &str) {
        match token {
            Token::Color(color) => self.out += &color.to_string(),
            Token::Comment => self.out += source.trim_end(),
            Token::Key(name) => self.out += &format!("{name}{}=", if self.is_binding(1) { " " } else { "" }),
            _ => self.out += source,
        }
        match token {
            Token::BlockOpen => self.blocks += 1,
            Token::Open | Token::CallOpen | Token::ListOpen => self.brackets.push(false),
            Token::Word(word) if self.position == 0 => self.verb = word,
            _ => {}
        }
        let is_keyword = self.position == 0 || matches!(token, Token::Word("if" | "then" | "else" | "in"));
        if token != Token::Comment {
            self.is_after_prefix =
                token == Token::Not || (token == Token::Operator(Operator::Subtract) && !self.is_after_value);
            self.is_after_value = match token {
                Token::Word(_) => !is_keyword,
                _ => matches!(
                    token,
                    Token::Number(_) | Token::Color(_) | Token::Unquote | Token::Close | Token::ListClose
                ),
            };
        }
        self.position = match token {
            Token::BlockOpen | Token::BlockClose => 0,
            Token::Word("export") | Token::Comment if self.position == 0 => 0,
            _ => self.position + 1,
        };
        self.previous = Some(token);
    }

    /// Whether the statement is a `let` or `param`, and has this many tokens so far.
    fn is_binding(&self, position: usize) -> bool {
        self.position == position && matches!(self.verb, "let" | "param")
    }
}
