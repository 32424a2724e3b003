//! A short cut for the lines that the recorders write, which are nearly all of any long script. Trying the
//! grammar's alternatives at each number would take several times as long as the rest of compiling.

use chumsky::span::SimpleSpan;
use vxs_ir::{FileId, Span};

use super::{Command, Expr, ExprKind, Field, Lexeme, Name, Operator, Token};

/// What the grammar gives for `verb field=value …`, if each value is a literal, a word or a vector of those.
pub(super) fn command(file: FileId, tokens: &[Lexeme]) -> Option<Command> {
    let [(Token::Word(verb), verb_span), rest @ ..] = tokens else { return None };
    let mut reader = Reader { file, rest };
    let mut fields = Vec::with_capacity(4);
    while let [(Token::Key(key), span), rest @ ..] = reader.rest {
        reader.rest = rest;
        fields.push(Field { name: reader.name(key, *span), value: reader.value()? });
    }
    reader.rest.is_empty().then(|| Command { verb: reader.name(verb, *verb_span), subject: None, fields })
}

struct Reader<'t> {
    file: FileId,
    rest: &'t [Lexeme<'t>],
}

impl<'t> Reader<'t> {
    fn value(&mut self) -> Option<Expr> {
        let [(Token::Open, open), rest @ ..] = self.rest else { return self.literal() };
        self.rest = rest;
        let first = self.literal_before(Token::Comma)?.0;
        let second = self.literal_before(Token::Comma)?.0;
        let (third, close) = self.literal_before(Token::Close)?;
        Some(Expr { kind: ExprKind::Tuple(Box::new([first, second, third])), span: self.span(*open).to(close) })
    }

    fn literal_before(&mut self, wanted: Token) -> Option<(Expr, Span)> {
        let literal = self.literal()?;
        self.next().filter(|(token, _)| *token == wanted).map(|(_, span)| (literal, span))
    }

    fn literal(&mut self) -> Option<Expr> {
        let (token, span) = self.next()?;
        let kind = match token {
            Token::Number((value, suffix)) => ExprKind::Number(value, suffix),
            Token::Color(color) => ExprKind::Color(color),
            Token::Word(word) if word != "if" => ExprKind::Word(word.into()),
            Token::Operator(Operator::Subtract) => {
                let operand = self.literal()?;
                return Some(Expr { span: span.to(operand.span), kind: ExprKind::Negate(Box::new(operand)) });
            }
            _ => return None,
        };
        Some(Expr { kind, span })
    }

    fn next(&mut self) -> Option<(Token<'t>, Span)> {
        self.rest.split_off_first().map(|&(token, span)| (token, self.span(span)))
    }

    fn name(&self, text: &str, span: SimpleSpan<u32>) -> Name {
        Name { text: text.into(), span: self.span(span) }
    }

    fn span(&self, bytes: SimpleSpan<u32>) -> Span {
        Span { file: self.file, start: bytes.start, end: bytes.end }
    }
}

#[cfg(test)]
mod tests {
    use super::super::grammar::Grammar;
    use super::super::{Head, Lexer};
    use super::*;

    #[test]
    fn whatever_it_accepts_the_grammar_reads_the_same_way() {
        let pieces = [
            "at=",
            "at=(",
            "1",
            "-",
            "2deg",
            "x",
            "if",
            "#a0b0c0",
            ",",
            ", 3,",
            ")",
            "(",
            "f(",
            ".",
            "+",
            "[",
            "at=(1, -2, z)",
        ];
        let mut rng = fastrand::Rng::with_seed(1);
        let mut accepted = 0;
        for _ in 0..20_000 {
            let words: Vec<_> = (0..rng.usize(1..7)).map(|_| pieces[rng.usize(..pieces.len())]).collect();
            let line = format!("fill {}", words.join(" "));
            let tokens: Vec<_> = Lexer::new(&line).collect();
            if let Some(command) = command(FileId(0), &tokens) {
                let expected = Grammar::new(FileId(0)).head(&tokens).unwrap();
                assert_eq!(format!("{:?}", Head::Command(command)), format!("{expected:?}"), "{line}");
                accepted += 1;
            }
        }
        assert!(accepted > 200, "{accepted}");
    }
}
