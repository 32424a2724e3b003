//! Fields about joints and places.

use vxs_ir::{Axis, Choice, Code, DVec3, Diagnostic, Span};

use super::{
    Commas, FieldKind, FieldType, JointValue, Length, Many, Millis, Name, Ratio, Triple, joint_value, not_negative,
};
use crate::eval::evaluator::{Argument, Reference};
use crate::eval::value::{Number, Value};

/// A socket or a part, or a point.
pub(crate) enum Target {
    Place(Reference),
    Point(DVec3),
}

/// One joint's value, or one for each axis of a joint that has several.
#[derive(Clone, Copy)]
pub(crate) enum JointValues {
    One((Number, Span)),
    ByAxis([(Number, Span); 3]),
}

/// Two or three different axes, as one word.
pub(crate) struct Axes;
/// How much of something, where `true` is all of it.
pub(crate) struct Strength;

impl FieldType for Target {
    type Output = Self;
    const TAKES: &'static str = "a name, or a point in voxels";
    const KIND: FieldKind = FieldKind::Name;
    const COMMAS: Commas = Commas::Vector;

    fn read(argument: &Argument) -> Result<Self, Diagnostic> {
        match argument.value {
            Value::Text(_) => Name::read(argument).map(Self::Place),
            Value::Vector(_) => <Triple<Length>>::read(argument).map(|point| Self::Point(point.into())),
            ref other => Err(other.mismatch("a socket, a part or a point `(x, y, z)`")),
        }
    }
}

impl Target {
    /// What tells it from its mirror image.
    pub(crate) fn identity(&self, transform: &vxs_ir::Transform) -> String {
        match self {
            Self::Place(place) => place.defined().into(),
            Self::Point(point) => transform.point(*point).to_string(),
        }
    }
}

/// The name of an event. An empty string is none, so that a component can pass on a parameter.
pub(crate) struct EventName;

impl FieldType for EventName {
    type Output = Option<String>;
    const TAKES: &'static str = Name::TAKES;
    const KIND: FieldKind = FieldKind::Name;

    fn read(argument: &Argument) -> Result<Self::Output, Diagnostic> {
        match &argument.value {
            Value::Text(text) if text.is_empty() => Ok(None),
            _ => Name::read(argument).map(|name| Some(name.unprefixed().into())),
        }
    }
}

/// The points of one line, or a list of lines.
pub(crate) struct Lines;

impl FieldType for Lines {
    type Output = Vec<Vec<DVec3>>;
    const TAKES: &'static str = "a list: [(x, y, z), …], or a list of such lists";
    const COMMAS: Commas = Commas::List;

    fn read(argument: &Argument) -> Result<Self::Output, Diagnostic> {
        type Line = Many<Triple<super::Real>>;
        let is_list = |value: &Value| matches!(value, Value::List(_));
        let lines = match &argument.value {
            Value::List(list) if list.items.is_empty() => {
                let error = Code::OutOfRange.error("a cloth needs a pin to hang from");
                return Err(error.with_hint("give two cells along one of its edges"));
            }
            Value::List(list) if list.items.iter().any(is_list) => Many::<Line>::read(argument)?,
            _ => vec![Line::read(argument)?],
        };
        if lines.iter().map(Vec::len).sum::<usize>() > 256 {
            return Err(vxs_ir::limits::exceeded("there are too many points", 256));
        }
        Ok(lines.into_iter().map(|line| line.into_iter().map(DVec3::from).collect()).collect())
    }
}

impl JointValues {
    /// The value for the joint about this axis, where one value serves them all.
    pub(crate) fn about(self, axis: Axis) -> (Number, Span) {
        match self {
            Self::One(value) => value,
            Self::ByAxis(values) => values[axis.index()],
        }
    }

    /// Each joint that it is for, with its value, and whether that joint need not exist.
    pub(crate) fn for_joint(self, joint: Reference) -> Vec<(Reference, (Number, Span), bool)> {
        let Self::ByAxis(values) = self else { return vec![(joint, self.about(Axis::X), false)] };
        let is_zero = values.map(|(number, _)| number.value == 0.0);
        let about = |&axis: &Axis| (joint.about(axis), values[axis.index()], is_zero[axis.index()]);
        Axis::ALL.iter().map(about).collect()
    }
}

impl FieldType for JointValues {
    type Output = Self;
    const TAKES: &'static str = JointValue::TAKES;
    const COMMAS: Commas = Commas::Vector;

    fn read(argument: &Argument) -> Result<Self, Diagnostic> {
        if !matches!(&argument.value, Value::Vector(vector) if vector.len() == 3) {
            return JointValue::read(argument).map(Self::One);
        }
        let [x, y, z] = argument.value.triple()?.map(joint_value);
        let [x, y, z] = [x?, y?, z?];
        let spans = argument.part_spans;
        Ok(Self::ByAxis([(x, spans[0]), (y, spans[1]), (z, spans[2])]))
    }
}

/// Times, each with a joint's value.
pub(crate) struct KeyTable;

impl FieldType for KeyTable {
    type Output = Vec<(u32, JointValues)>;
    const TAKES: &'static str = "a list: [(time, value), …]";
    const COMMAS: Commas = Commas::List;

    fn read(argument: &Argument) -> Result<Self::Output, Diagnostic> {
        let keys = Many::<Key>::read(argument)?;
        let mut times = rustc_hash::FxHashSet::default();
        match keys.iter().position(|(time, _)| !times.insert(*time)) {
            Some(again) => Err(Code::DuplicateField
                .error(format!("there are two keys at {} ms", keys[again].0))
                .with_hint("for a jump, put them a millisecond apart")
                .at(argument.item_span(again))),
            None => Ok(keys),
        }
    }
}

struct Key;

impl FieldType for Key {
    type Output = (u32, JointValues);
    const TAKES: &'static str = "a key `(time, value)`";

    fn read(argument: &Argument) -> Result<Self::Output, Diagnostic> {
        let [time, value] = match &argument.value {
            Value::Vector(pair) if pair.len() == 2 => [0, 1].map(|part| Value::Number(pair.part(part))),
            Value::List(pair) if pair.items.len() == 2 => [0, 1].map(|item| pair.items[item].clone()),
            other => return Err(other.mismatch(Self::TAKES).with_hint("for example: keys=[(0, 0), (250ms, 30deg)]")),
        }
        .map(|value| Argument::whole(value, argument.span, argument.naming.clone()));
        Ok((Millis::read(&time)?, JointValues::read(&value)?))
    }
}

impl FieldType for Axes {
    type Output = Vec<Axis>;
    const TAKES: &'static str = "two or three of x, y and z, as one word";
    const KIND: FieldKind = FieldKind::Name;

    fn read(argument: &Argument) -> Result<Vec<Axis>, Diagnostic> {
        let word = argument.value.plain();
        let axes: Option<Vec<_>> = word.chars().take(4).map(|letter| Axis::from_word(&letter.to_string())).collect();
        let is_sound = |axes: &Vec<Axis>| axes.len() > 1 && (1..axes.len()).all(|at| !axes[..at].contains(&axes[at]));
        axes.filter(is_sound).ok_or_else(|| {
            Code::UnknownChoice
                .error(format!("`{word}` is not two or three different axes"))
                .with_hint("write them as one word, such as `yxz`")
        })
    }
}

impl FieldType for Strength {
    type Output = f64;
    const TAKES: &'static str = "a number or %, 0 or more";

    fn read(argument: &Argument) -> Result<f64, Diagnostic> {
        argument.value.bool().map(f64::from).or_else(|_| Ratio::read(argument).and_then(not_negative))
    }
}

/// A list in which parts alternate with the names of their bones.
pub(crate) struct BoneMap;

impl FieldType for BoneMap {
    type Output = Vec<(Reference, String)>;
    const TAKES: &'static str = "a list: [part, \"bone\", …]";
    const KIND: FieldKind = FieldKind::Names;
    const COMMAS: Commas = Commas::List;

    fn read(argument: &Argument) -> Result<Self::Output, Diagnostic> {
        let whole = |value: &Value, span| Argument::whole(value.clone(), span, argument.naming.clone());
        let (values, spans): (Vec<_>, Vec<_>) = match &argument.value {
            Value::Record(record) => {
                let pairs = record.fields.iter().flat_map(|(part, bone)| [Value::Text(part.clone()), bone.clone()]);
                pairs.map(|value| (value, argument.span)).unzip()
            }
            Value::List(list) if list.items.len() % 2 == 0 => {
                list.items.iter().enumerate().map(|(index, value)| (value.clone(), argument.item_span(index))).unzip()
            }
            Value::List(_) => {
                return Err(Code::WrongType.error("a part in this list has no bone after it").with_hint(
                    "list parts and bones in turn: `tail,Tail_Base`, or in a script [tail, \"Tail_Base\"]",
                ));
            }
            other => {
                return Err(other
                    .mismatch("parts and bones in turn")
                    .with_hint("for example: map=[tail, \"Tail_Base\"]"));
            }
        };
        let pair = |(pair, spans): (&[Value], &[Span])| {
            let part = Name::read(&whole(&pair[0], spans[0])).map_err(|error| error.at(spans[0]))?;
            Ok((part, pair[1].string().map_err(|error| error.at(spans[1]))?.to_string()))
        };
        values.chunks(2).zip(spans.chunks(2)).map(pair).collect()
    }
}
