//! Scripts for models that came from elsewhere.

mod classic;
mod colors;
mod model;

pub use self::classic::ClassicModel;
pub use self::model::{print_model, slot_params};
use crate::syntax::{is_word, quoted};

/// A script with a comment on what it was imported from.
pub fn with_source(script: &str, file: &str, format: &str) -> String {
    script.replacen('\n', &format!("\n// Imported from {}: {format}.\n", file.escape_debug()), 1)
}

fn name(text: &str) -> String {
    if is_word(text) { text.into() } else { quoted(text) }
}

/// The shortest text that reads back as the same number.
fn number(value: f64) -> String {
    let plain = value.to_string();
    let scientific = format!("{value:e}");
    if plain.len() > 24 { scientific } else { plain }
}

fn vector(parts: &[f64]) -> String {
    format!("({})", parts.iter().copied().map(number).collect::<Vec<_>>().join(", "))
}

fn unless_zero(field: &str, parts: Option<[f64; 3]>) -> String {
    parts.filter(|&parts| parts != [0.0; 3]).map(|parts| format!(" {field}={}", vector(&parts))).unwrap_or_default()
}

fn handles(leaving: Option<[f64; 2]>, arriving: Option<[f64; 2]>) -> String {
    let given = [("out-handle", leaving), ("in-handle", arriving)].into_iter();
    given.filter_map(|(field, handle)| Some(format!(" {field}={}", vector(&handle?)))).collect()
}
