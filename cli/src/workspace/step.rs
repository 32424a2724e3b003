//! One change to a script, as the journal keeps it.

use serde::{Deserialize, Serialize};

use super::hunk::Hunk;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Step {
    /// The hash of the script's text before the step.
    pub(super) before: String,
    /// The hash after it. Older journals do not have it.
    #[serde(default)]
    pub(super) after: String,
    /// For a revision, the lines that it changed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) hunks: Vec<Hunk>,
    /// The lines that it added, each ending in `\n`. For a revision, the call in words.
    pub(super) lines: String,
    /// How many times the first line was already in the script. This tells the recorded line from a person's copy.
    pub(super) copies: usize,
    /// Whether the step also added a missing line end to the previous line.
    pub(super) ended_line: bool,
}
