//! Formats that are both read and written. Nothing else in this crate depends on them.

pub mod action_log;
pub mod game_json;
pub mod palette;
pub mod rig_json;
pub mod unknown_keys;
pub mod voxels;

mod mend;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct JsonError {
    pub message: String,
    /// The line, from 1.
    pub line: usize,
    /// The byte within that line, from 1.
    pub column: usize,
}

impl From<serde_json::Error> for JsonError {
    fn from(error: serde_json::Error) -> Self {
        let text = error.to_string();
        let message = text.rsplit_once(" at line ").map_or(text.as_str(), |(message, _)| message).to_owned();
        Self { message, line: error.line().max(1), column: error.column().max(1) }
    }
}
