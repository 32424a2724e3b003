//! Groups tokens into logical lines, so that a fault in one statement cannot spill into the next.

use std::ops::Range;

use chumsky::span::SimpleSpan;

use super::splice::WayBack;
use super::{Lexeme, Lexer, Token};
use crate::source::limits;

/// A stretch of a file, in the order of the file.
pub(super) enum Piece {
    /// The head of a statement, as a range of the batch's tokens.
    Head {
        tokens: Range<usize>,
        trouble: Option<Trouble>,
    },
    BlockOpen(SimpleSpan<u32>),
    BlockClose(SimpleSpan<u32>),
    Comment(SimpleSpan<u32>),
}

/// Why a head is not worth handing to the grammar.
pub(super) enum Trouble {
    Unclosed(SimpleSpan<u32>),
    TooDeep(SimpleSpan<u32>),
    TooLong,
}

/// Some whole logical lines. Working in batches keeps the memory for a long script small.
#[derive(Default)]
pub(super) struct Batch<'s> {
    pub(super) tokens: Vec<Lexeme<'s>>,
    pub(super) pieces: Vec<Piece>,
}

impl<'s> Batch<'s> {
    /// Replaces the batch with the next lines, and returns whether there were any.
    pub(super) fn refill(&mut self, lexer: &mut Lexer<'s>, way_back: &WayBack) -> bool {
        const ENOUGH: usize = 8192;
        self.tokens.clear();
        self.pieces.clear();
        while self.tokens.len() + self.pieces.len() < ENOUGH && self.read_line(lexer, way_back) {}
        !self.pieces.is_empty()
    }

    /// Reads up to a line end outside brackets, or a brace. Says whether the file goes on.
    fn read_line(&mut self, lexer: &mut Lexer<'s>, way_back: &WayBack) -> bool {
        let first = self.tokens.len();
        let place = self.pieces.len();
        let mut nesting = Nesting::default();
        let mut trouble = None;
        let goes_on = loop {
            let Some((token, span)) = lexer.next() else { break false };
            let span = SimpleSpan::from(way_back.place(span.start)..way_back.place(span.end));
            match token {
                Token::Comment => self.pieces.push(Piece::Comment(span)),
                Token::Newline if nesting.open == 0 || starts_statement(lexer.peek_two()) => break true,
                Token::Newline => {}
                Token::BlockOpen | Token::BlockClose => {
                    self.pieces.push(if token == Token::BlockOpen {
                        Piece::BlockOpen(span)
                    } else {
                        Piece::BlockClose(span)
                    });
                    break true;
                }
                _ => {
                    nesting.see(token, span);
                    if nesting.depth > limits::EXPRESSION_DEPTH {
                        trouble.get_or_insert(Trouble::TooDeep(span));
                    } else if self.tokens.len() - first == limits::STATEMENT_TOKENS {
                        trouble.get_or_insert(Trouble::TooLong);
                    }
                    if trouble.is_none() {
                        self.tokens.push((token, span));
                    }
                }
            }
        };
        if self.tokens.len() > first {
            let trouble = trouble.or(nesting.levels.first().map(|level| Trouble::Unclosed(level.bracket)));
            self.pieces.insert(place, Piece::Head { tokens: first..self.tokens.len(), trouble });
        }
        goes_on
    }
}

/// Tracks open brackets, and a bound on the depth of the tree that the tokens so far can make.
#[derive(Default)]
struct Nesting {
    open: usize,
    levels: Vec<Level>,
    depth: usize,
    /// The depth at which the current item of the innermost bracket began.
    floor: usize,
}

struct Level {
    bracket: SimpleSpan<u32>,
    outer_floor: usize,
}

impl Nesting {
    fn see(&mut self, token: Token, span: SimpleSpan<u32>) {
        match token {
            Token::Open | Token::CallOpen | Token::ListOpen => {
                self.open += 1;
                self.depth += 1;
                if self.levels.len() <= limits::EXPRESSION_DEPTH {
                    self.levels.push(Level { bracket: span, outer_floor: self.floor });
                }
                self.floor = self.depth;
            }
            Token::Close | Token::ListClose => {
                self.open = self.open.saturating_sub(1);
                if let Some(level) = self.levels.pop() {
                    (self.depth, self.floor) = (self.floor, level.outer_floor);
                }
            }
            Token::Comma | Token::Key(_) => self.depth = self.floor,
            Token::Operator(_) | Token::Not | Token::Dot | Token::Word("if") => self.depth += 1,
            // What follows is not the rest of this statement, whatever brackets are open.
            Token::Bad(super::token::Fault::UnclosedString | super::token::Fault::UnclosedHole) => self.open = 0,
            _ => {}
        }
    }
}

/// Whether a line that starts with these tokens cannot be the rest of an expression. It tells a bracket that was
/// never closed from one that runs over several lines.
fn starts_statement(tokens: [Option<Token>; 2]) -> bool {
    let [Some(Token::Word(first)), Some(second)] = tokens else { return false };
    let joins = |word| matches!(word, "then" | "else");
    !joins(first)
        && first != "if"
        && match second {
            Token::Key(key) => !matches!(key, "min" | "max" | "choices"),
            Token::Word(word) => !joins(word),
            Token::Quote | Token::Open | Token::Number(_) => true,
            _ => false,
        }
}
