//! Colours. They are worked on as sRGB bytes, as paint programs do.

use std::f64::consts::TAU;

use vxs_ir::{Code, Color, Diagnostic, Towards};

use super::{Body, Function, Inputs, number};
use crate::eval::evaluator::{Evaluator, Outcome, arithmetic};
use crate::eval::value::{Unit, Value};
use crate::syntax::Operator;

pub(super) const FUNCTIONS: &[Function] = &[
    Function::new(
        "lighten(color, share)",
        "Blends the colour toward white.",
        "lighten(#000080, 20%) == #333399",
        Body::Query(|evaluator, inputs| blend(evaluator, inputs, Ok(Towards::Fixed(Color([255; 3]))), 1)),
    ),
    Function::new(
        "darken(color, share)",
        "Blends the colour toward black.",
        "darken(#ff8000, 50%) == #804000",
        Body::Query(|evaluator, inputs| blend(evaluator, inputs, Ok(Towards::Fixed(Color([0; 3]))), 1)),
    ),
    Function::new(
        "mix(a, b, share?)",
        "Blends two colours, numbers or vectors, going `share` of the way from a to b. The default is half.",
        "mix(#000000, #ff0064, 25%) == #400019",
        Body::Query(|evaluator, inputs| match inputs.values[0] {
            Value::Color(_) | Value::Material(_) => {
                blend(evaluator, inputs, inputs.get(1, Value::color).map(Towards::Given), 2)
            }
            _ => evaluator.spend(8, inputs.span).and_then(|()| evaluator.accept(mix(inputs), inputs.span)),
        }),
    ),
    Function::pure(
        "rgb(red, green, blue)",
        "The colour with this red, green and blue, each from 0 to 255.",
        "rgb(255, 128, 0) == #ff8000",
        |i| Ok(from_parts([byte(i, 0)?, byte(i, 1)?, byte(i, 2)?])),
    ),
    Function::pure(
        "hsl(hue, saturation, lightness)",
        "The colour with this hue (an angle), saturation and lightness (each from 0% to 100%).",
        "hsl(120deg, 100%, 25%) == #008000",
        |i| Ok(from_hsl(i.measure(0, Unit::Angle)?, share(i, 1)?, share(i, 2)?)),
    ),
    Function::pure("hue(color)", "Its hue, from 0deg up to 360deg.", "hue(#0000ff) == 240deg", |i| {
        number(to_hsl(i.get(0, Value::color)?)[0], Unit::Angle)
    }),
    Function::pure("saturation(color)", "Its HSL saturation.", "saturation(#993333) == 50%", |i| {
        number(to_hsl(i.get(0, Value::color)?)[1], Unit::Percent)
    }),
    Function::pure("lightness(color)", "Its HSL lightness.", "lightness(#993333) == 40%", |i| {
        number(to_hsl(i.get(0, Value::color)?)[2], Unit::Percent)
    }),
    Function::new(
        "palette(path)",
        "The colours of a `.gpl`, `.hex`, `.pal`, `.ase`, `.aco`, `.act`, `.aseprite`, Paint.NET, PNG or `.vox` file, as a list in the file's order. The path is relative \
         to the script.",
        "len(palette(\"dungeon.gpl\")) > 0",
        Body::Query(|evaluator, inputs| {
            let path = evaluator.accept(inputs.get(0, Value::string), inputs.span)?;
            evaluator.palette_in(path, inputs.span)
        }),
    ),
];

fn mix(inputs: &Inputs) -> Result<Value, Diagnostic> {
    let from = &inputs.values[0];
    let to = &inputs.values[1];
    let has_share = inputs.values.len() == 3;
    let share = if has_share { inputs.measure(2, Unit::Percent)? } else { 0.5 };
    let way = arithmetic(Operator::Subtract, to, from)?;
    arithmetic(Operator::Add, from, &arithmetic(Operator::Multiply, &way, &share.into())?)
}

pub(super) fn share(inputs: &Inputs, index: usize) -> Result<f64, Diagnostic> {
    inputs.get(index, |value| match value.measure(Unit::Percent)? {
        share @ 0.0..=1.0 => Ok(share),
        _ => Err(Code::OutOfRange
            .error(format!("expected a share from 0% to 100%, but found {value}"))
            .with_hint("a tenth is `10%` or `0.1`")),
    })
}

fn byte(inputs: &Inputs, index: usize) -> Result<f64, Diagnostic> {
    inputs.get(index, |value| match value.measure(Unit::None)? {
        part @ 0.0..=255.0 => Ok(part),
        _ => Err(Code::OutOfRange.error(format!("expected a number from 0 to 255, but found {value}"))),
    })
}

fn from_parts(parts: [f64; 3]) -> Value {
    Value::Color(Color(parts.map(|part| (part + 1e-9).round() as u8)))
}

/// Mixes the first argument with something, by the share at an index.
fn blend(
    evaluator: &mut Evaluator,
    inputs: &Inputs,
    towards: Result<Towards, Diagnostic>,
    at: usize,
) -> Outcome<Value> {
    let read = || {
        Ok((inputs.get(0, Value::color)?, towards?, if at < inputs.values.len() { share(inputs, at)? } else { 0.5 }))
    };
    let (from, towards, share) = evaluator.accept(read(), inputs.span)?;
    evaluator.spend(8, inputs.span).map(|()| evaluator.builder.mix(from, towards, share).into())
}

fn from_hsl(hue: f64, saturation: f64, lightness: f64) -> Value {
    let chroma = saturation * (1.0 - (2.0 * lightness - 1.0).abs());
    from_parts([0.0, 1.0, 2.0].map(|primary: f64| {
        // A primary is at full strength within a sixth of a turn of its own hue, and gone after a third.
        let sixths_away = ((hue / TAU - primary / 3.0 + 0.5).rem_euclid(1.0) - 0.5).abs() * 6.0;
        255.0 * (lightness + chroma * ((2.0 - sixths_away).clamp(0.0, 1.0) - 0.5))
    }))
}

/// The hue in radians, the saturation and the lightness.
pub(crate) fn to_hsl(color: Color) -> [f64; 3] {
    let parts = color.0.map(|byte| f64::from(byte) / 255.0);
    let low = parts.into_iter().fold(1.0, f64::min);
    let high = parts.into_iter().fold(0.0, f64::max);
    let chroma = high - low;
    let lightness = (high + low) / 2.0;
    if chroma == 0.0 {
        return [0.0, 0.0, lightness];
    }
    let strongest = parts.iter().position(|&part| part == high).unwrap_or(0);
    let sixths = 2.0 * strongest as f64 + (parts[(strongest + 1) % 3] - parts[(strongest + 2) % 3]) / chroma;
    [sixths.rem_euclid(6.0) / 6.0 * TAU, chroma / (1.0 - (2.0 * lightness - 1.0).abs()), lightness]
}
