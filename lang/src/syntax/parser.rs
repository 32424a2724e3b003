//! Puts heads and blocks together.

use std::borrow::Cow;
use std::ops::ControlFlow;

use chumsky::span::SimpleSpan;
use vxs_ir::{Code, Diagnostic, FileId, Span};

use super::grammar::{Grammar, OWN_GRAMMAR};
use super::lines::{Batch, Piece, Trouble};
use super::mend::{BadLine, Vocabulary};
use super::splice::{Splice, WayBack, spliced};
use super::{Head, Item, Lexeme, Lexer, Name, Statement, Token, recorded};
use crate::source::limits;

/// The stack that the deepest expression may need, and the size of a new one if less is left.
const STACK_NEEDED: usize = 1 << 20;
const STACK_SEGMENT: usize = 16 << 20;

pub(crate) fn parse(file: FileId, text: &str, vocabulary: &dyn Vocabulary) -> (Vec<Item>, Vec<Diagnostic>) {
    let mut items = Vec::new();
    let mut errors = Vec::new();
    parse_each(file, (text, &[]), vocabulary, |parsed| {
        match parsed {
            Ok(item) => items.push(item),
            Err(error) => errors.push(error),
        }
        if errors.len() < limits::DIAGNOSTICS { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    (items, errors)
}

/// Hands over each top-level item and each syntax error as it is found, so that the whole tree need not be held.
/// It reads the text with some splices made in it, and gives every place as it is without them.
pub(crate) fn parse_each(
    file: FileId,
    (text, splices): (&str, &[Splice]),
    vocabulary: &dyn Vocabulary,
    receive: impl FnMut(Result<Item, Diagnostic>) -> ControlFlow<()>,
) {
    let mut parser = Parser { file, text, vocabulary, receive, last: None, open: Vec::new() };
    let edited = if splices.is_empty() { Cow::Borrowed(text) } else { Cow::Owned(spliced(text, splices)) };
    let _ = parser.run(Lexer::new(&edited), &WayBack::new(splices));
}

struct Parser<'s, F> {
    file: FileId,
    text: &'s str,
    vocabulary: &'s dyn Vocabulary,
    receive: F,
    /// The latest statement, which a `{` may still follow.
    last: Option<Statement>,
    open: Vec<OpenBlock>,
}

struct OpenBlock {
    owner: Statement,
    brace: Span,
    items: Vec<Item>,
}

impl<'s, F: FnMut(Result<Item, Diagnostic>) -> ControlFlow<()>> Parser<'s, F> {
    fn run(&mut self, mut lexer: Lexer, way_back: &WayBack) -> ControlFlow<()> {
        let mut batch = Batch::default();
        while batch.refill(&mut lexer, way_back) {
            let grammar = Grammar::new(self.file);
            for piece in &batch.pieces {
                self.take(piece, &batch.tokens, &grammar)?;
            }
        }
        self.flush()?;
        if let Some(block) = self.open.last() {
            let error = Code::UnclosedBlock.error("this block is never closed").with_hint("add a `}` where it ends");
            (self.receive)(Err(error.at(block.brace)))?;
        }
        while !self.open.is_empty() {
            self.close()?;
        }
        ControlFlow::Continue(())
    }

    fn take<'t>(&mut self, piece: &Piece, tokens: &'t [Lexeme<'t>], grammar: &Grammar<'t>) -> ControlFlow<()> {
        if let Piece::BlockOpen(brace) = piece {
            return self.open_block(self.span(*brace));
        }
        match piece {
            // A comment inside the brackets of a head comes before that head's block.
            Piece::Comment(span) if self.last.as_ref().is_some_and(|last| span.start < last.span.end) => {
                return self.emit(Item::Comment(self.span(*span)));
            }
            _ => self.flush()?,
        }
        match piece {
            Piece::Head { tokens: range, trouble } => {
                self.last = Some(self.statement(&tokens[range.clone()], trouble.as_ref(), grammar)?);
                ControlFlow::Continue(())
            }
            Piece::Comment(span) => self.emit(Item::Comment(self.span(*span))),
            Piece::BlockClose(brace) if self.open.is_empty() => {
                let error = Code::Syntax.error("this `}` closes no block").at(self.span(*brace));
                (self.receive)(Err(error.with_hint("remove it")))
            }
            Piece::BlockClose(_) | Piece::BlockOpen(_) => self.close(),
        }
    }

    fn statement<'t>(
        &mut self,
        tokens: &'t [Lexeme<'t>],
        trouble: Option<&Trouble>,
        grammar: &Grammar<'t>,
    ) -> ControlFlow<(), Statement> {
        let span = self.span(tokens[0].1).to(self.span(tokens[tokens.len() - 1].1));
        let is_exported = matches!(tokens, [(Token::Word("export"), _), _, ..]);
        let tokens = &tokens[usize::from(is_exported)..];
        let line = BadLine { text: self.text, span, tokens, vocabulary: self.vocabulary };
        let in_full = || {
            let needed = if tokens.len() > 64 { STACK_NEEDED * 6 } else { STACK_NEEDED };
            stacker::maybe_grow(needed, STACK_SEGMENT, || grammar.head(tokens)).map_err(|stuck| line.explain(stuck))
        };
        let parsed = match (trouble, tokens[0].0) {
            (Some(trouble), _) => Err(line.explain_trouble(trouble)),
            (None, Token::Word("voxel" | "voxel-anim")) => Err(line.explain_call()),
            (None, Token::Word(verb)) if !OWN_GRAMMAR.contains(&verb) => {
                recorded::command(self.file, tokens).map_or_else(in_full, |command| Ok(Head::Command(command)))
            }
            (None, _) => in_full(),
        };
        let head = match parsed {
            Ok(head) => head,
            Err(error) => {
                let is_unreadable = error.is(Code::BadEncoding);
                (self.receive)(Err(error))?;
                // Stop here, since every further line would give the same error.
                if is_unreadable {
                    return ControlFlow::Break(());
                }
                self.remains(tokens)
            }
        };
        ControlFlow::Continue(Statement { head, span, is_exported, body: None })
    }

    /// What a broken line meant to declare, so that later uses of the name are not reported as well.
    fn remains(&self, mut tokens: &[Lexeme]) -> Head {
        if let [(Token::Word("voxel" | "voxel-anim"), _), rest @ ..] = tokens {
            tokens = rest;
        }
        let name = |&(token, span): &Lexeme| match token {
            Token::Word(text) | Token::Key(text) | Token::Text(text) => {
                Some(Name { text: text.into(), span: self.span(span) })
            }
            _ => None,
        };
        let marker =
            tokens.iter().position(|(token, _)| matches!(token, Token::Key("name") | Token::Word("name" | "as")));
        let is_binding = matches!(tokens, [(Token::Word("let" | "param" | "fn" | "component"), _), ..]);
        let after = marker.filter(|_| !is_binding).unwrap_or(0) + 1;
        Head::Broken { verb: tokens.first().and_then(name), declares: tokens.iter().skip(after).take(2).find_map(name) }
    }

    fn open_block(&mut self, brace: Span) -> ControlFlow<()> {
        if self.open.len() == limits::NESTING {
            let error = vxs_ir::limits::exceeded("blocks are nested too deeply", format!("{} levels", limits::NESTING));
            (self.receive)(Err(error.at(brace)))?;
            return ControlFlow::Break(());
        }
        let owner = match self.last.take() {
            Some(owner) => owner,
            None => {
                let error = Code::Syntax
                    .error("this block belongs to no statement")
                    .with_hint("a `{` ends the line of its statement, as in `group {`");
                (self.receive)(Err(error.at(brace)))?;
                Statement {
                    head: Head::Broken { verb: None, declares: None },
                    span: brace,
                    is_exported: false,
                    body: None,
                }
            }
        };
        self.open.push(OpenBlock { owner, brace, items: Vec::new() });
        ControlFlow::Continue(())
    }

    fn close(&mut self) -> ControlFlow<()> {
        let Some(OpenBlock { owner, items, .. }) = self.open.pop() else { return ControlFlow::Continue(()) };
        self.emit(Item::Statement(Statement { body: Some(items.into()), ..owner }))
    }

    fn flush(&mut self) -> ControlFlow<()> {
        self.last.take().map_or(ControlFlow::Continue(()), |statement| self.emit(Item::Statement(statement)))
    }

    fn emit(&mut self, item: Item) -> ControlFlow<()> {
        match self.open.last_mut() {
            Some(block) => block.items.push(item),
            None => (self.receive)(Ok(item))?,
        }
        ControlFlow::Continue(())
    }

    fn span(&self, bytes: SimpleSpan<u32>) -> Span {
        Span { file: self.file, start: bytes.start, end: bytes.end }
    }
}
