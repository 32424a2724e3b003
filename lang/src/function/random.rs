//! Seeded randomness and noise.
//!
//! These are pure functions of their arguments. Stored scripts depend on their exact results, so the hash is our
//! own, and must not change within a version of the language.

use vxs_ir::Diagnostic;

use super::{Function, Inputs, number};
use crate::value::{Unit, Value};

pub(super) const FUNCTIONS: &[Function] = &[
    Function::pure(
        "random(seed, …)",
        "A number from 0 up to 1 that depends only on the seeds, which may be any values.",
        "random(7, \"leaf\", 2) == random(7, \"leaf\", 2) && random(1) != random(2)",
        |i| Ok(fraction(i.values.iter().fold(0, absorb)).into()),
    ),
    Function::pure(
        "pick(seed, list)",
        "One item of a list or range. The seed may be a list.",
        "pick([3, 1], 10..20) >= 10",
        |i| {
            let count = i.get(1, Value::count)?;
            i.get(1, |list| list.item((fraction(absorb(0, &i.values[0])) * count).floor()))
        },
    ),
    Function::pure(
        "noise(seed, point)",
        "A number from 0 to 1 that changes smoothly with a number or a vector, over distances of about 1.",
        "abs(noise(5, (1, 2, 3) / 8) - noise(5, (1, 2, 3.01) / 8)) < 0.01",
        noise,
    ),
];

/// Stirs one word into a state, with SplitMix64's constants.
fn stir(state: u64, word: u64) -> u64 {
    let sum = (state ^ word).wrapping_add(0x9e37_79b9_7f4a_7c15);
    let mixed = [(30, 0xbf58_476d_1ce4_e5b9), (27, 0x94d0_49bb_1331_11eb)]
        .into_iter()
        .fold(sum, |bits, (shift, factor): (u32, u64)| (bits ^ bits >> shift).wrapping_mul(factor));
    mixed ^ mixed >> 31
}

fn stir_real(state: u64, real: f64) -> u64 {
    stir(state, (real + 0.0).to_bits())
}

fn absorb(state: u64, value: &Value) -> u64 {
    match value {
        Value::Number(number) => stir_real(state, number.value),
        Value::Vector(vector) => vector.parts().fold(state, |state, part| stir_real(state, part.value)),
        Value::List(list) => list.items.iter().fold(state, absorb),
        other => other.to_string().bytes().fold(state, |state, byte| stir(state, byte.into())),
    }
}

fn fraction(state: u64) -> f64 {
    (state >> 11) as f64 / (1u64 << 53) as f64
}

/// Random values at whole coordinates, blended smoothly between them.
fn noise(inputs: &Inputs) -> Result<Value, Diagnostic> {
    let mut point = [0.0; 3];
    match &inputs.values[1] {
        Value::Vector(vector) => point.iter_mut().zip(vector.parts()).for_each(|(slot, part)| *slot = part.value),
        _ => point[0] = inputs.number(1)?.value,
    }
    let seed = absorb(0, &inputs.values[0]);
    let corners = (0..8).map(|corner| {
        let (state, weight) = (0..3).fold((seed, 1.0), |(state, weight), axis| {
            let (low, is_high) = (point[axis].floor(), corner >> axis & 1 == 1);
            let share = point[axis] - low;
            let eased = share * share * (3.0 - 2.0 * share);
            (stir_real(state, low + f64::from(u8::from(is_high))), weight * if is_high { eased } else { 1.0 - eased })
        });
        fraction(state) * weight
    });
    number(corners.sum(), Unit::None)
}
