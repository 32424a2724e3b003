//! A model and its problems as words and JSON, for the commands and the pages alike.

pub(crate) mod problem;
pub(crate) mod scene;
pub(crate) mod summary;

use serde_json::{Value, json};
use vxs_lang::Parameter;

/// Each is a `Param` of `viewer/types.d.ts`.
pub(crate) fn params(parameters: &[Parameter]) -> Value {
    let param = |Parameter { name, value, min, max, choices, has_decimal_point }: &Parameter| json!({ "name": name, "value": value, "min": min, "max": max, "choices": choices, "hasDecimalPoint": has_decimal_point });
    parameters.iter().map(param).collect()
}

/// A file without its folders, which a page does not show and which may tell a stranger who made it.
pub(crate) fn short_name(file: &str) -> &str {
    let name = std::path::Path::new(file).file_name().and_then(|name| name.to_str());
    name.filter(|_| !file.starts_with("std/")).unwrap_or(file)
}
