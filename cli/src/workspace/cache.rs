//! The cache beside a long script: the script abridged, so that a call need not evaluate all of it again.
//!
//! A cache is valid only for the exact script, imports, config and release that it was made from. Only modelling calls
//! read it, and losing it costs one slow call.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use vxs_lang::limits::SCRIPT_BYTES;
use vxs_lang::{Abridged, Lowered};
use xxhash_rust::xxh3::xxh3_64;

use super::{Script, Workspace};
use crate::system::files;

/// A script that would shrink by less than this is quick enough as it is.
const LEAST_SAVED_BYTES: usize = 4096;

#[derive(Serialize, Deserialize)]
pub(crate) struct Cache {
    /// The hash of the whole script.
    script: u64,
    /// The hash of the release, the options and the imports.
    context: u64,
    pub(crate) line_count: usize,
    spent: [u64; 4],
    #[serde(skip)]
    pub(crate) text: String,
}

fn path_for(script: &Path) -> PathBuf {
    super::beside(script, ".cache")
}

impl Cache {
    /// Reads the script's cache, if it is current. The file is a checksum, a line of JSON and the abridged text.
    pub(crate) fn read(script: &Script) -> Option<Self> {
        let stored = String::from_utf8(files::read_plain(&path_for(&script.path), SCRIPT_BYTES).ok()?).ok()?;
        let (checksum, rest) = stored.split_once('\n')?;
        let (header, text) = rest.split_once('\n').filter(|_| checksum.parse() == Ok(xxh3_64(rest.as_bytes())))?;
        let cache = Self { text: text.into(), ..serde_json::from_str(header).ok()? };
        (script.exists && cache.script == script.hash_with("")).then_some(cache)
    }

    /// Makes the cache for the script with `addition` appended. `lowered` is the evaluation of the addition after the
    /// script, or after `earlier`'s text. Returns `None` if a cache would be invalid, or would save too little.
    pub(crate) fn after(
        workspace: &Workspace,
        script: &Script,
        addition: &str,
        lowered: &Lowered,
        earlier: Option<&Self>,
        line_count: usize,
    ) -> Option<Self> {
        let Abridged { text, spent, .. } = lowered.abridged(earlier.map_or([0; 4], |earlier| earlier.spent))?;
        let cache = Self {
            script: script.hash_with(addition),
            context: workspace.setting.context_hash(),
            line_count,
            spent,
            text,
        };
        let is_worthwhile = cache.text.len() + LEAST_SAVED_BYTES <= script.file.text.len() + addition.len();
        (is_worthwhile && workspace.derives_files() && earlier.is_none_or(|earlier| earlier.context == cache.context))
            .then_some(cache)
    }

    /// Writes the cache in place, which is quicker than replacing the file. A partial write fails its checksum.
    pub(crate) fn save(&self, script: &Script) {
        let rest = format!("{}\n{}", serde_json::json!(self), self.text);
        let _ = files::overwrite(&path_for(&script.path), format!("{}\n{rest}", xxh3_64(rest.as_bytes())).as_bytes());
    }
}
