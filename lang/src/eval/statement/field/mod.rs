//! The types of fields, and how each is read from a value.

mod art;
mod geometry;
mod rig;
mod skin;
mod style;

use std::marker::PhantomData;

use vxs_ir::limits::{COORDINATE, grouped};
use vxs_ir::{Choice, Code, DVec3, Diagnostic, Fineness, check_name};

pub(crate) use self::art::{Legend, Rows, Text};
pub(crate) use self::geometry::{
    Count, Dent, Direction, Facing, Layers, Level, Middle, Points, Polygon, Profile, Radius, Real, Taper,
};
pub(crate) use self::rig::{Axes, BoneMap, EventName, JointValues, KeyTable, Lines, Strength, Target};
pub(crate) use self::skin::{LoftAxis, Net, Sections};
pub(crate) use self::style::{Ink, Selection, Share};
use super::FieldKind;
use crate::eval::evaluator::{Argument, Reference};
use crate::eval::value::{Number, Unit, Value};

pub(crate) const XYZ: [&str; 3] = ["x", "y", "z"];
pub(crate) const EXTENTS: [&str; 3] = ["width", "height", "depth"];

pub(crate) const CENTER: [&str; 3] = ["cx", "cy", "cz"];
pub(crate) const OFFSETS: [&str; 3] = ["dx", "dy", "dz"];
pub(crate) const FROM: [&str; 3] = ["x0", "y0", "z0"];
pub(crate) const TO: [&str; 3] = ["x1", "y1", "z1"];

/// What a flag's value is when it is typed without brackets, as `a,b,c`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Commas {
    /// The field takes one thing.
    None,
    Vector,
    List,
    /// A list of strings, which need no quotes.
    Strings,
}

/// A type that a field can have.
pub(crate) trait FieldType {
    /// What the statement gets.
    type Output;
    /// What the field takes, for the manual.
    const TAKES: &'static str;
    const KIND: FieldKind = FieldKind::Other;
    const CHOICES: &'static [&'static str] = &[];
    const IS_OPTIONAL: bool = false;
    const COMMAS: Commas =
        if matches!(Self::KIND, FieldKind::Vector | FieldKind::Pair) { Commas::Vector } else { Commas::None };

    fn read(argument: &Argument) -> Result<Self::Output, Diagnostic>;

    /// What the statement gets when the field is left out, if it may be.
    fn absent() -> Option<Self::Output> {
        None
    }
}

/// A type of number, which is a field type by itself and in a [`Triple`].
pub(crate) trait Scalar {
    type Output: Copy + Default;
    const TAKES: &'static str;

    fn read(number: Number) -> Result<Self::Output, Diagnostic>;

    /// The same measure in the cells of a fine part, of which `count` go along one of the model's.
    fn refined(value: f64, _count: f64) -> f64 {
        value
    }

    fn read_in(number: Number, fineness: Fineness) -> Result<Self::Output, Diagnostic> {
        if !fineness.is_fine() {
            return Self::read(number);
        }
        let own = Number { value: Self::refined(number.value, fineness.count() as f64), ..number };
        Self::read(own).map_err(|error| match error.is(Code::NotWhole) && own != number {
            true => Code::NotWhole
                .error(format!("expected a multiple of {}, but found {}", fineness.cell(), number.value))
                .with_hint("that is the size of this part's voxels"),
            // The message should show the number as it was written.
            false => Self::read(number).err().filter(|written| !written.is(Code::NotWhole)).unwrap_or(error),
        })
    }
}

/// The index of a cell or slice.
pub(crate) struct Position;
/// A count of cells.
pub(crate) struct Size;
/// A real distance or coordinate.
pub(crate) struct Length;
pub(crate) struct Angle;
pub(crate) struct Millis;
pub(crate) struct Positive;
/// A bare number or a percentage, of any size.
pub(crate) struct Ratio;
/// An angle or a length, whichever suits the joint.
pub(crate) struct JointValue;

pub(crate) struct Triple<T>(PhantomData<T>);
pub(crate) struct OneOf<T>(PhantomData<T>);
pub(crate) struct Name;
/// A name in which each `*` stands for any text.
pub(crate) struct Pattern;
/// Strings that are passed on as they are, and not resolved as names.
pub(crate) struct Words;
/// One or more of something.
pub(crate) struct Many<T>(PhantomData<T>);
pub(crate) struct Colors;
pub(crate) struct Handle;
/// One factor, or one for each axis.
pub(crate) struct Scale;

impl Scalar for Position {
    type Output = i64;
    const TAKES: &'static str = "whole voxels";

    fn read(number: Number) -> Result<i64, Diagnostic> {
        within_limit(number.whole(Unit::Length)?)
    }

    fn refined(value: f64, count: f64) -> f64 {
        value * count
    }
}

impl Scalar for Size {
    type Output = i64;
    const TAKES: &'static str = "whole voxels, 0 or more";

    fn read(number: Number) -> Result<i64, Diagnostic> {
        within_limit(not_negative(number.whole(Unit::Length)?)?)
    }

    fn refined(value: f64, count: f64) -> f64 {
        value * count
    }
}

impl Scalar for Millis {
    type Output = u32;
    const TAKES: &'static str = "whole milliseconds";

    fn read(number: Number) -> Result<u32, Diagnostic> {
        within_limit(not_negative(number.whole(Unit::Time)?)?).map(|millis| millis as u32)
    }
}

impl Scalar for Length {
    type Output = f64;
    const TAKES: &'static str = "voxels";

    fn read(number: Number) -> Result<f64, Diagnostic> {
        number.measure(Unit::Length)
    }
}

impl Scalar for Angle {
    type Output = f64;
    const TAKES: &'static str = "radians, or with `deg`";

    fn read(number: Number) -> Result<f64, Diagnostic> {
        number.measure(Unit::Angle)
    }
}

impl Scalar for Ratio {
    type Output = f64;
    const TAKES: &'static str = "a number, or %";

    fn read(number: Number) -> Result<f64, Diagnostic> {
        let value = number.measure(Unit::Percent)?;
        within_limit(value).map(|_| value)
    }
}

impl Scalar for Positive {
    type Output = f64;
    const TAKES: &'static str = "a number above 0";

    fn read(number: Number) -> Result<f64, Diagnostic> {
        let value = number.measure(Unit::Percent).or_else(|_| number.measure(Unit::None))?;
        if value <= 0.0 {
            return Err(Code::OutOfRange.error(format!("expected a number above 0, but found {number}")));
        }
        Ok(value)
    }
}

impl<T: Scalar> FieldType for T {
    type Output = T::Output;
    const TAKES: &'static str = <T as Scalar>::TAKES;

    fn read(argument: &Argument) -> Result<T::Output, Diagnostic> {
        T::read_in(argument.value.number()?, argument.fineness)
    }
}

impl<T: Scalar> FieldType for Triple<T> {
    type Output = [T::Output; 3];
    const TAKES: &'static str = T::TAKES;
    const KIND: FieldKind = FieldKind::Vector;

    fn read(argument: &Argument) -> Result<Self::Output, Diagnostic> {
        let mut parts = [T::Output::default(); 3];
        for (i, number) in argument.value.triple()?.into_iter().enumerate() {
            parts[i] = T::read_in(number, argument.fineness).map_err(|error| error.at(argument.part_spans[i]))?;
        }
        Ok(parts)
    }
}

impl<T: FieldType> FieldType for Option<T> {
    type Output = Option<T::Output>;
    const TAKES: &'static str = T::TAKES;
    const KIND: FieldKind = T::KIND;
    const CHOICES: &'static [&'static str] = T::CHOICES;
    const IS_OPTIONAL: bool = true;
    const COMMAS: Commas = T::COMMAS;

    fn read(argument: &Argument) -> Result<Self::Output, Diagnostic> {
        T::read(argument).map(Some)
    }

    fn absent() -> Option<Self::Output> {
        Some(None)
    }
}

impl<T: Choice> FieldType for OneOf<T> {
    type Output = T;
    const TAKES: &'static str = "a choice";
    const KIND: FieldKind = FieldKind::Choice;
    const CHOICES: &'static [&'static str] = T::WORDS;

    fn read(argument: &Argument) -> Result<T, Diagnostic> {
        let word = argument.value.plain();
        T::from_word(&word).ok_or_else(|| {
            let error = Code::UnknownChoice.error(format!("`{word}` is not one of {}", T::WORDS.join(", ")));
            match vxs_ir::closest(&word, T::WORDS.iter().copied()) {
                Some(near) => error.with_hint(format!("did you mean `{near}`?")).with_fix(argument.span, near),
                None => error.with_hint("use one of those words"),
            }
        })
    }
}

impl FieldType for JointValue {
    type Output = (Number, vxs_ir::Span);
    const TAKES: &'static str =
        "radians or `deg` for a rotation, voxels for a translation, a factor for a scale or a glow";

    fn read(argument: &Argument) -> Result<Self::Output, Diagnostic> {
        joint_value(argument.value.number()?).map(|number| (number, argument.span))
    }
}

impl FieldType for Handle {
    type Output = (f64, Number);
    const TAKES: &'static str = "milliseconds, and the joint's unit";
    const KIND: FieldKind = FieldKind::Pair;

    fn read(argument: &Argument) -> Result<Self::Output, Diagnostic> {
        match &argument.value {
            Value::Vector(pair) if pair.len() == 2 => {
                Ok((pair.part(0).measure(Unit::Time)?, joint_value(pair.part(1))?))
            }
            other => Err(other.mismatch("a pair `(dt, dv)`")),
        }
    }
}

impl FieldType for Scale {
    type Output = DVec3;
    const TAKES: &'static str = "a number above 0, or one for each axis";
    const COMMAS: Commas = Commas::Vector;

    fn read(argument: &Argument) -> Result<DVec3, Diagnostic> {
        match argument.value {
            Value::Vector(_) => <Triple<Positive>>::read(argument).map(DVec3::from_array),
            _ => <Positive as FieldType>::read(argument).map(DVec3::splat),
        }
    }
}

impl FieldType for Name {
    type Output = Reference;
    const TAKES: &'static str = "a name";
    const KIND: FieldKind = FieldKind::Name;

    fn read(argument: &Argument) -> Result<Reference, Diagnostic> {
        let Value::Text(text) = &argument.value else {
            return Err(argument
                .value
                .mismatch("a name")
                .with_hint("a name is a word, or a string such as \"leg_{i}\""));
        };
        let hint = "only the `part` of a statement that sculpts takes a pattern: list the names";
        check_name(text).map_err(|error| if text.contains('*') { error.with_hint(hint) } else { error })?;
        Ok(Reference { text: text.clone(), span: argument.span, naming: argument.naming.clone() })
    }
}

impl FieldType for Pattern {
    type Output = Reference;
    const TAKES: &'static str = "a name or a pattern";
    const KIND: FieldKind = FieldKind::Name;

    fn read(argument: &Argument) -> Result<Reference, Diagnostic> {
        let Value::Text(text) = &argument.value else { return Name::read(argument) };
        check_name(&text.replace("*", "_"))?;
        Ok(Reference { text: text.clone(), span: argument.span, naming: argument.naming.clone() })
    }
}

impl<T: FieldType> FieldType for Many<T> {
    type Output = Vec<T::Output>;
    const TAKES: &'static str =
        if matches!(T::KIND, FieldKind::Name) { "a list of names" } else { "a list: [a, b, …]" };
    const KIND: FieldKind = if matches!(T::KIND, FieldKind::Name) { FieldKind::Names } else { FieldKind::Other };
    const COMMAS: Commas = Commas::List;

    fn read(argument: &Argument) -> Result<Self::Output, Diagnostic> {
        let Value::List(list) = &argument.value else { return T::read(argument).map(|only| vec![only]) };
        if list.items.is_empty() {
            return Err(Code::OutOfRange.error("this list is empty").with_hint("it needs one item or more"));
        }
        let read = |(index, item): (usize, &Value)| {
            let span = argument.item_span(index);
            T::read(&Argument::whole(item.clone(), span, argument.naming.clone())).map_err(|error| error.at(span))
        };
        list.items.iter().enumerate().map(read).collect()
    }
}

impl FieldType for Words {
    type Output = Vec<String>;
    const TAKES: &'static str = "a list of strings";
    const COMMAS: Commas = Commas::Strings;

    fn read(argument: &Argument) -> Result<Vec<String>, Diagnostic> {
        items(argument, Self::TAKES, |item| item.string().map(Into::into))
    }
}

impl FieldType for Colors {
    type Output = Vec<vxs_ir::Color>;
    const TAKES: &'static str = "a list: [#rrggbb, …]";
    const COMMAS: Commas = Commas::List;

    fn read(argument: &Argument) -> Result<Self::Output, Diagnostic> {
        let tones = |item: &Value| {
            if let Value::Material(material) = item {
                Ok(material.tones.clone())
            } else {
                item.color().map(|color| vec![color])
            }
        };
        if let Value::Color(_) | Value::Material(_) = argument.value {
            return tones(&argument.value);
        }
        items(argument, "a list of colours, in `[ ]`", tones).map(|tones| tones.concat())
    }
}

impl FieldType for bool {
    type Output = bool;
    const TAKES: &'static str = "true or false";

    fn read(argument: &Argument) -> Result<bool, Diagnostic> {
        argument.value.bool()
    }
}

impl FieldType for vxs_ir::Color {
    type Output = Self;
    const TAKES: &'static str = "#rrggbb";

    fn read(argument: &Argument) -> Result<Self, Diagnostic> {
        argument.value.color()
    }
}

impl FieldType for vxs_ir::Background {
    type Output = Self;
    const TAKES: &'static str = "transparent, or #rrggbb";

    fn read(argument: &Argument) -> Result<Self, Diagnostic> {
        match &argument.value {
            Value::Text(word) if word == "transparent" => Ok(Self::Transparent),
            other => other.color().map(Self::Color).map_err(|_| other.mismatch("a colour or `transparent`")),
        }
    }
}

/// Reads each item of a list, blaming it for any error.
fn items<T>(
    argument: &Argument,
    wanted: &str,
    read: impl Fn(&Value) -> Result<T, Diagnostic>,
) -> Result<Vec<T>, Diagnostic> {
    let Value::List(list) = &argument.value else { return Err(argument.value.mismatch(wanted)) };
    list.items
        .iter()
        .enumerate()
        .map(|(index, item)| read(item).map_err(|error| error.at(argument.item_span(index))))
        .collect()
}

fn joint_value(number: Number) -> Result<Number, Diagnostic> {
    if number.unit == Unit::Time {
        let message = format!("expected an angle or a length, but {number} is {}", number.unit.noun());
        return Err(Code::WrongUnit.error(message).with_hint("a bare number is in radians or voxels"));
    }
    Ok(number)
}

fn not_negative(value: f64) -> Result<f64, Diagnostic> {
    if value < 0.0 {
        return Err(Code::OutOfRange
            .error(format!("expected 0 or more, but found {value}"))
            .with_hint("positions may be negative; sizes, radii and times may not"));
    }
    Ok(value)
}

fn within_limit(value: f64) -> Result<i64, Diagnostic> {
    if value.abs() > COORDINATE as f64 {
        let what = format!("{} is too large", Number::from(value));
        return Err(vxs_ir::limits::exceeded(&what, grouped(COORDINATE as u64)));
    }
    Ok(value as i64)
}
