//! Changes that someone else has made to `rig.json` or an action log.
//!
//! Entries that were added at the end of a log go into the script, and keys that were added to `rig.json` are carried.
//! Any other change is kept in a backup, since we are about to write over it.

use serde_json::{Value, json};
use vxs_ir::interchange::action_log::Entry;
use vxs_ir::interchange::rig_json::RigFile;

use super::ledger::LogRecord;
use super::{Script, Workspace};
use crate::pipeline::classic_files::json_value;

impl Script {
    /// Whether we have written a `rig.json` or a log with this hash.
    pub(super) fn has_written(&self, hash: u64) -> bool {
        self.found.history(&self.state).contains(&hash)
    }

    pub(super) fn has_taken_in(&self, part: &str) -> bool {
        self.found.taken_in.contains(part)
    }

    /// Whether writing over a part's log would lose nothing.
    pub(super) fn accounts_for_log(&self, workspace: &Workspace, part: &str, log: &str) -> bool {
        let recorded = self.found.ledger.as_ref().and_then(|ledger| ledger.logs.get(part));
        let is_recorded = |log: &LogRecord| recorded.map_or(log.count == 0, |recorded| recorded.has_same_entries(log));
        // Parsing is slow, so it is left for a log whose lines are not as we wrote them.
        let as_lines = LogRecord::of_text(log);
        if is_recorded(&as_lines) || self.has_written(as_lines.hash) {
            return true;
        }
        let Some(json) = json_value(log) else { return false };
        let Ok(entries) = <Vec<Entry> as serde::Deserialize>::deserialize(&json) else { return false };
        let is_from_script = || {
            let own = self.found.entries_from_script(workspace, self.own_text(), part).unwrap_or_default();
            let has_grown = recorded.is_none_or(|recorded| entries.len() > recorded.count);
            if has_grown { own.starts_with(&entries) } else { own == entries }
        };
        says_no_more_than(&json, &json!(entries))
            && (self.has_taken_in(part) || is_recorded(&LogRecord::of(&entries)) || is_from_script())
    }

    /// Whether the script gives this `rig.json`. A first script was made from the file, and may have filled its gaps.
    pub(super) fn accounts_for_rig(&self, workspace: &Workspace, rig: &Value) -> bool {
        let Some(program) = self.found.program(workspace, self.own_text()) else { return false };
        let own = json!(RigFile::from_rig(program.rig()));
        says_no_more_than(rig, &own) && (!self.exists || says_no_more_than(&own, rig))
    }
}

/// Whether `other` holds everything that `json` does. A key with an empty or zero value is as good as none.
pub(super) fn says_no_more_than(json: &Value, other: &Value) -> bool {
    match (json, other) {
        (Value::Null, _) => true,
        (Value::Object(keys), Value::Object(_) | Value::Null) => {
            keys.iter().all(|(key, value)| says_no_more_than(value, &other[key]))
        }
        (Value::Array(items), Value::Array(others)) => {
            items.len() <= others.len() && items.iter().zip(others).all(|(item, other)| says_no_more_than(item, other))
        }
        (Value::Array(items), Value::Null) => items.iter().all(|item| says_no_more_than(item, other)),
        (Value::Number(number), Value::Number(_) | Value::Null) => number.as_f64() == other.as_f64().or(Some(0.0)),
        (Value::String(color), Value::String(other)) if color.starts_with('#') => color.eq_ignore_ascii_case(other),
        _ => json == other,
    }
}
