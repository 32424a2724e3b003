//! The solved animations beside a script, so that a modelling call solves only those that it changes.
//!
//! Only modelling calls read the file, and losing it costs one slow call.

use std::path::{Path, PathBuf};

use vxs_ir::Memo;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::pipeline::classic_files::MOST_BYTES;
use crate::system::files;

fn path_for(script: &Path) -> PathBuf {
    super::beside(script, ".solved")
}

/// Another release may solve differently, so it counts in the checksum.
fn checksum(json: &str) -> u64 {
    xxh3_64_with_seed(json.as_bytes(), xxh3_64_with_seed(env!("CARGO_PKG_VERSION").as_bytes(), 0))
}

/// The file is a checksum and a line of JSON.
pub(super) fn read(script: &Path) -> Memo {
    let read = || {
        let stored = String::from_utf8(files::read_plain(&path_for(script), MOST_BYTES).ok()?).ok()?;
        let (_, json) = stored.split_once('\n').filter(|(sum, json)| sum.parse() == Ok(checksum(json)))?;
        serde_json::from_str(json).ok()
    };
    read().unwrap_or_default()
}

pub(super) fn save(script: &Path, memo: &Memo) {
    let json = serde_json::to_string(memo).unwrap_or_default();
    let _ = files::overwrite(&path_for(script), format!("{}\n{json}", checksum(&json)).as_bytes());
}
