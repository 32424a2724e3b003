//! Explains why a line does not parse, and mends the slips that people and agents often make.

use chumsky::span::SimpleSpan;
use vxs_ir::limits::{exceeded, grouped};
use vxs_ir::{Choice, Code, Color, Diagnostic, Span};

use super::grammar::Stuck;
use super::lines::Trouble;
use super::token::{Fault, split_unit};
use super::{Lexeme, Operator, Suffix, Token};
use crate::source::limits;

const CURLY_QUOTES: [char; 7] = ['“', '”', '„', '‘', '’', '«', '»'];
const DASHES: [char; 3] = ['−', '–', '—'];

/// What the parser may ask about statements, in order to explain a fault. Parsing itself needs none of it.
pub(crate) trait Vocabulary {
    /// A line that shows a verb in use, if there is such a verb.
    fn example(&self, verb: &str) -> Option<&str>;

    fn has_field(&self, verb: &str, field: &str) -> bool;

    /// Whether a field takes several numbers in brackets.
    fn takes_vector(&self, verb: &str, field: &str) -> bool;

    /// The line that a recorder would write for a verb and its flags.
    fn line_for(&self, verb: &str, flags: &[(String, String)]) -> Option<String>;
}

/// A head that does not parse. It has at least one token.
pub(super) struct BadLine<'a> {
    pub(super) text: &'a str,
    pub(super) span: Span,
    pub(super) tokens: &'a [Lexeme<'a>],
    pub(super) vocabulary: &'a dyn Vocabulary,
}

impl BadLine<'_> {
    pub(super) fn explain_trouble(&self, trouble: &Trouble) -> Diagnostic {
        match *trouble {
            Trouble::Unclosed(bracket) => self.bad_token().unwrap_or_else(|| {
                let closer = if self.slice(bracket) == "[" { ']' } else { ')' };
                Code::UnclosedBracket
                    .error(format!("this `{}` is never closed", self.slice(bracket)))
                    .with_hint(format!("add a `{closer}`"))
                    .at(self.at(bracket))
            }),
            Trouble::TooDeep(token) => exceeded(
                "the expression is nested too deeply",
                format!("{} brackets and operators", limits::EXPRESSION_DEPTH),
            )
            .with_hint("name its pieces with `let`")
            .at(self.at(token)),
            Trouble::TooLong => {
                exceeded("the statement is too long", format!("{} tokens", grouped(limits::STATEMENT_TOKENS as u64)))
                    .at(self.at(self.tokens[0].1))
            }
        }
    }

    pub(super) fn explain(&self, stuck: Stuck) -> Diagnostic {
        let index = self.tokens.iter().position(|(_, span)| span.end > stuck.span.start).unwrap_or(self.tokens.len());
        let has_flags = self.words().iter().skip(1).any(|word| flag_name(word).is_some());
        (has_flags.then(|| self.explain_call()))
            .or_else(|| self.bad_token())
            .or_else(|| self.stray_comma(index))
            .or_else(|| self.bare_point(index))
            .or_else(|| self.unbracketed_value(index))
            .or_else(|| self.missing_equals(index))
            .unwrap_or_else(|| self.unexpected(index, stuck.expected))
    }

    /// A shell command, or a statement written with its flags.
    pub(super) fn explain_call(&self) -> Diagnostic {
        let words = self.words();
        let program = words.iter().position(|word| matches!(word.rsplit('/').next(), Some("voxel" | "voxel-anim")));
        let program = program.filter(|&at| at == 0 || words[0] == "$");
        let error = match program {
            Some(_) => Code::PastedCommand
                .error("this is a shell command, not a statement")
                .with_hint("a script leaves out the program's name, and has `field=value` for each flag"),
            None => Code::FlagSyntax
                .error("`--flag` is for the command line")
                .with_hint("a script has `field=value` for each flag"),
        };
        let call = verb_and_flags(&words[program.map_or(0, |at| at + 1)..]);
        match call.and_then(|(verb, flags)| self.vocabulary.line_for(&verb, &flags)) {
            Some(line) => error.at(self.span).with_fix(self.span, line),
            None => error.at(self.span),
        }
    }

    fn bad_token(&self) -> Option<Diagnostic> {
        let (fault, bytes) = self.tokens.iter().find_map(|&(token, span)| match token {
            Token::Bad(fault) => Some((fault, span)),
            _ => None,
        })?;
        let text = self.slice(bytes);
        let span = self.at(bytes);
        let error = match fault {
            Fault::Character => self.bad_character(text.chars().next()?, span),
            Fault::Color => bad_color(text, span)?,
            Fault::Unit => {
                let unit = split_unit(text).1;
                Code::UnknownUnit
                    .error(format!("`{unit}` is not a unit"))
                    .with_hint(
                        "the units are deg, rad, ms, s, %, m and cm; a name that starts with a digit needs quotes",
                    )
                    .suggesting(unit, Suffix::WORDS.iter().copied())
            }
            Fault::NotFinite => Code::NotFinite.error("this number is too large to be finite"),
            Fault::Escape => Code::BadString
                .error(format!("`{text}` is not an escape"))
                .with_hint(r#"the escapes are \\, \", \n and \{"#),
            Fault::UnclosedString => Code::BadString.error("this string is never closed").with_hint("end it with `\"`"),
            Fault::UnclosedHole => Code::BadString
                .error("a `{` in this string is never closed")
                .with_hint(r"close it with `}`, or write `\{` for the character itself"),
            Fault::DeepString => exceeded("strings are nested too deeply", "8 levels"),
        };
        Some(error.at(span))
    }

    fn bad_character(&self, c: char, span: Span) -> Diagnostic {
        let line = &self.text[self.span.range()];
        let error = Code::BadCharacter.error(format!("{c:?} has no meaning here"));
        match c {
            _ if CURLY_QUOTES.contains(&c) => Code::CurlyQuotes
                .error("curly quotes do not make a string")
                .with_hint("use straight double quotes")
                .with_fix(self.span, line.replace(CURLY_QUOTES, "\"")),
            '\'' => error.with_hint("strings take double quotes").with_fix(self.span, line.replace('\'', "\"")),
            _ if DASHES.contains(&c) => {
                error.with_hint("use the plain minus sign").with_fix(self.span, line.replace(DASHES, "-"))
            }
            '\0' => Code::BadEncoding
                .error("the text holds a zero byte, as UTF-16 without a byte order mark does")
                .with_hint("save the file as UTF-8"),
            ';' => error.with_hint("a statement ends with its line"),
            ':' => error.with_hint("a field is written `name=value`").with_fix(span, "="),
            '%' => error.with_hint("`%` is only a unit, and touches its number; for a remainder use `mod(a, b)`"),
            '^' => error.with_hint("for a power use `pow(a, b)`"),
            '&' | '|' => error.with_hint("the logical operators are `&&` and `||`"),
            _ => error.with_hint("remove it, or put it in a string or a comment"),
        }
    }

    /// A comma outside brackets: a decimal comma, a vector without its brackets, or one between fields.
    fn stray_comma(&self, index: usize) -> Option<Diagnostic> {
        let &(Token::Comma, comma) = self.tokens.get(index)? else { return None };
        let (key, value) = self.value_around(index).unzip();
        let takes_several = self.verb().zip(key).is_some_and(|(verb, key)| self.vocabulary.takes_vector(verb, key));
        let error = match (self.tokens.get(index.checked_sub(1)?)?, self.tokens.get(index + 1), value) {
            (_, Some((Token::Key(_), _)) | None, _) => Code::Syntax
                .error("fields are separated by spaces alone")
                .with_hint("remove the comma")
                .with_fix(self.at(comma), ""),
            (&(Token::Number(_), whole), Some(&(Token::Number(_), fraction)), _)
                if !takes_several && whole.end + 1 == fraction.start && self.comma_count(value) <= 1 =>
            {
                Code::DecimalComma
                    .error("a decimal comma does not make a fraction")
                    .with_hint("use a decimal point")
                    .with_fix(self.at(comma), ".")
            }
            (_, _, value) => {
                let parts: Vec<_> = self.text[value?.range()].split(',').map(str::trim).collect();
                Code::Syntax
                    .error("a vector needs its brackets")
                    .with_hint("put them around its parts")
                    .with_fix(value?, format!("({})", parts.join(", ")))
            }
        };
        Some(error.at(self.at(comma)))
    }

    /// A number that ends in its decimal point.
    fn bare_point(&self, index: usize) -> Option<Diagnostic> {
        let [(Token::Number(_), _), (Token::Dot, point)] = *self.tokens.get(index.checked_sub(2)?..index)? else {
            return None;
        };
        let error = Code::Syntax.error("a decimal point needs a digit after it");
        Some(error.with_hint("add a zero").with_fix(self.at(point), ".0").at(self.at(point)))
    }

    fn unbracketed_value(&self, index: usize) -> Option<Diagnostic> {
        let &(Token::Operator(operator), span) = self.tokens.get(index)? else { return None };
        let (_, value) =
            self.value_around(index).filter(|_| self.example().is_some() || self.verb() == Some("with"))?;
        if operator == Operator::Add && value.start == span.start {
            let error = Code::Syntax.error("a number takes no plus sign").with_hint("remove it");
            return Some(error.with_fix(self.at(span), "").at(self.at(span)));
        }
        let error = Code::Syntax.error("an expression in a field needs brackets").with_hint("put it in `( )`");
        Some(error.with_fix(value, format!("({})", &self.text[value.range()])).at(value))
    }

    /// `color #ff0000`, where the word is a field of this statement.
    fn missing_equals(&self, index: usize) -> Option<Diagnostic> {
        let verb = self.verb()?;
        (index.saturating_sub(1).max(1)..=index).find_map(|index| {
            let [(Token::Word(word), name), (_, next)] = *self.tokens.get(index..index + 2)? else { return None };
            let error = Code::Syntax.error(format!("`{word}` needs an `=` before its value"));
            let gap = Span { start: name.end, end: next.start, ..self.span };
            self.vocabulary
                .has_field(verb, word)
                .then(|| error.with_hint("a field is written `name=value`").with_fix(gap, "=").at(self.at(name)))
        })
    }

    fn unexpected(&self, index: usize, expected: Option<&str>) -> Diagnostic {
        let (found, span) = match self.tokens.get(index) {
            Some(&(Token::Key(key), span)) => (format!("`{key}=`"), self.at(span)),
            Some(&(_, span)) => (format!("`{}`", self.slice(span)), self.at(span)),
            None => ("the end of the line".into(), self.at(self.tokens[self.tokens.len() - 1].1)),
        };
        let keyword = self.verb().and_then(super::keyword);
        let message = match (index, expected, keyword) {
            (0, ..) => format!("a statement starts with a verb, not {found}"),
            (_, Some(expected), _) => format!("expected {expected}, but found {found}"),
            (_, None, Some(_)) => format!("{found} does not belong here"),
            (_, None, None) => format!("expected `field=value`, but found {found}"),
        };
        let hint = match (self.tokens[0].0, keyword, self.example()) {
            (Token::Key(name), ..) => format!("to name a value, write `let {name} = …`"),
            (_, Some(keyword), _) => format!("it is written `{}`", keyword.form),
            (_, _, Some(example)) => format!("for example: {example}"),
            _ => "a statement is `verb field=value …`, one to a line".into(),
        };
        Code::Syntax.error(message).with_hint(hint).at(span)
    }

    /// The key before a token, and the span of everything from that key to the next.
    fn value_around(&self, index: usize) -> Option<(&str, Span)> {
        let is_key = |(token, _): &Lexeme| matches!(token, Token::Key(_));
        let key = self.tokens[..index].iter().rposition(is_key)?;
        let end = self.tokens[index..].iter().position(is_key).map_or(self.tokens.len(), |next| index + next);
        Some((self.slice(self.tokens[key].1), self.at(self.tokens[key + 1].1).to(self.at(self.tokens[end - 1].1))))
    }

    fn comma_count(&self, span: Option<Span>) -> usize {
        span.and_then(|span| self.text.get(span.range())).map_or(0, |text| text.matches(',').count())
    }

    /// The line as a shell would split it.
    fn words(&self) -> Vec<String> {
        let line = &self.text[self.span.range()];
        // A shell would take an unquoted colour for a comment.
        shlex::split(&line.replace(" #", " \\#")).unwrap_or_else(|| line.split_whitespace().map(String::from).collect())
    }

    fn verb(&self) -> Option<&str> {
        if let Token::Word(verb) = self.tokens[0].0 { Some(verb) } else { None }
    }

    fn example(&self) -> Option<&str> {
        self.vocabulary.example(self.verb()?)
    }

    fn slice(&self, bytes: SimpleSpan<u32>) -> &str {
        &self.text[self.at(bytes).range()]
    }

    fn at(&self, bytes: SimpleSpan<u32>) -> Span {
        Span { start: bytes.start, end: bytes.end, ..self.span }
    }
}

fn bad_color(text: &str, span: Span) -> Option<Diagnostic> {
    let error = text.parse::<Color>().err()?;
    let is_prose = text[1..].chars().filter(|c| !c.is_ascii_hexdigit()).count() > 1;
    Some(match is_prose {
        true => error.with_hint("a comment needs a space after its `#`").with_fix(span, format!("# {}", &text[1..])),
        false => error,
    })
}

fn flag_name(word: &str) -> Option<&str> {
    word.strip_prefix("--").filter(|name| name.starts_with(char::is_alphabetic))
}

/// The verb of a recorder's call, and those of its flags that are fields.
fn verb_and_flags(words: &[String]) -> Option<(String, Vec<(String, String)>)> {
    let mut verb = None;
    let mut flags = Vec::new();
    let mut words = words.iter();
    while let Some(word) = words.next() {
        match (flag_name(word), word.split_once('=')) {
            (Some("json"), _) => {}
            (_, Some((name, value))) => flags.push((name.trim_start_matches('-'), value)),
            (Some(name), None) => flags.push((name, words.next()?)),
            (None, None) if verb.is_none() => verb = Some(word.replace('_', "-")),
            (None, None) => flags.push(("name", word)),
        }
    }
    let fields = flags.into_iter().filter(|&(name, _)| name != "config");
    Some((verb?, fields.map(|(name, value)| (name.into(), value.into())).collect()))
}
