//! The values that expressions give.

use std::fmt;
use std::rc::Rc;

use ecow::EcoString;
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use vxs_ir::limits::{exceeded, grouped};
use vxs_ir::{Bounds, Code, Color, DVec3, Diagnostic, Filter, Paint, Recipe};

use crate::source::limits;
use crate::syntax::quoted;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Value {
    Number(Number),
    Bool(bool),
    Color(Color),
    Text(EcoString),
    Vector(Vector),
    List(Rc<List>),
    Record(Rc<Record>),
    /// The whole numbers from the first up to, but not including, the second.
    Range(f64, f64),
    Bounds(Rc<Bounds>),
    Material(Rc<NamedMaterial>),
    Filter(Rc<Filter>),
}

/// What `define-material` binds its name to.
#[derive(Debug, PartialEq)]
pub(crate) struct NamedMaterial {
    pub(crate) name: EcoString,
    /// Its colour is what it stands for where only a colour will do.
    pub(crate) recipe: Recipe,
    pub(crate) tile: Option<i64>,
    pub(crate) tones: Vec<Color>,
    pub(crate) paint: Paint,
}

/// A finite number, in radians, milliseconds, voxels or as a fraction, whichever its unit stands for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Number {
    pub(crate) value: f64,
    pub(crate) unit: Unit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unit {
    /// A bare number, which suits any use.
    None,
    Angle,
    Time,
    Length,
    Percent,
}

/// Two or three numbers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Vector {
    values: [f64; 3],
    units: [Unit; 3],
    len: u8,
}

#[derive(Debug, PartialEq)]
pub(crate) struct List {
    pub(crate) items: Vec<Value>,
    extent: Extent,
}

/// Named values, in the order that they were written.
#[derive(Debug, PartialEq)]
pub(crate) struct Record {
    pub(crate) fields: Fields,
    extent: Extent,
}

pub(crate) type Fields = IndexMap<EcoString, Value, FxBuildHasher>;

/// The total size and depth of a list or record. Items are shared, so without a limit a small script could make a huge
/// value.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Extent {
    weight: usize,
    depth: usize,
}

impl Extent {
    fn around<'a>(items: impl Iterator<Item = &'a Value> + Clone, what: &str) -> Result<Self, Diagnostic> {
        let weight = items.clone().map(Value::weight).sum::<usize>();
        let depth = 1 + items.filter_map(Value::extent).map(|inner| inner.depth).max().unwrap_or(0);
        if depth > limits::LIST_DEPTH {
            return Err(exceeded(&format!("{what}s are nested too deeply"), format!("{} levels", limits::LIST_DEPTH)));
        }
        check_size(weight, what, "items").map(|()| Self { weight: weight + 1, depth })
    }
}

impl Value {
    pub(crate) fn list(items: Vec<Value>) -> Result<Self, Diagnostic> {
        Extent::around(items.iter(), "list").map(|extent| Self::List(Rc::new(List { items, extent })))
    }

    pub(crate) fn record(fields: Fields) -> Result<Self, Diagnostic> {
        Extent::around(fields.values(), "record").map(|extent| Self::Record(Rc::new(Record { fields, extent })))
    }

    fn extent(&self) -> Option<Extent> {
        match self {
            Self::List(list) => Some(list.extent),
            Self::Record(record) => Some(record.extent),
            _ => None,
        }
    }

    pub(crate) fn text(text: impl Into<EcoString>) -> Result<Self, Diagnostic> {
        let text = text.into();
        check_size(text.len(), "string", "bytes").map(|()| Self::Text(text))
    }

    pub(crate) fn is_filter(&self) -> bool {
        matches!(self, Self::Filter(_) | Self::Color(_) | Self::Material(_))
    }

    pub(crate) fn filter(filter: Filter) -> Result<Self, Diagnostic> {
        if filter.weight() > limits::FILTER_TESTS {
            return Err(exceeded("the filter is too long", format!("{} tests and operators", limits::FILTER_TESTS)));
        }
        Ok(Self::Filter(Rc::new(filter)))
    }

    /// About how many steps it takes to copy, compare or print it.
    pub(crate) fn weight(&self) -> usize {
        match self {
            Self::Text(text) => 1 + text.len() / 16,
            other => other.extent().map_or(1, |extent| extent.weight),
        }
    }

    /// What it is, as in "expected a colour, but found …".
    pub(crate) fn kind(&self) -> &'static str {
        match self {
            Self::Number(number) => number.unit.noun(),
            Self::Bool(_) => "a boolean",
            Self::Color(_) => "a colour",
            Self::Text(_) => "a string",
            Self::Vector(vector) if vector.len == 2 => "a pair",
            Self::Vector(_) => "a vector",
            Self::List(_) => "a list",
            Self::Record(_) => "a record",
            Self::Range(..) => "a range",
            Self::Bounds(_) => "the bounds of a part",
            Self::Material(_) => "a material",
            Self::Filter(_) => "a filter",
        }
    }

    /// The error for finding this value where `wanted` belongs.
    pub(crate) fn mismatch(&self, wanted: &str) -> Diagnostic {
        Code::WrongType.error(format!("expected {wanted}, but found {}", self.kind()))
    }

    pub(crate) fn number(&self) -> Result<Number, Diagnostic> {
        if let Self::Number(number) = self { Ok(*number) } else { Err(self.mismatch("a number")) }
    }

    /// A number that is bare or has this unit.
    pub(crate) fn measure(&self, unit: Unit) -> Result<f64, Diagnostic> {
        self.number()?.measure(unit)
    }

    pub(crate) fn bool(&self) -> Result<bool, Diagnostic> {
        if let Self::Bool(value) = self { Ok(*value) } else { Err(self.mismatch("`true` or `false`")) }
    }

    pub(crate) fn color(&self) -> Result<Color, Diagnostic> {
        match self {
            Self::Color(color) => Ok(*color),
            Self::Material(material) => Ok(material.recipe.color),
            Self::Text(text) if text.parse::<Color>().is_ok() => {
                Err(self.mismatch("a colour").with_hint(format!("a colour has no quotes: `{text}`")))
            }
            _ => Err(self.mismatch("a colour").with_hint("a colour is `#` and six hex digits, such as `#3a4a5a`")),
        }
    }

    /// All the colours in it, with each tone of a material.
    pub(crate) fn colors(&self) -> Vec<Color> {
        match self {
            Self::Color(color) => vec![*color],
            Self::Material(material) => material.tones.clone(),
            Self::List(list) => list.items.iter().flat_map(Self::colors).collect(),
            Self::Record(record) => record.fields.values().flat_map(Self::colors).collect(),
            _ => Vec::new(),
        }
    }

    /// About how many steps it takes to count its items, or to find one.
    pub(crate) fn search_steps(&self) -> usize {
        if let Self::Text(text) = self { text.len() / 16 } else { 0 }
    }

    pub(crate) fn string(&self) -> Result<&EcoString, Diagnostic> {
        if let Self::Text(text) = self { Ok(text) } else { Err(self.mismatch("a string")) }
    }

    pub(crate) fn triple(&self) -> Result<[Number; 3], Diagnostic> {
        match self {
            Self::Vector(vector) if vector.len == 3 => Ok([0, 1, 2].map(|i| vector.part(i))),
            _ => Err(self.mismatch("a vector `(x, y, z)`")),
        }
    }

    pub(crate) fn count(&self) -> Result<f64, Diagnostic> {
        match self {
            Self::List(list) => Ok(list.items.len() as f64),
            Self::Range(start, end) => Ok((end - start).clamp(0.0, f64::MAX)),
            Self::Text(text) => Ok(text.chars().count() as f64),
            _ => Err(self.mismatch("a list, a range or a string")),
        }
    }

    pub(crate) fn item(&self, index: f64) -> Result<Self, Diagnostic> {
        let count = if let Self::Vector(vector) = self { vector.len.into() } else { self.count()? };
        match self {
            _ if index < 0.0 || index >= count => Err(Code::OutOfRange
                .error(format!("there is no item {index} among {count}"))
                .with_hint("items are counted from 0")),
            Self::List(list) => Ok(list.items[index as usize].clone()),
            Self::Vector(vector) => Ok(Self::Number(vector.part(index as usize))),
            Self::Text(text) => Ok(Self::Text(text.chars().skip(index as usize).take(1).collect())),
            Self::Range(start, _) => Ok((start + index).into()),
            _ => Err(self.mismatch("a list")),
        }
    }

    /// The value as it appears inside a string: like its source, but text has no quotes.
    pub(crate) fn plain(&self) -> String {
        if let Self::Text(text) = self { text.into() } else { self.to_string() }
    }
}

impl Record {
    pub(crate) fn get(&self, name: &str) -> Result<Value, Diagnostic> {
        self.fields.get(name).cloned().ok_or_else(|| {
            let names = || self.fields.keys().map(EcoString::as_str);
            Code::UnknownMember
                .error(format!("this record has no `.{name}`"))
                .with_hint(format!("it has .{}", names().take(30).collect::<Vec<_>>().join(", .")))
                .suggesting(name, names())
        })
    }
}

impl Number {
    /// The result of a calculation, rounded to a whole number if it is within 1e-9 of one.
    pub(crate) fn computed(value: f64, unit: Unit) -> Result<Self, Diagnostic> {
        if !value.is_finite() {
            return Err(Code::NotFinite.error("the result is not a finite number"));
        }
        // Most results are whole already, and `round` is a slow call on many processors.
        let nearest = if f64::from(value as i32) == value { value } else { value.round() };
        Ok(Self { value: if (value - nearest).abs() < 1e-9 { nearest } else { value } + 0.0, unit })
    }

    pub(crate) fn measure(self, unit: Unit) -> Result<f64, Diagnostic> {
        if self.unit == unit || self.unit == Unit::None {
            return Ok(self.value);
        }
        let hint = match unit {
            Unit::None => "leave out the unit",
            Unit::Angle => "an angle is in `deg` or `rad`; a bare number is in radians",
            Unit::Time => "a time is in `ms` or `s`; a bare number is in milliseconds",
            Unit::Length => "a bare number is in voxels; `m` and `cm` work once `volume` has `voxels-per-metre`",
            Unit::Percent => "a share is in `%`, or a bare fraction",
        };
        Err(Code::WrongUnit
            .error(format!("expected {}, but {self} is {}", unit.noun(), self.unit.noun()))
            .with_hint(hint))
    }

    pub(crate) fn whole(self, unit: Unit) -> Result<f64, Diagnostic> {
        let value = Self::computed(self.measure(unit)?, unit)?.value;
        if value.fract() != 0.0 {
            return Err(Code::NotWhole
                .error(format!("expected a whole number, but found {value}"))
                .with_hint("use `round(…)`, `floor(…)` or `ceil(…)`"));
        }
        Ok(value)
    }

    /// The unit of a sum or comparison with another number.
    pub(crate) fn common_unit(self, other: Self) -> Result<Unit, Diagnostic> {
        if self.unit == Unit::None { Ok(other.unit) } else { other.measure(self.unit).map(|_| self.unit) }
    }
}

impl Unit {
    pub(crate) fn noun(self) -> &'static str {
        match self {
            Self::None => "a number",
            Self::Angle => "an angle",
            Self::Time => "a time",
            Self::Length => "a length",
            Self::Percent => "a percentage",
        }
    }
}

impl Vector {
    pub(crate) fn new(parts: &[Number]) -> Self {
        let mut vector = Self { values: [0.0; 3], units: [Unit::None; 3], len: parts.len() as u8 };
        for (i, part) in parts.iter().enumerate() {
            (vector.values[i], vector.units[i]) = (part.value, part.unit);
        }
        vector
    }

    pub(crate) fn len(&self) -> usize {
        self.len.into()
    }

    pub(crate) fn part(&self, index: usize) -> Number {
        Number { value: self.values[index], unit: self.units[index] }
    }

    pub(crate) fn parts(self) -> impl Iterator<Item = Number> {
        (0..self.len()).map(move |index| self.part(index))
    }

    pub(crate) fn try_map(
        mut self,
        change: impl Fn(usize, Number) -> Result<Number, Diagnostic>,
    ) -> Result<Self, Diagnostic> {
        for i in 0..self.len() {
            Number { value: self.values[i], unit: self.units[i] } = change(i, self.part(i))?;
        }
        Ok(self)
    }
}

fn check_size(size: usize, what: &str, units: &str) -> Result<(), Diagnostic> {
    if size > limits::VALUE_SIZE {
        return Err(exceeded(
            &format!("the {what} is too long"),
            format!("{} {units}", grouped(limits::VALUE_SIZE as u64)),
        ));
    }
    Ok(())
}

impl From<f64> for Number {
    fn from(value: f64) -> Self {
        Self { value, unit: Unit::None }
    }
}

impl From<f64> for Value {
    fn from(value: f64) -> Self {
        Self::Number(value.into())
    }
}

impl From<bool> for Value {
    fn from(value: bool) -> Self {
        Self::Bool(value)
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl From<[f64; 3]> for Value {
    fn from(parts: [f64; 3]) -> Self {
        Self::Vector(Vector::new(&parts.map(Number::from)))
    }
}

impl From<DVec3> for Value {
    fn from(point: DVec3) -> Self {
        point.to_array().into()
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let tidy = |value: f64| Self::computed(value, Unit::None).map_or(value, |number| number.value);
        match self.unit {
            Unit::None | Unit::Length if self.value == f64::from(self.value as i32) => (self.value as i32).fmt(f),
            Unit::None | Unit::Length if self.value.abs() >= 1e21 => write!(f, "{:e}", self.value),
            Unit::None | Unit::Length => write!(f, "{}", self.value),
            Unit::Angle => write!(f, "{}deg", tidy(self.value.to_degrees())),
            Unit::Time => write!(f, "{}ms", self.value),
            Unit::Percent => write!(f, "{}%", tidy(self.value * 100.0)),
        }
    }
}

/// As it would be written in a script.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fn joined<T: ToString>(items: impl Iterator<Item = T>) -> String {
            items.map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
        }
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Bool(value) => value.fmt(f),
            Self::Color(color) => color.fmt(f),
            Self::Text(text) => f.write_str(&quoted(text)),
            Self::Vector(vector) => write!(f, "({})", joined(vector.parts())),
            Self::List(list) => write!(f, "[{}]", joined(list.items.iter())),
            Self::Record(record) => {
                write!(f, "({})", joined(record.fields.iter().map(|(name, value)| format!("{name}={value}"))))
            }
            Self::Material(material) => f.write_str(&material.name),
            Self::Filter(_) => f.write_str("a filter"),
            Self::Range(start, end) => write!(f, "{}..{}", Number::from(*start), Number::from(*end)),
            Self::Bounds(bounds) => write!(f, "({}) to ({})", joined(bounds.min.iter()), joined(bounds.max().iter())),
        }
    }
}

impl From<vxs_ir::Color> for Value {
    fn from(color: vxs_ir::Color) -> Self {
        Self::Color(color)
    }
}
