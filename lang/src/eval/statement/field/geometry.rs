//! Field types for the measures of sampled shapes.

use vxs_ir::{Axis, Code, DVec3, Diagnostic, Outline, OutlineFault};

use super::{Argument, Commas, FieldKind, FieldType, Length, Scalar, Size, Triple, items, not_negative, within_limit};
use crate::eval::value::{Number, Unit, Value};
use crate::source::limits;

/// A coordinate that may have a fraction.
pub(crate) struct Real;
/// The coordinate of a cell, which stands for its middle and may have a fraction.
pub(crate) struct Middle;
/// A distance that may have a fraction.
pub(crate) struct Radius;
pub(crate) struct Count<const LEAST: u32, const MOST: u32>;
/// A thickness, where `true` is 1.
pub(crate) struct Layers;
/// Any direction.
pub(crate) struct Facing;
/// One of the six directions along the axes.
pub(crate) struct Direction;
/// One of the four horizontal directions along the axes.
pub(crate) struct Level;
pub(crate) struct Taper;
pub(crate) struct Points;
pub(crate) struct Polygon;
pub(crate) struct Profile;

/// How deep dents are.
#[derive(Clone, Copy)]
pub(crate) enum Dent {
    Voxels(f64),
    /// A share of half the shape's shortest side.
    Share(f64),
}

impl Scalar for Real {
    type Output = f64;
    const TAKES: &'static str = "voxels";

    fn read(number: Number) -> Result<f64, Diagnostic> {
        let value = number.measure(Unit::Length)?;
        within_limit(value).map(|_| value)
    }

    fn refined(value: f64, count: f64) -> f64 {
        value * count
    }
}

impl Scalar for Middle {
    type Output = f64;
    const TAKES: &'static str = <Real as Scalar>::TAKES;

    fn read(number: Number) -> Result<f64, Diagnostic> {
        <Real as Scalar>::read(number)
    }

    fn refined(value: f64, count: f64) -> f64 {
        (value + 0.5) * count - 0.5
    }
}

impl Scalar for Radius {
    type Output = f64;
    const TAKES: &'static str = "voxels, 0 or more";

    fn read(number: Number) -> Result<f64, Diagnostic> {
        not_negative(<Real as Scalar>::read(number)?)
    }

    fn refined(value: f64, count: f64) -> f64 {
        value * count
    }
}

impl<const LEAST: u32, const MOST: u32> Scalar for Count<LEAST, MOST> {
    type Output = u32;
    const TAKES: &'static str = "a whole number";

    fn read(number: Number) -> Result<u32, Diagnostic> {
        match number.whole(Unit::Length)? {
            count if (LEAST.into()..=MOST.into()).contains(&count) => Ok(count as u32),
            count => {
                Err(Code::OutOfRange.error(format!("expected a number from {LEAST} to {MOST}, but found {count}")))
            }
        }
    }
}

impl Scalar for Taper {
    type Output = f64;
    const TAKES: &'static str = "up to 100%";

    fn read(number: Number) -> Result<f64, Diagnostic> {
        match number.measure(Unit::Percent)? {
            share @ -1000.0..=1.0 => Ok(share),
            _ => Err(Code::OutOfRange
                .error(format!("expected a share up to 100%, but found {number}"))
                .with_hint("`50%` or `0.5` halves the radius")),
        }
    }
}

impl FieldType for Layers {
    type Output = u32;
    const TAKES: &'static str = "whole voxels, up to 255";

    fn read(argument: &Argument) -> Result<u32, Diagnostic> {
        argument.value.bool().map(u32::from).or_else(|_| {
            let number = argument.value.number()?;
            let layers =
                if argument.fineness.is_fine() { (<Size as FieldType>::read(argument)? as f64).into() } else { number };
            <Count<0, { vxs_ir::limits::LAYERS }> as Scalar>::read(layers)
        })
    }
}

impl FieldType for vxs_ir::Fineness {
    type Output = Self;
    const TAKES: &'static str = "50% or 25%";

    fn read(argument: &Argument) -> Result<Self, Diagnostic> {
        let error = || Code::OutOfRange.error(format!("expected 100%, 50% or 25%, but found {}", argument.value));
        Self::of_cell(argument.value.measure(Unit::Percent)?).ok_or_else(error)
    }
}

impl FieldType for Dent {
    type Output = Self;
    const TAKES: &'static str = "voxels, or % of the radius";

    fn read(argument: &Argument) -> Result<Self, Diagnostic> {
        match argument.value.number()? {
            Number { value, unit: Unit::Percent } => not_negative(value).map(Self::Share),
            number => Radius::read_in(number, argument.fineness).map(Self::Voxels),
        }
    }
}

impl FieldType for Facing {
    type Output = DVec3;
    const TAKES: &'static str = "a direction";
    const KIND: FieldKind = FieldKind::Vector;

    fn read(argument: &Argument) -> Result<DVec3, Diagnostic> {
        let direction = DVec3::from(<Triple<Length>>::read(argument)?);
        direction
            .try_normalize()
            .ok_or_else(|| Code::OutOfRange.error("this is no direction").with_hint("(0, 0, 1) faces forward"))
    }
}

impl Direction {
    pub(crate) fn along_axis(direction: DVec3) -> Result<DVec3, Diagnostic> {
        let unit = Axis::nearest(direction).unit() * direction.signum() + 0.0;
        if direction.try_normalize().is_some_and(|direction| direction.distance(unit) < 1e-9) {
            return Ok(unit);
        }
        Err(Code::OutOfRange
            .error("expected a direction along one axis")
            .with_hint("(0, 1, 0) is up, and (0, 0, 1) forward"))
    }
}

impl FieldType for Direction {
    type Output = DVec3;
    const TAKES: &'static str = "a direction along an axis";
    const KIND: FieldKind = FieldKind::Vector;

    fn read(argument: &Argument) -> Result<DVec3, Diagnostic> {
        Self::along_axis(<Triple<Length>>::read(argument)?.into())
    }
}

impl FieldType for Level {
    type Output = DVec3;
    const TAKES: &'static str = "a direction along x or z";
    const KIND: FieldKind = FieldKind::Vector;

    fn read(argument: &Argument) -> Result<DVec3, Diagnostic> {
        Direction::read(argument).ok().filter(|direction| direction.y == 0.0).ok_or_else(|| {
            Code::OutOfRange
                .error("expected a direction along x or z")
                .with_hint("(0, 0, 1) is forward; `rotate` gives any other")
        })
    }
}

impl FieldType for Points {
    type Output = Vec<DVec3>;
    const TAKES: &'static str = "a list: [(x, y, z), …]";
    const COMMAS: Commas = Commas::List;

    fn read(argument: &Argument) -> Result<Vec<DVec3>, Diagnostic> {
        points::<3, Middle>(argument, "a list of vectors, in `[ ]`")
            .map(|points| points.into_iter().map(DVec3::from).collect())
    }
}

impl FieldType for Polygon {
    type Output = Outline;
    const TAKES: &'static str = "a list: [(u, v), …]";
    const COMMAS: Commas = Commas::List;

    fn read(argument: &Argument) -> Result<Outline, Diagnostic> {
        Outline::new(&points::<2, Real>(argument, "a list of pairs, in `[ ]`")?)
            .map_err(|fault| explain(fault, argument))
    }
}

impl FieldType for Profile {
    type Output = Outline;
    const TAKES: &'static str = "a list: [(r, height), …]";
    const COMMAS: Commas = Commas::List;

    fn read(argument: &Argument) -> Result<Outline, Diagnostic> {
        let points = points::<2, Real>(argument, "a list of pairs, in `[ ]`")?;
        for (index, [radius, _]) in points.iter().enumerate() {
            not_negative(*radius).map_err(|error| error.at(argument.item_span(index)))?;
        }
        Outline::profile(&points).map_err(|fault| explain(fault, argument))
    }
}

fn points<const N: usize, T: Scalar<Output = f64>>(
    argument: &Argument,
    wanted: &str,
) -> Result<Vec<[f64; N]>, Diagnostic> {
    if argument.value.count().is_ok_and(|count| count > limits::POINTS as f64) {
        return Err(vxs_ir::limits::exceeded(
            "there are too many points",
            vxs_ir::limits::grouped(limits::POINTS as u64),
        ));
    }
    items(argument, wanted, |item| match item {
        Value::Vector(vector) if vector.len() == N => {
            let mut point = [0.0; N];
            point
                .iter_mut()
                .zip(vector.parts())
                .try_for_each(|(slot, part)| T::read_in(part, argument.fineness).map(|part| *slot = part))?;
            Ok(point)
        }
        other => Err(other.mismatch(if N == 2 { "a pair of numbers, in `( )`" } else { "a vector `(x, y, z)`" })),
    })
}

fn explain(fault: OutlineFault, argument: &Argument) -> Diagnostic {
    let OutlineFault::Crossing([earlier, later]) = fault else {
        return Code::BadOutline
            .error("these points enclose nothing")
            .with_hint("an outline needs three that are not in one line");
    };
    let [first, second] = [earlier, later]
        .map(|index| argument.value.item(index as f64).map(|point| point.to_string()).unwrap_or_default());
    let error = Code::BadOutline
        .error(format!("the outline crosses itself: the edge from {second} meets the edge from {first}"))
        .with_hint("list the points in order around the shape")
        .at(argument.item_span(later));
    if argument.item_spans.is_some() {
        error.with_note(argument.item_span(earlier), "the other edge starts here")
    } else {
        error
    }
}
