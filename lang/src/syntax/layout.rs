//! Spaces and indents tokens. Working on tokens means that no comment can be lost, and the author's line breaks stay.

use super::{Lexer, Operator, Token};

const INDENT: &str = "  ";

/// The text, which must parse, with the usual spacing and with `\n` for line ends.
pub(crate) fn lay_out(text: &str) -> String {
    Layout::default().run(text)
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
            let gap = &text[previous_end..span.start as usize];
            let source = &text[span.start as usize..span.end as usize];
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
