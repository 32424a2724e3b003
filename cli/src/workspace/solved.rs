//! The cache of a script's solved animations, so that a modelling call solves only those that it changes.
//!
//! Only modelling calls read it, and losing it costs one slow call.

use vxs_ir::Memo;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::state::{Kept, State};
use crate::pipeline::classic_files::MOST_BYTES;
use crate::system::{files, process};

/// Another build may solve differently, so it counts in the checksum.
fn checksum(json: &str) -> u64 {
    xxh3_64_with_seed(json.as_bytes(), xxh3_64(format!("{:?}", process::build_id()).as_bytes()))
}

/// The file is a checksum and a line of JSON.
pub(super) fn read(state: &State) -> Memo {
    let read = || {
        let stored = String::from_utf8(files::read_plain(&state.to_read(Kept::Solved), MOST_BYTES).ok()?).ok()?;
        let (_, json) = stored.split_once('\n').filter(|(sum, json)| sum.parse() == Ok(checksum(json)))?;
        serde_json::from_str(json).ok()
    };
    read().unwrap_or_default()
}

pub(super) fn save(state: &State, memo: &Memo) {
    let json = serde_json::to_string(memo).unwrap_or_default();
    state.overwrite(Kept::Solved, format!("{}\n{json}", checksum(&json)).as_bytes());
}
