//! Numbers, vectors and lists. Transcendental functions come from libm, so that they agree on every machine.

use vxs_ir::{Code, Diagnostic};

use super::{Function, Inputs, number};
use crate::eval::evaluator::arithmetic;
use crate::eval::value::{Number, Unit, Value};
use crate::source::limits;
use crate::syntax::Operator;

pub(super) const FUNCTIONS: &[Function] = &[
    Function::pure("abs(x)", "Without its sign. It takes a vector too, as the next three do.", "abs(-3) == 3", |i| {
        each_part(i, f64::abs)
    }),
    Function::pure(
        "round(x)",
        "The nearest whole number; a half goes away from zero.",
        "round((2.5, -2.5, 1.4)) == (3, -3, 1)",
        |i| each_part(i, f64::round),
    ),
    Function::pure("floor(x)", "The whole number at or below.", "floor(-1.5) == -2", |i| each_part(i, f64::floor)),
    Function::pure("ceil(x)", "The whole number at or above.", "ceil(7 / 2) == 4", |i| each_part(i, f64::ceil)),
    Function::pure("sign(x)", "−1, 0 or 1.", "sign(-4) == -1", |i| {
        let value = i.number(0)?.value;
        number(if value == 0.0 { 0.0 } else { value.signum() }, Unit::None)
    }),
    Function::pure("min(x, …)", "The least of some numbers, or of a list.", "min(4, 2, 9) == 2", |i| {
        fold(i, f64::min)
    }),
    Function::pure("max(x, …)", "The greatest of some numbers, or of a list.", "max([4, 2, 9]) == 9", |i| {
        fold(i, f64::max)
    }),
    Function::pure("sum(x, …)", "The total of some numbers, or of a list.", "sum([4, 2, 9]) == 15", |i| {
        fold(i, |a, b| a + b)
    }),
    Function::pure("clamp(x, low, high)", "Held within a range.", "clamp(12, 0, 10) == 10", |i| {
        let value = i.number(0)?;
        let low = i.number(1)?;
        let high = i.number(2)?;
        let unit = Number { unit: value.common_unit(low)?, ..value }.common_unit(high)?;
        if low.value > high.value {
            return Err(Code::BadRange.error(format!("the low end, {low}, is above the high end, {high}")));
        }
        number(value.value.clamp(low.value, high.value), unit)
    }),
    Function::pure("mod(x, n)", "The remainder, with the sign of n.", "mod(-1, 4) == 3", |i| {
        let value = i.number(0)?;
        let modulus = i.number(1)?;
        if modulus.value == 0.0 {
            return Err(Code::DivisionByZero.error("division by zero"));
        }
        let rest = value.value % modulus.value;
        number(if rest * modulus.value < 0.0 { rest + modulus.value } else { rest }, value.common_unit(modulus)?)
    }),
    Function::pure("sqrt(x)", "The square root.", "sqrt(81) == 9", |i| {
        number(i.measure(0, Unit::Length)?.sqrt(), Unit::None)
    }),
    Function::pure("pow(x, n)", "x to the power of n.", "pow(2, 10) == 1024", |i| {
        number(libm::pow(i.number(0)?.value, i.measure(1, Unit::None)?), Unit::None)
    }),
    Function::pure("exp(x)", "e to the power of x.", "exp(0) == 1", |i| apply(i, Unit::None, libm::exp, Unit::None)),
    Function::pure("log(x)", "The natural logarithm.", "log(8) / log(2) == 3", |i| {
        apply(i, Unit::None, libm::log, Unit::None)
    }),
    Function::pure("sin(angle)", "The sine.", "sin(30deg) == 0.5", |i| apply(i, Unit::Angle, libm::sin, Unit::None)),
    Function::pure("cos(angle)", "The cosine.", "cos(pi) == -1", |i| apply(i, Unit::Angle, libm::cos, Unit::None)),
    Function::pure("tan(angle)", "The tangent.", "tan(45deg) == 1", |i| apply(i, Unit::Angle, libm::tan, Unit::None)),
    Function::pure("asin(x)", "The angle with this sine.", "asin(1) == 90deg", |i| {
        apply(i, Unit::None, libm::asin, Unit::Angle)
    }),
    Function::pure("acos(x)", "The angle with this cosine.", "acos(0.5) == 60deg", |i| {
        apply(i, Unit::None, libm::acos, Unit::Angle)
    }),
    Function::pure("atan(x)", "The angle with this tangent.", "atan(1) == 45deg", |i| {
        apply(i, Unit::None, libm::atan, Unit::Angle)
    }),
    Function::pure("atan2(y, x)", "The angle of the direction (x, y).", "atan2(1, -1) == 135deg", |i| {
        number(libm::atan2(i.measure(0, Unit::Length)?, i.measure(1, Unit::Length)?), Unit::Angle)
    }),
    Function::pure("distance(a, b)", "How far apart two vectors are.", "distance((1, 1, 1), (4, 5, 1)) == 5", |i| {
        let parts = arithmetic(Operator::Subtract, &i.values[0], &i.values[1])?.triple()?;
        number(parts.iter().map(|part| part.value * part.value).sum::<f64>().sqrt(), Unit::None)
    }),
    Function::pure(
        "len(list)",
        "The number of items in a list or range, or of characters in a string.",
        "len(2..7) == 5",
        |i| i.get(0, Value::count).map(Value::from),
    ),
    Function::pure(
        "range(start, end, step)",
        "The list from start up to, but not including, end.",
        "range(10, 0, -4) == [10, 6, 2]",
        range,
    ),
];

fn apply(inputs: &Inputs, takes: Unit, function: fn(f64) -> f64, gives: Unit) -> Result<Value, Diagnostic> {
    number(function(inputs.measure(0, takes)?), gives)
}

fn each_part(inputs: &Inputs, function: fn(f64) -> f64) -> Result<Value, Diagnostic> {
    let change = |part: Number| Number::computed(function(part.value), part.unit);
    match &inputs.values[0] {
        Value::Vector(vector) => vector.try_map(|_, part| change(part)).map(Value::Vector),
        _ => change(inputs.number(0)?).map(Value::Number),
    }
}

fn fold(inputs: &Inputs, combine: fn(f64, f64) -> f64) -> Result<Value, Diagnostic> {
    let values = if let [Value::List(list)] = inputs.values { &list.items } else { inputs.values };
    let Some((first, rest)) = values.split_first() else {
        return Err(Code::OutOfRange.error("the list is empty"));
    };
    let step = |so_far: Number, next: &Value| {
        let next = next.number()?;
        Number::computed(combine(so_far.value, next.value), so_far.common_unit(next)?)
    };
    rest.iter().try_fold(first.number()?, step).map(Value::Number)
}

fn range(inputs: &Inputs) -> Result<Value, Diagnostic> {
    let start = inputs.number(0)?;
    let end = inputs.number(1)?;
    let step = inputs.number(2)?;
    let unit = Number { unit: start.common_unit(end)?, ..start }.common_unit(step)?;
    if step.value == 0.0 {
        return Err(Code::OutOfRange.error("a step of 0 never reaches the end"));
    }
    let count = Number::computed((end.value - start.value) / step.value, Unit::None)?.value.ceil() as usize;
    // One item past the limit is enough for the list to be refused.
    let items =
        (0..count.min(limits::VALUE_SIZE + 1)).map(|index| number(start.value + index as f64 * step.value, unit));
    Value::list(items.collect::<Result<_, _>>()?)
}
