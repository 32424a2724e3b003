//! The built-in functions. Each is declared once, with an example that the tests evaluate.

mod color;
mod filter;
mod maths;
mod query;
mod random;

use std::ops::RangeInclusive;

use vxs_ir::{Code, Diagnostic, Span};

pub(crate) use self::color::to_hsl;
use super::evaluator::{Evaluator, Outcome};
use super::value::{Number, Unit, Value};
use crate::syntax::Expr;

pub(crate) static FUNCTIONS: [&[Function]; 5] =
    [maths::FUNCTIONS, color::FUNCTIONS, random::FUNCTIONS, query::FUNCTIONS, filter::FUNCTIONS];

pub(crate) struct Function {
    /// Such as `mix(a, b, share?)`. A `?` marks an optional argument, and `…` any number of further ones.
    pub(crate) signature: &'static str,
    pub(crate) doc: &'static str,
    /// An example, as an expression that evaluates to true.
    pub(crate) example: &'static str,
    name: &'static str,
    arity: RangeInclusive<usize>,
    body: Body,
}

enum Body {
    Pure(fn(&Inputs) -> Result<Value, Diagnostic>),
    Query(fn(&mut Evaluator, &Inputs) -> Outcome<Value>),
}

/// The arguments of a call. Their number has been checked against the signature.
struct Inputs<'a> {
    values: &'a [Value],
    exprs: &'a [Expr],
    span: Span,
}

pub(crate) fn find(name: &str) -> Option<&'static Function> {
    FUNCTIONS.iter().flat_map(|table| table.iter()).find(|function| function.name == name)
}

pub(crate) fn wrong_count(name: &str, wanted: RangeInclusive<usize>, given: usize) -> Diagnostic {
    let takes = match wanted.into_inner() {
        (1, 1) => "1 argument".into(),
        (least, usize::MAX) => format!("{least} or more arguments"),
        (least, most) if least == most => format!("{least} arguments"),
        (least, most) => format!("{least} to {most} arguments"),
    };
    Code::WrongArgumentCount.error(format!("`{name}` takes {takes}, but has {given} here"))
}

impl Function {
    const fn pure(
        signature: &'static str,
        doc: &'static str,
        example: &'static str,
        body: fn(&Inputs) -> Result<Value, Diagnostic>,
    ) -> Self {
        Self::new(signature, doc, example, Body::Pure(body))
    }

    /// Parses the signature at compile time, since a loop may make millions of calls.
    const fn new(signature: &'static str, doc: &'static str, example: &'static str, body: Body) -> Self {
        let mut name = signature;
        let mut least = 1;
        let mut most = 1;
        let mut at = 0;
        while at < signature.len() {
            match signature.as_bytes()[at] {
                b'(' => name = signature.split_at(at).0,
                b',' => (least, most) = (least + 1, most + 1),
                b'?' => least -= 1,
                byte if byte == "…".as_bytes()[0] => (least, most) = (least - 1, usize::MAX),
                _ => {}
            }
            at += 1;
        }
        Self { signature, doc, example, name, arity: least..=most, body }
    }

    pub(crate) fn name(&self) -> &'static str {
        self.name
    }

    pub(crate) fn call(
        &self,
        evaluator: &mut Evaluator,
        values: &[Value],
        exprs: &[Expr],
        span: Span,
    ) -> Outcome<Value> {
        if !self.arity.contains(&values.len()) {
            let error = wrong_count(self.name(), self.arity.clone(), values.len());
            return Err(evaluator.report(error.with_hint(format!("it is written `{}`", self.signature)).at(span)));
        }
        let inputs = Inputs { values, exprs, span };
        match self.body {
            Body::Query(query) => query(evaluator, &inputs),
            Body::Pure(pure) => {
                let result = evaluator.accept(pure(&inputs), span)?;
                let steps = if matches!(self.name(), "len" | "pick") { Value::search_steps } else { Value::weight };
                let walked = values.iter().map(steps).sum::<usize>();
                evaluator.spend(walked + 4 * result.weight(), span).map(|()| result)
            }
        }
    }
}

impl Inputs<'_> {
    /// Reads one argument, blaming it for any error.
    fn get<'v, T>(
        &'v self,
        index: usize,
        read: impl FnOnce(&'v Value) -> Result<T, Diagnostic>,
    ) -> Result<T, Diagnostic> {
        read(&self.values[index]).map_err(|error| error.at(self.exprs[index].span))
    }

    fn number(&self, index: usize) -> Result<Number, Diagnostic> {
        self.get(index, Value::number)
    }

    fn measure(&self, index: usize, unit: Unit) -> Result<f64, Diagnostic> {
        self.get(index, |value| value.measure(unit))
    }
}

fn number(value: f64, unit: Unit) -> Result<Value, Diagnostic> {
    Number::computed(value, unit).map(Value::Number)
}
