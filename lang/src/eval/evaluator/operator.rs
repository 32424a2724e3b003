//! What the binary operators do to values and their units.

use vxs_ir::{Code, Diagnostic};

use crate::eval::value::{Number, Unit, Value};
use crate::syntax::Operator;

/// Any operator but `&&` and `||`, which decide for themselves whether to look at their right side.
pub(super) fn apply(operator: Operator, left: &Value, right: &Value) -> Result<Value, Diagnostic> {
    let compare = |holds: fn(f64, f64) -> bool| {
        let left = left.number()?;
        let right = right.number()?;
        left.common_unit(right).map(|_| holds(left.value, right.value).into())
    };
    match operator {
        Operator::Equal => equal(left, right).map(Value::Bool),
        Operator::NotEqual => equal(left, right).map(|equal| Value::Bool(!equal)),
        Operator::Less => compare(|a, b| a < b),
        Operator::LessOrEqual => compare(|a, b| a <= b),
        Operator::Greater => compare(|a, b| a > b),
        Operator::GreaterOrEqual => compare(|a, b| a >= b),
        Operator::Range => Ok(Value::Range(left.number()?.whole(Unit::Length)?, right.number()?.whole(Unit::Length)?)),
        _ => arithmetic(operator, left, right),
    }
}

/// `+`, `-`, `*` or `/`. Vectors go part by part, and `+` also joins strings, lists and records.
pub(crate) fn arithmetic(operator: Operator, left: &Value, right: &Value) -> Result<Value, Diagnostic> {
    let scales = matches!(operator, Operator::Multiply | Operator::Divide);
    match (left, right) {
        (Value::Number(a), Value::Number(b)) => numbers(operator, *a, *b).map(Value::Number),
        (Value::Vector(a), Value::Vector(b)) if a.len() == b.len() => {
            a.try_map(|i, a| numbers(operator, a, b.part(i))).map(Value::Vector)
        }
        (Value::Vector(a), Value::Number(b)) if scales => a.try_map(|_, a| numbers(operator, a, *b)).map(Value::Vector),
        (Value::Number(a), Value::Vector(b)) if scales => b.try_map(|_, b| numbers(operator, *a, b)).map(Value::Vector),
        (Value::Text(a), Value::Text(b)) if operator == Operator::Add => Value::text([a.as_str(), b].concat()),
        (Value::List(a), Value::List(b)) if operator == Operator::Add => Value::list([&a.items[..], &b.items].concat()),
        (Value::Record(a), Value::Record(b)) if operator == Operator::Add => {
            Value::record(a.fields.clone().into_iter().chain(b.fields.clone()).collect())
        }
        _ => {
            let message = format!("`{operator}` does not work on {} and {}", left.kind(), right.kind());
            let hint = match (left, right) {
                (Value::Color(_), _) | (_, Value::Color(_)) => "for colours there are `mix`, `lighten` and `darken`",
                (Value::Record(_), _) | (_, Value::Record(_)) => "read one of a record's fields, as in `wheel.size`",
                (Value::Text(_), _) | (_, Value::Text(_)) => "to put a value in a string, write \"leg_{i}\"",
                _ => "vectors add to vectors of their own size, and multiply with those or with numbers",
            };
            Err(Code::WrongType.error(message).with_hint(hint))
        }
    }
}

fn numbers(operator: Operator, a: Number, b: Number) -> Result<Number, Diagnostic> {
    let is_factor = |unit| matches!(unit, Unit::None | Unit::Percent);
    let unit = match (operator, a.unit, b.unit) {
        (Operator::Add | Operator::Subtract, ..) => a.common_unit(b)?,
        (Operator::Divide, above, below) if above == below => Unit::None,
        (_, one, other) if is_factor(one) && is_factor(other) => Unit::None,
        (_, unit, factor) if is_factor(factor) => unit,
        (Operator::Multiply, factor, unit) if is_factor(factor) => unit,
        // A bare number is in voxels, radians or milliseconds too.
        (Operator::Divide, Unit::None, _) | (Operator::Multiply, Unit::Length, Unit::Length) => Unit::None,
        (_, one, other) => {
            let message = format!("`{operator}` does not work on {} and {}", one.noun(), other.noun());
            return Err(Code::WrongUnit
                .error(message)
                .with_hint("divide one of them by its unit first, as in `t / 1s`"));
        }
    };
    let value = match operator {
        Operator::Add => a.value + b.value,
        Operator::Subtract => a.value - b.value,
        Operator::Multiply => a.value * b.value,
        _ if b.value == 0.0 => return Err(Code::DivisionByZero.error("division by zero")),
        _ => a.value / b.value,
    };
    Number::computed(value, unit)
}

pub(super) fn equal(left: &Value, right: &Value) -> Result<bool, Diagnostic> {
    let same = |a: Number, b: Number| a.common_unit(b).map(|_| (a.value - b.value).abs() < 1e-9);
    match (left, right) {
        (Value::Number(a), Value::Number(b)) => same(*a, *b),
        (Value::Vector(a), Value::Vector(b)) => {
            a.parts().zip(b.parts()).try_fold(a.len() == b.len(), |so_far, (a, b)| Ok(so_far && same(a, b)?))
        }
        (Value::List(a), Value::List(b)) => {
            let mut pairs = a.items.iter().zip(&b.items);
            pairs.try_fold(a.items.len() == b.items.len(), |so_far, (a, b)| Ok(so_far && equal(a, b)?))
        }
        (Value::Record(a), Value::Record(b)) => {
            a.fields.iter().try_fold(a.fields.len() == b.fields.len(), |so_far, (name, own)| {
                Ok(so_far && b.fields.get(name).map_or(Ok(false), |other| equal(own, other))?)
            })
        }
        _ if std::mem::discriminant(left) == std::mem::discriminant(right) => Ok(left == right),
        _ => Err(Code::WrongType.error(format!("{} cannot be compared with {}", left.kind(), right.kind()))),
    }
}
