//! Field types for colours, materials and filters.

use std::rc::Rc;

use vxs_ir::{Code, Color, Diagnostic, Filter, Seed};

use super::{Argument, FieldType};
use crate::eval::value::{NamedMaterial, Unit, Value};

/// A colour or a material.
#[derive(Clone)]
pub(crate) enum Ink {
    Color(Color),
    Material(Rc<NamedMaterial>),
}

/// What `where` takes.
pub(crate) enum Selection {
    Filter(Rc<Filter>),
    Ink(Ink),
}

/// A number from 0 to 1. The value `true` stands for `WHEN_TRUE` per cent.
pub(crate) struct Share<const WHEN_TRUE: u8>;

impl Ink {
    pub(crate) fn of(value: &Value) -> Result<Self, Diagnostic> {
        if let Value::Material(material) = value {
            Ok(Self::Material(material.clone()))
        } else {
            value.color().map(Self::Color)
        }
    }
}

impl FieldType for Ink {
    type Output = Self;
    const TAKES: &'static str = "#rrggbb, or a material";

    fn read(argument: &Argument) -> Result<Self, Diagnostic> {
        Self::of(&argument.value)
    }
}

impl FieldType for Selection {
    type Output = Self;
    const TAKES: &'static str = "a filter";

    fn read(argument: &Argument) -> Result<Self, Diagnostic> {
        Self::of(&argument.value)
    }
}

impl Selection {
    pub(crate) fn of(value: &Value) -> Result<Self, Diagnostic> {
        match value {
            Value::Filter(filter) => Ok(Self::Filter(filter.clone())),
            other => Ink::of(other).map(Self::Ink).map_err(|_| {
                other
                    .mismatch("a filter")
                    .with_hint("such as `surface`, `facing(0, 1, 0)`, `depth(2)`, `patches(7, 40%)` or a colour")
            }),
        }
    }
}

impl<const WHEN_TRUE: u8> FieldType for Share<WHEN_TRUE> {
    type Output = f64;
    const TAKES: &'static str = "0% to 100%";

    fn read(argument: &Argument) -> Result<f64, Diagnostic> {
        if let Value::Bool(is_on) = argument.value {
            return Ok(if is_on { f64::from(WHEN_TRUE) / 100.0 } else { 0.0 });
        }
        match argument.value.measure(Unit::Percent)? {
            share @ 0.0..=1.0 => Ok(share),
            _ => Err(Code::OutOfRange
                .error(format!("expected a share from 0% to 100%, but found {}", argument.value))
                .with_hint("a tenth is `10%` or `0.1`")),
        }
    }
}

impl FieldType for Seed {
    type Output = Self;
    const TAKES: &'static str = "a number, or any value";

    fn read(argument: &Argument) -> Result<Self, Diagnostic> {
        Ok(argument.value.seed())
    }
}
