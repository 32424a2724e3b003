//! Field types for stamps.

use ecow::EcoString;
use vxs_ir::limits::counted;
use vxs_ir::{Code, Diagnostic, Span};

use super::{Argument, Commas, FieldKind, FieldType, Ink, items};

/// Strings of one length, each with where it was written.
pub(crate) struct Rows;
/// A list in which characters alternate with their inks.
pub(crate) struct Legend;
/// A string, which a flag gives literally.
pub(crate) struct Text;

impl FieldType for Rows {
    type Output = Vec<(EcoString, Span)>;
    const TAKES: &'static str = "a list: [\"row\", …]";
    const COMMAS: Commas = Commas::List;

    fn read(argument: &Argument) -> Result<Self::Output, Diagnostic> {
        let rows = items(argument, "a list of strings, in `[ ]`", |row| row.string().cloned())?;
        let width = |row: &EcoString| row.chars().count();
        let first = rows.first().map_or(0, width);
        if let Some(odd) = rows.iter().position(|row| width(row) != first) {
            let message =
                format!("row {} has {}, but the first has {first}", odd + 1, counted(width(&rows[odd]), "character"));
            return Err(Code::BadStamp
                .error(message)
                .with_hint("make the rows equally long; `.` is empty")
                .at(argument.item_span(odd)));
        }
        Ok(rows.into_iter().enumerate().map(|(index, row)| (row, argument.item_span(index))).collect())
    }
}

impl FieldType for Legend {
    type Output = Vec<(char, Ink)>;
    const TAKES: &'static str = "a list: [\"c\", #rrggbb, …]";
    const COMMAS: Commas = Commas::List;

    fn read(argument: &Argument) -> Result<Self::Output, Diagnostic> {
        let values = items(argument, "a list of characters and colours in turn", |item| Ok(item.clone()))?;
        let entry = |(index, pair): (usize, &[crate::eval::value::Value])| {
            let mut characters = pair[0].string().map(|text| text.chars()).unwrap_or("".chars());
            match (characters.next(), characters.next(), pair.get(1)) {
                (Some(character), None, Some(ink)) => {
                    Ok((character, Ink::of(ink).map_err(|error| error.at(argument.item_span(2 * index + 1)))?))
                }
                _ => Err(Code::BadStamp
                    .error("expected one character in quotes, and then its colour")
                    .with_hint("for example: legend=[\"o\", #ffffff, \"x\", #101010]")
                    .at(argument.item_span(2 * index))),
            }
        };
        values.chunks(2).enumerate().map(entry).collect()
    }
}

impl FieldType for Text {
    type Output = (EcoString, Span);
    const TAKES: &'static str = "a string";
    const KIND: FieldKind = FieldKind::Text;

    fn read(argument: &Argument) -> Result<Self::Output, Diagnostic> {
        argument.value.string().map(|text| (text.clone(), argument.span))
    }
}
