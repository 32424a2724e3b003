//! The chumsky grammar of one statement's head. It knows the keywords and the general shape of a line, not the verbs.

use std::rc::Rc;

use chumsky::DefaultExpected;
use chumsky::input::MappedInput;
use chumsky::label::LabelError;
use chumsky::pratt::{infix, left, none, prefix};
use chumsky::prelude::*;
use chumsky::util::MaybeRef;
use vxs_ir::{FileId, Span};

use super::token::unescaped;
use super::{Command, Expr, ExprKind, Field, Function, Head, Lexeme, Name, Operator, Parameter, Signature, Token};

type Tokens<'t> = MappedInput<'t, Token<'t>, SimpleSpan<u32>, &'t [Lexeme<'t>]>;
type Extra = extra::Err<Stuck>;
type Rule<'t, T> = Boxed<'t, 't, Tokens<'t>, T, Extra>;

/// Where parsing failed. It holds no heap data, since every alternative that fails makes one.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stuck {
    pub(super) span: SimpleSpan<u32>,
    /// The most helpful thing to report as expected there.
    pub(super) expected: Option<&'static str>,
}

pub(super) struct Grammar<'t> {
    command: Rule<'t, Head>,
    keyword: Rule<'t, Head>,
}

/// The keywords that have a grammar rule of their own.
pub(super) const OWN_GRAMMAR: [&str; 9] = ["let", "param", "fn", "component", "for", "if", "else", "import", "assert"];

impl<'t> Grammar<'t> {
    pub(super) fn new(file: FileId) -> Self {
        let at = move |span: SimpleSpan<u32>| Span { file, start: span.start, end: span.end };
        let name =
            select! { Token::Word(text) = e => Name { text: text.into(), span: at(e.span()) } }.labelled("a name");
        let key = select! { Token::Key(text) = e => Name { text: text.into(), span: at(e.span()) } };
        let (expression, value) = expressions(at, name.boxed());
        let field = key.then(value.clone()).map(|(name, value)| Field { name, value });
        let fields = field.repeated().collect::<Vec<_>>();
        let command = group((name, value.clone().or_not(), fields.clone()))
            .map(|(verb, subject, fields)| Head::Command(Command { verb, subject, fields }));

        let binding = key.labelled("a name and `=`").then(expression.clone());
        let parameter =
            choice((binding.clone().map(|(name, value)| (name, Some(value))), name.map(|name| (name, None))))
                .then(fields.clone())
                .map(|((name, default), constraints)| Parameter { name, default, constraints });
        let param = (binding.clone().then(fields.clone()))
            .map(|((name, value), constraints)| Head::Param(Parameter { name, default: Some(value), constraints }));
        let function = group((name, in_brackets(name), just(Token::Assign).ignore_then(expression.clone())))
            .map(|(name, parameters, body)| Head::Function(Rc::new(Function { name, parameters, body })));
        let component = group((name, in_brackets(parameter).or_not(), fields)).map(|(name, parameters, fields)| {
            Head::Component(Rc::new(Signature { name, parameters: parameters.unwrap_or_default(), fields }))
        });
        let word = |word| just(Token::Word(word));
        let each = name.then_ignore(word("in")).then(expression.clone());
        let import = value.clone().then(word("as").ignore_then(name).or_not());
        let keyword = choice((
            word("let").ignore_then(binding).map(|(name, value)| Head::Let(name, value)),
            word("param").ignore_then(param),
            word("fn").ignore_then(function),
            word("component").ignore_then(component),
            word("for").ignore_then(each).map(|(name, values)| Head::For(name, values)),
            word("if").ignore_then(expression.clone()).map(Head::If),
            word("else").ignore_then(word("if").ignore_then(expression.clone()).or_not()).map(Head::Else),
            word("import").ignore_then(import).map(|(path, alias)| Head::Import(path, alias)),
            word("assert").ignore_then(expression.then(value.or_not())).map(|(test, why)| Head::Assert(test, why)),
        ));
        Self { command: command.boxed(), keyword: keyword.boxed() }
    }

    /// Parses the tokens of one head, of which there is at least one.
    pub(super) fn head(&self, tokens: &'t [Lexeme<'t>]) -> Result<Head, Stuck> {
        let end = tokens.last().map_or(0, |(_, span)| span.end);
        let is_keyword = matches!(tokens, [(Token::Word(word), _), ..] if OWN_GRAMMAR.contains(word));
        let rule = if is_keyword { &self.keyword } else { &self.command };
        let parsed = rule.parse(tokens.split_token_span((end..end).into())).into_result();
        parsed.map_err(|errors| errors.first().copied().unwrap_or(Stuck { span: (end..end).into(), expected: None }))
    }
}

/// The rules for any expression, and for the narrower kind that a field takes.
fn expressions<'t>(
    at: impl Fn(SimpleSpan<u32>) -> Span + Copy + 't,
    name: Rule<'t, Name>,
) -> (Rule<'t, Expr>, Rule<'t, Expr>) {
    let operator = |operator| just(Token::Operator(operator)).to(operator);
    let binary = |left: Expr, operator, right: Expr| Expr {
        span: left.span.to(right.span),
        kind: ExprKind::Binary(operator, Box::new([left, right])),
    };
    let expression = recursive(|expression| {
        use Operator::*;
        let comparison = choice([Equal, NotEqual, Less, LessOrEqual, Greater, GreaterOrEqual].map(operator));
        let not = move |_, operand, span| Expr { kind: ExprKind::Not(Box::new(operand)), span: at(span) };
        let operation = field_value(at, name.clone(), expression.clone().boxed()).pratt((
            prefix(7, just(Token::Not), move |token, operand, e| not(token, operand, e.span())),
            infix(left(6), choice([Multiply, Divide].map(operator)), move |a, op, b, _| binary(a, op, b)),
            infix(left(5), choice([Add, Subtract].map(operator)), move |a, op, b, _| binary(a, op, b)),
            infix(none(4), operator(Range), move |a, op, b, _| binary(a, op, b)),
            infix(none(3), comparison, move |a, op, b, _| binary(a, op, b)),
            infix(left(2), operator(And), move |a, op, b, _| binary(a, op, b)),
            infix(left(1), operator(Or), move |a, op, b, _| binary(a, op, b)),
        ));
        let after = |word| just(Token::Word(word)).ignore_then(expression.clone());
        let conditional = group([after("if"), after("then"), after("else")])
            .map_with(move |parts, e| Expr { kind: ExprKind::If(Box::new(parts)), span: at(e.span()) });
        // Without the guard a broken `if(…)` would be parsed again as a call, at every level of nesting.
        choice((just(Token::Word("if")).not().ignore_then(operation), conditional)).labelled("a value").boxed()
    })
    .boxed();
    (expression.clone(), field_value(at, name, expression))
}

/// A literal, a name, a call or something in brackets, perhaps negated.
fn field_value<'t>(
    at: impl Fn(SimpleSpan<u32>) -> Span + Copy + 't,
    name: Rule<'t, Name>,
    expression: Rule<'t, Expr>,
) -> Rule<'t, Expr> {
    enum Postfix {
        Member(Name),
        Call(Vec<Expr>),
        Index(Expr),
    }
    let items = expression.clone().separated_by(just(Token::Comma)).allow_trailing().collect::<Vec<_>>();
    let simple = select! {
        Token::Number((value, suffix)) => ExprKind::Number(value, suffix),
        Token::Word(word) => ExprKind::Word(word.into()),
        Token::Color(color) => ExprKind::Color(color),
    };
    let bracketed = in_brackets(expression.clone()).map(|items| match <[Expr; 1]>::try_from(items) {
        Ok([only]) => ExprKind::Bracketed(Box::new(only)),
        Err(items) => ExprKind::Tuple(items.into()),
    });
    let key = select! { Token::Key(text) = e => Name { text: text.into(), span: at(e.span()) } };
    let field = key.labelled("a name and `=`").then(expression.clone()).map(|(name, value)| Field { name, value });
    // `()` has been taken by `bracketed`, so a record has a field or more.
    let record = in_brackets(field).map(|fields| ExprKind::Record(fields.into()));
    let list = items.clone().delimited_by(just(Token::ListOpen), just(Token::ListClose));
    let text = select! { Token::Text(raw) = e => Expr { kind: ExprKind::Text(unescaped(raw)), span: at(e.span()) } };
    let hole = expression.clone().delimited_by(just(Token::HoleOpen), just(Token::HoleClose));
    let string = text.or(hole).repeated().collect::<Vec<_>>().delimited_by(just(Token::Quote), just(Token::Unquote));
    let string = string.map(|pieces| match &pieces[..] {
        [] => ExprKind::Text("".into()),
        [Expr { kind: ExprKind::Text(text), .. }] => ExprKind::Text(text.clone()),
        _ => ExprKind::Template(pieces.into()),
    });
    let atom = choice((simple, bracketed, record, list.map(|items| ExprKind::List(items.into())), string))
        .map_with(move |kind, e| Expr { kind, span: at(e.span()) });

    let postfix = choice((
        just(Token::Dot).ignore_then(name).map(Postfix::Member),
        items.delimited_by(just(Token::CallOpen), just(Token::Close)).map(Postfix::Call),
        expression.delimited_by(just(Token::ListOpen), just(Token::ListClose)).map(Postfix::Index),
    ));
    let operand = atom.foldl_with(postfix.repeated(), move |target, postfix, e| {
        let kind = match postfix {
            Postfix::Member(name) => ExprKind::Member(Box::new((target, name))),
            Postfix::Call(arguments) => ExprKind::Call(Box::new((target, arguments))),
            Postfix::Index(index) => ExprKind::Index(Box::new([target, index])),
        };
        Expr { kind, span: at(e.span()) }
    });
    let minus = just(Token::Operator(Operator::Subtract)).to_span();
    let negate =
        move |sign, value: Expr| Expr { span: at(sign).to(value.span), kind: ExprKind::Negate(Box::new(value)) };
    minus.repeated().foldr(operand.labelled("a value"), negate).boxed()
}

fn in_brackets<'t, T>(
    item: impl Parser<'t, Tokens<'t>, T, Extra> + Clone,
) -> impl Parser<'t, Tokens<'t>, Vec<T>, Extra> + Clone {
    let items = item.separated_by(just(Token::Comma)).allow_trailing().collect();
    items.delimited_by(just(Token::Open).or(just(Token::CallOpen)), just(Token::Close))
}

impl<'t> chumsky::error::Error<'t, Tokens<'t>> for Stuck {
    fn merge(self, other: Self) -> Self {
        Self { expected: self.expected.or(other.expected), ..self }
    }
}

impl<'t> LabelError<'t, Tokens<'t>, DefaultExpected<'t, Token<'t>>> for Stuck {
    fn expected_found<E>(expected: E, _: Option<MaybeRef<'t, Token<'t>>>, span: SimpleSpan<u32>) -> Self
    where
        E: IntoIterator<Item = DefaultExpected<'t, Token<'t>>>,
    {
        let expected = expected.into_iter().find_map(|expected| match expected {
            DefaultExpected::Token(token) => match *token {
                Token::Close => Some("`,` or `)`"),
                Token::ListClose => Some("`,` or `]`"),
                Token::HoleClose => Some("`}`"),
                Token::Assign => Some("`=`"),
                Token::Word("in") => Some("`in`"),
                Token::Word("then") => Some("`then`"),
                Token::Word("else") => Some("`else`"),
                _ => None,
            },
            _ => None,
        });
        Self { span, expected }
    }
}

impl<'t> LabelError<'t, Tokens<'t>, &'static str> for Stuck {
    fn expected_found<E>(expected: E, _: Option<MaybeRef<'t, Token<'t>>>, span: SimpleSpan<u32>) -> Self
    where
        E: IntoIterator<Item = &'static str>,
    {
        Self { span, expected: expected.into_iter().next() }
    }

    fn label_with(&mut self, label: &'static str) {
        self.expected = Some(label);
    }
}
