//! Seeded randomness and noise, which are pure functions of their arguments.

use vxs_ir::{Diagnostic, Order, Seed};

use super::{Function, Inputs, number};
use crate::eval::value::{Unit, Value};

pub(super) const FUNCTIONS: &[Function] = &[
    Function::pure(
        "random(seed, …)",
        "A number from 0 up to 1 that depends only on the seeds, which may be any values.",
        "random(7, \"leaf\", 2) == random(7, \"leaf\", 2) && random(1) != random(2)",
        |i| Ok(i.values.iter().fold(Seed::default(), absorb).fraction().into()),
    ),
    Function::pure(
        "pick(seed, list)",
        "One item of a list or range. The seed may be a list.",
        "pick([3, 1], 10..20) >= 10",
        |i| {
            let count = i.get(1, Value::count)?;
            i.get(1, |list| list.item((i.values[0].seed().fraction() * count).floor()))
        },
    ),
    Function::pure(
        "noise(seed, point)",
        "A number from 0 to 1 that changes smoothly with a number or a vector, over distances of about 1.",
        "abs(noise(5, (1, 2, 3) / 8) - noise(5, (1, 2, 3.01) / 8)) < 0.01",
        noise,
    ),
];

fn absorb(seed: Seed, value: &Value) -> Seed {
    match value {
        Value::Number(number) => seed.with_real(number.value),
        Value::Vector(vector) => vector.parts().fold(seed, |seed, part| seed.with_real(part.value)),
        Value::List(list) => list.items.iter().fold(seed, absorb),
        Value::Record(record) => {
            // Records that are equal may list their fields in different orders.
            let mut fields: Vec<_> = record.fields.iter().collect();
            fields.order_by_key(|(name, _)| *name);
            fields.into_iter().fold(seed, |seed, (name, value)| absorb(absorb(seed, &name.as_str().into()), value))
        }
        other => other.to_string().bytes().fold(seed, |seed, byte| seed.with(byte.into())),
    }
}

fn noise(inputs: &Inputs) -> Result<Value, Diagnostic> {
    let mut point = [0.0; 3];
    match &inputs.values[1] {
        Value::Vector(vector) => point.iter_mut().zip(vector.parts()).for_each(|(slot, part)| *slot = part.value),
        _ => point[0] = inputs.number(1)?.value,
    }
    number(inputs.values[0].seed().noise(point.into()), Unit::None)
}

impl Value {
    /// Any value can be a seed.
    pub(crate) fn seed(&self) -> Seed {
        absorb(Seed::default(), self)
    }
}
