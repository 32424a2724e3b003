//! The hash of every version of `rig.json` and of the action logs that we have written.
//!
//! A checkout can bring back any of them. The history tells such a file from one that someone else has changed, so that
//! it is neither backed up nor taken into the script.

use std::collections::HashSet;
use std::fs::File;
use std::io::Write;
use std::path::PathBuf;

use super::state::{Kept, State};
use crate::system::files;

/// Hashes that have just been added, and can be taken back if their files are not written.
pub(super) struct Noted {
    path: PathBuf,
    old_length: Option<u64>,
}

pub(super) fn read(state: &State) -> HashSet<u64> {
    let bytes = files::read_plain(&state.to_read(Kept::History), isize::MAX as usize).unwrap_or_default();
    String::from_utf8_lossy(&bytes).lines().filter_map(|line| u64::from_str_radix(line, 16).ok()).collect()
}

/// Call it before the files are written, so that a kill leaves none of them unknown.
pub(super) fn note(state: &State, hashes: &[u64]) -> Option<Noted> {
    let path = state.to_write(Kept::History).ok().filter(|_| !hashes.is_empty())?;
    let old_length = path.metadata().ok().map(|about| about.len());
    let lines: String = hashes.iter().map(|hash| format!("\n{hash:x}")).collect();
    let _ =
        files::open_private(&path, File::options().append(true)).and_then(|mut file| file.write_all(lines.as_bytes()));
    Some(Noted { path, old_length })
}

impl Noted {
    pub(super) fn take_back(&self) {
        files::cut_back(&self.path, self.old_length);
    }
}
