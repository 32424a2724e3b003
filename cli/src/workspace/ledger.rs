//! The ledger, which says what we last wrote to `rig.json` and the action logs, and from what.
//!
//! With it a call can tell our own files from ones that someone else has changed, and current files from stale ones,
//! without sculpting anything. Losing it costs one slow call.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use vxs_ir::interchange::action_log::{self, Entry, MOST_ENTRIES};
use vxs_ir::{Diagnostic, limits};
use vxs_lang::limits::SCRIPT_BYTES;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::state::{Kept, State};
use crate::system::files;

/// What the logs may take up when they are read back as a script. The rest of a script is left for the rig.
const MOST_SCRIPT_BYTES: u64 = (SCRIPT_BYTES - (4 << 20)) as u64;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Ledger {
    /// The hash of the script that the files were derived from.
    pub(super) script: u64,
    /// The hash of everything else that decided what it meant.
    pub(super) context: u64,
    /// The hash of `rig.json`'s text, without its white space.
    pub(super) rig: Option<u64>,
    /// Whether that file is known to have no keys but ours, so that it need not be parsed.
    #[serde(default)]
    pub(super) is_rig_plain: bool,
    /// By part.
    pub(super) logs: BTreeMap<String, LogRecord>,
}

/// A log as we wrote it. More entries can be added to this without reading the log.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct LogRecord {
    pub(super) bytes: u64,
    pub(super) count: usize,
    pub(super) hash: u64,
}

impl Ledger {
    /// A killed call can leave the tail of a longer ledger after the first line.
    pub(super) fn read(state: &State) -> Option<Self> {
        let bytes = files::read_plain(&state.to_read(Kept::Ledger), SCRIPT_BYTES).ok()?;
        serde_json::from_slice(bytes.split(|&byte| byte == b'\n').next()?).ok()
    }

    /// If this fails, the next call finds a ledger that is out of date, and checks the files against the script.
    pub(super) fn save(&self, state: &State) {
        state.overwrite(Kept::Ledger, format!("{}\n", serde_json::json!(self)).as_bytes());
    }

    /// Refuses logs that we could not read back. Each entry is read as one statement of a script.
    pub(super) fn check_size(&self) -> Result<(), Diagnostic> {
        /// An entry's line of JSON is at least this much longer than its statement without a part.
        const JSON_OVERHEAD: u64 = 18;
        let as_script = |(part, log): (&String, &LogRecord)| {
            let count = log.count as u64;
            (log.bytes + count * (" part=\"\"".len() + part.len()) as u64).saturating_sub(count * JSON_OVERHEAD)
        };
        if self.logs.values().map(|log| log.count).sum::<usize>() > MOST_ENTRIES {
            Err(action_log::too_long(format!("{} entries", limits::grouped(MOST_ENTRIES as u64))))
        } else if self.logs.iter().map(as_script).sum::<u64>() > MOST_SCRIPT_BYTES {
            Err(action_log::too_long(format!("{} MiB when read as a script", MOST_SCRIPT_BYTES >> 20)))
        } else {
            Ok(())
        }
    }
}

impl LogRecord {
    /// Its `bytes` are left at 0.
    pub(super) fn of(entries: &[Entry]) -> Self {
        Self::default().with(entries.iter().map(Entry::to_json))
    }

    /// For the text of a log that has one entry to a line, as ours do.
    pub(super) fn of_text(text: &str) -> Self {
        let lines = text.lines().map(|line| line.trim().trim_end_matches(','));
        Self {
            bytes: text.len() as u64,
            ..Self::default().with(lines.filter(|line| !matches!(*line, "" | "[" | "]" | "[]")))
        }
    }

    /// With some more entries, each given as its JSON.
    pub(super) fn with(mut self, entries: impl Iterator<Item = impl AsRef<str>>) -> Self {
        for json in entries {
            self.hash = self.hash.wrapping_add(xxh3_64_with_seed(json.as_ref().as_bytes(), self.count as u64));
            self.count += 1;
        }
        self
    }

    pub(super) fn has_same_entries(&self, other: &Self) -> bool {
        (self.count, self.hash) == (other.count, other.hash)
    }
}
