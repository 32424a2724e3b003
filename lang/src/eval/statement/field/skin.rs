//! Field types for lofts and sheets.

use vxs_ir::limits::{counted, exceeded};
use vxs_ir::{Axis, Code, DVec3, Diagnostic, Profile, Section, Span};

use super::{Argument, Commas, FieldType, Middle, Points, Polygon, Radius, Scalar, Share, Triple};
use crate::eval::value::Value;
use crate::source::limits;

/// A loft's sections, each with where it was written.
pub(crate) struct Sections;
/// Rows of points.
pub(crate) struct Net;

vxs_ir::choice! {
    pub(crate) enum LoftAxis {
        X = "x",
        Y = "y",
        Z = "z",
        Path = "path",
    }
}

impl LoftAxis {
    pub(crate) fn axis(self) -> Option<Axis> {
        <Axis as vxs_ir::Choice>::ALL.get(self as usize).copied()
    }
}

impl FieldType for Sections {
    type Output = Vec<(Section, Span)>;
    const TAKES: &'static str = "a list: [(center=(x, y, z), size=(across, up), round=60%), …]";
    const COMMAS: Commas = Commas::List;

    fn read(argument: &Argument) -> Result<Self::Output, Diagnostic> {
        let items = several(argument, "a loft", "section", "a list of sections, in `[ ]`")?;
        items.iter().map(|item| Ok((section(item).map_err(|error| error.at(item.span))?, item.span))).collect()
    }
}

impl FieldType for Net {
    type Output = Vec<Vec<DVec3>>;
    const TAKES: &'static str = "a list of rows: [[(x, y, z), …], …]";
    const COMMAS: Commas = Commas::List;

    fn read(argument: &Argument) -> Result<Self::Output, Diagnostic> {
        let mut rows: Vec<Vec<DVec3>> = Vec::new();
        for item in several(argument, "a sheet", "row", "a list of rows, in `[ ]`")? {
            let row = several(&item, "a row", "point", "a row of points, in `[ ]`").and_then(|_| Points::read(&item));
            let row = row.map_err(|error| error.at(item.span))?;
            if let Some(first) = rows.first().filter(|first| first.len() != row.len()) {
                return Err(Code::OutOfRange
                    .error(format!("this row has {}, but the first has {}", counted(row.len(), "point"), first.len()))
                    .with_hint("all rows are equally long; to narrow a sheet to a tip, repeat one point")
                    .at(item.span));
            }
            rows.push(row);
        }
        Ok(rows)
    }
}

/// The items of a list of two or more.
fn several(argument: &Argument, whole: &str, noun: &str, wanted: &str) -> Result<Vec<Argument>, Diagnostic> {
    let Value::List(list) = &argument.value else { return Err(argument.value.mismatch(wanted)) };
    if list.items.len() < 2 {
        let message = format!("{whole} needs two {noun}s or more, but this has {}", list.items.len());
        return Err(Code::OutOfRange.error(message));
    }
    if list.items.len() > limits::SECTIONS {
        return Err(exceeded(&format!("{whole} has too many {noun}s"), limits::SECTIONS));
    }
    Ok(list.items.iter().enumerate().map(|(index, item)| argument.inner(item, argument.item_span(index))).collect())
}

fn section(item: &Argument) -> Result<Section, Diagnostic> {
    const FIELDS: [&str; 4] = ["center", "size", "round", "outline"];
    const EXAMPLE: &str =
        "a section is `(center=(8, 4, 0), size=(6, 4), round=60%)`, or has an `outline` in place of the size";
    let Value::Record(record) = &item.value else { return Err(item.value.mismatch("a section").with_hint(EXAMPLE)) };
    if let Some(unknown) = record.fields.keys().find(|name| !FIELDS.contains(&name.as_str())) {
        let near = vxs_ir::closest(unknown, FIELDS).map(|near| format!("did you mean `{near}`?"));
        let error = Code::UnknownField.error(format!("a section has no field `{unknown}`"));
        return Err(error.with_hint(near.unwrap_or(EXAMPLE.into())));
    }
    let [center, size, round, outline] = FIELDS.map(|name| Some(item.inner(record.fields.get(name)?, item.span)));
    let missing = |what: &str| Code::MissingField.error(format!("this section needs {what}")).with_hint(EXAMPLE);
    let center = <Triple<Middle>>::read(&center.ok_or_else(|| missing("`center`"))?)?.into();
    let profile = match (size, outline) {
        (Some(size), None) => {
            Profile::Rounded { size: self::size(&size)?, round: round.as_ref().map_or(Ok(0.0), <Share<100>>::read)? }
        }
        (None, Some(outline)) if round.is_none() => Profile::Outline(Polygon::read(&outline)?),
        (None, None) => return Err(missing("`size` or `outline`")),
        _ => {
            return Err(Code::DuplicateField
                .error("a section with an `outline` has no `size` or `round`")
                .with_hint(EXAMPLE));
        }
    };
    Ok(Section { center, profile })
}

/// A pair, or one number for both.
fn size(argument: &Argument) -> Result<[f64; 2], Diagnostic> {
    let [across, up] = match &argument.value {
        Value::Vector(pair) if pair.len() == 2 => [pair.part(0), pair.part(1)],
        other => [other.number().map_err(|_| other.mismatch("a size `(across, up)`"))?; 2],
    };
    let size = [Radius::read_in(across, argument.fineness)?, Radius::read_in(up, argument.fineness)?];
    if size.contains(&0.0) {
        return Err(Code::OutOfRange.error("a section's size cannot be 0").with_hint("for a tip, write `size=(1, 1)`"));
    }
    Ok(size)
}
