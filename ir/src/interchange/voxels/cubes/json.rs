//! The JSON of these formats, which may have comments, and numbers in quotes.

use glam::{DVec2, DVec3};
use serde_json::Value;

use crate::base::{Code, Diagnostic};
use crate::interchange::voxels::decode::text_of;

const FARTHEST: f64 = 1e6;

/// Whether an object has all these near its start.
pub(super) fn has_keys(bytes: &[u8], keys: &[&str]) -> bool {
    let start = text_of(&bytes[..bytes.len().min(1024)]);
    start.trim_start().starts_with('{') && keys.iter().all(|key| start.contains(key))
}

pub(super) fn parse(bytes: &[u8]) -> Result<Value, Diagnostic> {
    serde_json_lenient::from_str(&text_of(bytes)).map_err(|error| {
        Code::BadFile.error(format!("not sound JSON: {error}")).with_hint("it may be cut short or damaged")
    })
}

pub(super) fn wrong(place: &str, key: &str, wanted: &str) -> Diagnostic {
    Code::BadFile.error(format!("in `{}`, `{}` must be {wanted}", place.escape_debug(), key.escape_debug()))
}

/// An object, with a name for messages.
#[derive(Clone, Copy)]
pub(super) struct Node<'a> {
    pub(super) value: &'a Value,
    pub(super) name: &'a str,
}

impl<'a> Node<'a> {
    /// It goes by its own `name`, if it has one.
    pub(super) fn new(value: &'a Value, otherwise: &'a str) -> Self {
        Self { value, name: value["name"].as_str().unwrap_or(otherwise) }
    }

    pub(super) fn at(self, key: &str) -> Self {
        Self { value: &self.value[key], ..self }
    }

    pub(super) fn has(self, key: &str) -> bool {
        !self.value[key].is_null()
    }

    pub(super) fn text(self, key: &str) -> &'a str {
        self.value[key].as_str().unwrap_or_default()
    }

    pub(super) fn items(self, key: &str) -> impl DoubleEndedIterator<Item = Self> + use<'a> {
        self.value[key].as_array().into_iter().flatten().map(move |item| Self::new(item, self.name))
    }

    /// Each goes by its key.
    pub(super) fn fields(self) -> impl Iterator<Item = Self> {
        self.value.as_object().into_iter().flatten().map(|(name, value)| Self { value, name })
    }

    pub(super) fn number(self, key: &str) -> Result<Option<f64>, Diagnostic> {
        self.has(key)
            .then(|| number(&self.value[key]).ok_or_else(|| wrong(self.name, key, "a number within a million")))
            .transpose()
    }

    pub(super) fn numbers<const N: usize>(self, key: &str) -> Result<[f64; N], Diagnostic> {
        let read = || self.value[key].as_array()?.iter().map(number).collect::<Option<Vec<_>>>()?.try_into().ok();
        let own = if self.has(key) { read() } else { Some([0.0; N]) };
        own.ok_or_else(|| wrong(self.name, key, &format!("{N} numbers within a million")))
    }

    pub(super) fn pair(self, key: &str) -> Result<DVec2, Diagnostic> {
        self.numbers(key).map(DVec2::from)
    }

    pub(super) fn triple(self, key: &str) -> Result<DVec3, Diagnostic> {
        self.numbers(key).map(DVec3::from)
    }

    pub(super) fn quarter_turns(self, key: &str) -> Result<u8, Diagnostic> {
        Ok((self.number(key)?.unwrap_or(0.0) / 90.0).round().rem_euclid(4.0) as u8)
    }
}

pub(super) fn number(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| value.as_str()?.trim().parse().ok()).filter(|number| number.abs() <= FARTHEST)
}

/// A part that is hidden at rest is a thousandth of its size, so it needs many digits.
pub(super) fn rounded<const N: usize>(numbers: impl Into<[f64; N]>) -> Value {
    let number = |number: f64| match (number * 1e7).round() / 1e7 {
        whole if whole.fract() == 0.0 => Value::from(whole as i64),
        other => other.into(),
    };
    numbers.into().into_iter().map(number).collect()
}

/// The same for the same words, on any machine.
pub(super) fn uuid(words: &[&str]) -> String {
    uuid::Uuid::new_v5(&uuid::Uuid::NAMESPACE_OID, format!("vxs/{}", words.join("/")).as_bytes()).to_string()
}

/// A name that the game takes: small letters, digits and `_`, with a letter first.
pub(super) fn plain_name(name: &str) -> String {
    let letter = |letter: char| match letter {
        _ if letter.is_ascii_alphanumeric() => letter.to_ascii_lowercase().to_string(),
        _ if letter.is_ascii() => "_".into(),
        _ => format!("u{:x}", u32::from(letter)),
    };
    let plain: String = name.chars().map(letter).collect();
    if plain.starts_with(|first: char| first.is_ascii_alphabetic()) { plain } else { format!("x{plain}") }
}
