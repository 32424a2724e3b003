//! Tokens. logos finds them; a thin layer on top splits strings and marks the words that start fields.

use std::collections::VecDeque;
use std::ops::Range;

use chumsky::span::SimpleSpan;
use logos::Logos;
use vxs_ir::{Choice, Color};

use super::{Operator, Suffix};

/// The deepest that strings may nest inside the `{…}` of other strings.
const STRING_DEPTH: usize = 8;

pub(crate) type Lexeme<'s> = (Token<'s>, SimpleSpan<u32>);

#[derive(Clone, Copy, Debug, PartialEq, Logos)]
#[logos(skip r"[ \t\u{a0}\u{2000}-\u{200b}\u{202f}\u{3000}\u{feff}]+")]
pub(crate) enum Token<'s> {
    #[regex(r"[\p{XID_Start}_]\p{XID_Continue}*(-\p{XID_Continue}+)*")]
    Word(&'s str),
    /// A word and the `=` after it. Its span is the word's.
    Key(&'s str),
    /// Never yielded: its callback gives a number or a fault.
    #[regex(r"([0-9]+(\.[0-9]+)?|\.[0-9]+)([eE][+-]?[0-9]+)?(%|[a-zA-Z_°][a-zA-Z0-9_]*)?", number)]
    Digits,
    Number((f64, Suffix)),
    Color(Color),
    #[token("//", rest_of_line)]
    #[token("#", hash)]
    Comment,
    #[regex(r"\r\n|\n|\r")]
    Newline,

    #[token("\"")]
    Quote,
    /// Characters of a string, with their escapes.
    Text(&'s str),
    HoleOpen,
    HoleClose,
    Unquote,

    #[token("(")]
    Open,
    /// A `(` that touches the word before it.
    CallOpen,
    #[token(")")]
    Close,
    #[token("[")]
    ListOpen,
    #[token("]")]
    ListClose,
    #[token("{")]
    BlockOpen,
    #[token("}")]
    BlockClose,
    #[token(",")]
    Comma,
    #[token(".")]
    Dot,
    #[token("=")]
    Assign,
    #[token("!")]
    Not,
    #[regex(r"\|\||&&|[=!<>]=|\.\.|[<>+*/-]", |lexer| Operator::from_word(lexer.slice()))]
    Operator(Operator),
    Bad(Fault),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Fault {
    Character,
    Color,
    Unit,
    NotFinite,
    Escape,
    UnclosedString,
    UnclosedHole,
    DeepString,
}

pub(crate) struct Lexer<'s> {
    inner: logos::Lexer<'s, Token<'s>>,
    ready: VecDeque<Lexeme<'s>>,
    /// For each string whose `{` is open, where it starts.
    holes: Vec<usize>,
}

impl<'s> Lexer<'s> {
    pub(crate) fn new(text: &'s str) -> Self {
        Self { inner: Token::lexer(text), ready: VecDeque::new(), holes: Vec::new() }
    }

    /// The first two tokens that [`Iterator::next`] would give, for a look at the line ahead.
    pub(crate) fn peek_two(&self) -> [Option<Token<'s>>; 2] {
        let mut ahead = Self { inner: self.inner.clone(), ready: self.ready.clone(), holes: Vec::new() };
        [ahead.next(), ahead.next()].map(|lexeme| lexeme.map(|(token, _)| token))
    }

    fn push(&mut self, token: Token<'s>, bytes: Range<usize>) {
        self.ready.push_back((token, span(bytes)));
    }

    fn read(&mut self) -> Option<Lexeme<'s>> {
        let Some(token) = self.inner.next() else { return self.unclosed_hole() };
        let token = token.unwrap_or(Token::Bad(Fault::Character));
        let bytes = self.inner.span();
        let token = match token {
            Token::Word(word) => self.word_in_context(word),
            Token::Quote if self.holes.len() == STRING_DEPTH => Token::Bad(Fault::DeepString),
            Token::Quote => {
                self.string(bytes.start);
                token
            }
            Token::BlockClose if !self.holes.is_empty() => {
                let start = self.holes.pop().unwrap_or(0);
                self.string(start);
                Token::HoleClose
            }
            Token::BlockOpen if !self.holes.is_empty() => Token::Bad(Fault::Character),
            Token::Newline if !self.holes.is_empty() => {
                self.push(token, bytes);
                return self.unclosed_hole();
            }
            _ => token,
        };
        Some((token, span(bytes)))
    }

    fn word_in_context(&mut self, word: &'s str) -> Token<'s> {
        let rest = self.inner.remainder();
        let end = self.inner.span().end;
        if rest.starts_with('(') {
            self.inner.bump(1);
            self.push(Token::CallOpen, end..end + 1);
            return Token::Word(word);
        }
        match rest.trim_start_matches(is_space).strip_prefix('=').filter(|after| !after.starts_with('=')) {
            Some(after) => {
                self.inner.bump(rest.len() - after.len());
                Token::Key(word)
            }
            None => Token::Word(word),
        }
    }

    /// Reads on in the string that starts at `start`, up to its end or its next `{`.
    fn string(&mut self, start: usize) {
        let rest = self.inner.remainder();
        let from = self.inner.span().end;
        let mut characters = rest.char_indices().peekable();
        let mut bad_escape = None;
        let (length, stop) = loop {
            match characters.next() {
                Some((at, '\\')) => match characters.next_if(|&(_, c)| !matches!(c, '\n' | '\r')) {
                    Some((_, '\\' | '"' | 'n' | '{')) | None => {}
                    Some((_, c)) => bad_escape = bad_escape.or(Some(from + at..from + at + 1 + c.len_utf8())),
                },
                Some((at, c @ ('"' | '{' | '\n' | '\r'))) => break (at, c),
                Some(_) => {}
                None => break (rest.len(), '\n'),
            }
        };
        let end = from + length;
        match bad_escape {
            Some(bytes) => self.push(Token::Bad(Fault::Escape), bytes),
            None if length > 0 => self.push(Token::Text(&rest[..length]), from..end),
            None => {}
        }
        self.inner.bump(length + usize::from(matches!(stop, '"' | '{')));
        match stop {
            '"' => self.push(Token::Unquote, end..end + 1),
            '{' => {
                self.holes.push(start);
                self.push(Token::HoleOpen, end..end + 1);
            }
            _ if self.holes.is_empty() => self.push(Token::Bad(Fault::UnclosedString), start..end),
            _ => {}
        }
    }

    fn unclosed_hole(&mut self) -> Option<Lexeme<'s>> {
        let start = self.holes.drain(..).next()?;
        Some((Token::Bad(Fault::UnclosedHole), span(start..self.inner.span().start.max(start + 1))))
    }
}

impl<'s> Iterator for Lexer<'s> {
    type Item = Lexeme<'s>;

    fn next(&mut self) -> Option<Lexeme<'s>> {
        self.ready.pop_front().or_else(|| self.read())
    }
}

pub(crate) fn is_word(text: &str) -> bool {
    Token::lexer(text).next() == Some(Ok(Token::Word(text)))
}

pub(crate) fn quoted(text: &str) -> String {
    let escaped = text.replace('\\', "\\\\").replace('"', "\\\"").replace('{', "\\{");
    format!("\"{}\"", escaped.replace("\r\n", "\\n").replace(['\n', '\r'], "\\n"))
}

pub(super) fn unescaped(raw: &str) -> ecow::EcoString {
    let mut characters = raw.chars();
    let next = || match characters.next()? {
        '\\' => characters.next().map(|c| if c == 'n' { '\n' } else { c }),
        c => Some(c),
    };
    std::iter::from_fn(next).collect()
}

fn is_space(c: char) -> bool {
    matches!(c, ' ' | '\t' | '\u{a0}' | '\u{2000}'..='\u{200b}' | '\u{202f}' | '\u{3000}' | '\u{feff}')
}

fn span(bytes: Range<usize>) -> SimpleSpan<u32> {
    (bytes.start as u32..bytes.end as u32).into()
}

/// The digits of a number token, and what follows them.
pub(super) fn split_unit(text: &str) -> (&str, &str) {
    let digits_from =
        |from: usize| from + text[from..].bytes().take_while(|byte| matches!(byte, b'0'..=b'9' | b'.')).count();
    let mantissa = digits_from(0);
    text.split_at(match text.as_bytes()[mantissa..] {
        [b'e' | b'E', b'0'..=b'9', ..] | [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => digits_from(mantissa + 2),
        _ => mantissa,
    })
}

fn number<'s>(lexer: &mut logos::Lexer<'s, Token<'s>>) -> Token<'s> {
    let (digits, unit) = split_unit(lexer.slice());
    match (digits.parse::<f64>().ok().filter(|value| value.is_finite()), Suffix::from_word(unit)) {
        (Some(value), Some(suffix)) => Token::Number((value, suffix)),
        (None, _) => Token::Bad(Fault::NotFinite),
        (_, None) => Token::Bad(Fault::Unit),
    }
}

/// A `#` starts a comment, unless a letter or digit follows it.
fn hash<'s>(lexer: &mut logos::Lexer<'s, Token<'s>>) -> Token<'s> {
    let rest = lexer.remainder();
    match rest.find(|c: char| !c.is_alphanumeric()).unwrap_or(rest.len()) {
        0 => rest_of_line(lexer),
        length => {
            lexer.bump(length);
            lexer.slice().parse().map_or(Token::Bad(Fault::Color), Token::Color)
        }
    }
}

fn rest_of_line<'s>(lexer: &mut logos::Lexer<'s, Token<'s>>) -> Token<'s> {
    let rest = lexer.remainder();
    lexer.bump(rest.find(['\n', '\r']).unwrap_or(rest.len()));
    Token::Comment
}
