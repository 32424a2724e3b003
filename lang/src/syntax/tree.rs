//! The syntax tree. It keeps comments, blocks and broken lines.

use std::rc::Rc;

use ecow::EcoString;
use vxs_ir::{Color, Span};

#[derive(Debug)]
pub(crate) enum Item {
    Comment(Span),
    Statement(Statement),
}

pub(crate) type Block = Rc<[Item]>;

#[derive(Debug)]
pub(crate) struct Statement {
    pub(crate) head: Head,
    /// The span of the head, without the block.
    pub(crate) span: Span,
    pub(crate) is_exported: bool,
    pub(crate) body: Option<Block>,
}

/// A statement up to its block.
#[derive(Debug)]
pub(crate) enum Head {
    Command(Command),
    Let(Name, Expr),
    Param(Parameter),
    Function(Rc<Function>),
    Component(Rc<Signature>),
    For(Name, Expr),
    If(Expr),
    /// `else` or `else if`. It follows its `if` as a sibling, so that a long chain is not a deep tree.
    Else(Option<Expr>),
    Import(Expr, Option<Name>),
    Assert(Expr, Option<Expr>),
    /// A line with a syntax error, with whatever could be recovered from it.
    Broken {
        verb: Option<Name>,
        declares: Option<Name>,
    },
}

/// `verb subject field=value …`
#[derive(Debug)]
pub(crate) struct Command {
    pub(crate) verb: Name,
    pub(crate) subject: Option<Expr>,
    pub(crate) fields: Vec<Field>,
}

#[derive(Debug)]
pub(crate) struct Field {
    pub(crate) name: Name,
    pub(crate) value: Expr,
}

#[derive(Clone, Debug)]
pub(crate) struct Name {
    pub(crate) text: EcoString,
    pub(crate) span: Span,
}

/// A `param`, or a parameter of a component.
#[derive(Debug)]
pub(crate) struct Parameter {
    pub(crate) name: Name,
    pub(crate) default: Option<Expr>,
    /// `min`, `max` and `choices`.
    pub(crate) constraints: Vec<Field>,
}

#[derive(Debug)]
pub(crate) struct Function {
    pub(crate) name: Name,
    pub(crate) parameters: Vec<Name>,
    pub(crate) body: Expr,
}

#[derive(Debug)]
pub(crate) struct Signature {
    pub(crate) name: Name,
    pub(crate) parameters: Vec<Parameter>,
    pub(crate) fields: Vec<Field>,
}

#[derive(Debug)]
pub(crate) struct Expr {
    pub(crate) kind: ExprKind,
    pub(crate) span: Span,
}

#[derive(Debug)]
pub(crate) enum ExprKind {
    Number(f64, Suffix),
    Color(Color),
    Text(EcoString),
    /// A string with `{…}` in it.
    Template(Box<[Expr]>),
    Word(EcoString),
    Bracketed(Box<Expr>),
    Tuple(Box<[Expr]>),
    List(Box<[Expr]>),
    Record(Box<[Field]>),
    Negate(Box<Expr>),
    Not(Box<Expr>),
    Binary(Operator, Box<[Expr; 2]>),
    Member(Box<(Expr, Name)>),
    Index(Box<[Expr; 2]>),
    Call(Box<(Expr, Vec<Expr>)>),
    If(Box<[Expr; 3]>),
}

vxs_ir::choice! {
    pub(crate) enum Suffix {
        None = "",
        Degrees = "deg",
        Radians = "rad",
        Milliseconds = "ms",
        Seconds = "s",
        Percent = "%",
        Metres = "m",
        Centimetres = "cm",
    }
}

vxs_ir::choice! {
    pub(crate) enum Operator {
        Or = "||",
        And = "&&",
        Equal = "==",
        NotEqual = "!=",
        Less = "<",
        LessOrEqual = "<=",
        Greater = ">",
        GreaterOrEqual = ">=",
        Range = "..",
        Add = "+",
        Subtract = "-",
        Multiply = "*",
        Divide = "/",
    }
}

impl Statement {
    /// From its head to the end of the last statement in its block.
    pub(crate) fn extent(&self) -> Span {
        self.body
            .as_deref()
            .and_then(|body| statements(body).last())
            .map_or(self.span, |last| self.span.to(last.extent()))
    }
}

impl Command {
    /// The name that it declares, unless that is computed.
    pub(crate) fn declared_name(&self) -> Option<Name> {
        let name = self.subject.as_ref().or(self.field("name").map(|field| &field.value))?;
        Some(Name { text: name.as_literal_name()?.clone(), span: name.span })
    }

    /// For a `use` of another script, its path. That is a string, or any expression in brackets.
    pub(crate) fn model_path(&self) -> Option<&Expr> {
        self.subject.as_ref().filter(|subject| {
            matches!(subject.kind, ExprKind::Text(_) | ExprKind::Template(_) | ExprKind::Bracketed(_))
        })
    }

    pub(crate) fn field(&self, name: &str) -> Option<&Field> {
        self.fields.iter().find(|field| field.name.text == name)
    }
}

impl Parameter {
    /// From its name to its last constraint.
    pub(crate) fn span(&self) -> Span {
        let last = self.constraints.last().map(|field| &field.value).or(self.default.as_ref());
        last.map_or(self.name.span, |last| self.name.span.to(last.span))
    }
}

impl Field {
    pub(crate) fn span(&self) -> Span {
        self.name.span.to(self.value.span)
    }
}

impl Expr {
    pub(crate) fn as_word(&self) -> Option<&EcoString> {
        if let ExprKind::Word(word) = &self.kind { Some(word) } else { None }
    }

    /// The text of a bare word or a plain string.
    pub(crate) fn as_literal_name(&self) -> Option<&EcoString> {
        if let ExprKind::Word(text) | ExprKind::Text(text) = &self.kind { Some(text) } else { None }
    }
}

pub(crate) fn statements(items: &[Item]) -> impl Iterator<Item = &Statement> {
    items.iter().filter_map(|item| if let Item::Statement(statement) = item { Some(statement) } else { None })
}

/// Whether a block holds, at any depth, a command that passes a test or a broken line that might have.
pub(crate) fn any_command(items: &[Item], test: &dyn Fn(&Command) -> bool) -> bool {
    statements(items).any(|statement| match &statement.head {
        Head::Broken { .. } => true,
        Head::Command(command) if test(command) => true,
        _ => statement.body.as_ref().is_some_and(|body| any_command(body, test)),
    })
}
