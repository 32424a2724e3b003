//! The cache of a long script: the script abridged, so that a call need not evaluate all of it again. If the script
//! needs its voxels, they are kept in a second file.
//!
//! A cache is valid only for the exact script, imports, config and build of vxs that it was made from. Only modelling calls
//! read it, and losing it costs one slow call.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use vxs_ir::Snapshot;
use vxs_lang::limits::SCRIPT_BYTES;
use vxs_lang::{Abridged, Lowered, Resumption};
use xxhash_rust::xxh3::xxh3_64;

use super::state::Kept;
use super::{Script, Workspace};
use crate::system::files;

/// A script that would shrink by less than this is quick enough as it is.
const LEAST_SAVED_BYTES: usize = 4096;

#[derive(Serialize, Deserialize)]
pub(crate) struct Cache {
    /// The hash of the whole script.
    script: u64,
    /// The hash of the build, the options and the imports.
    context: u64,
    pub(crate) line_count: usize,
    spent: [u64; 4],
    /// The hash of the file of voxels, if there is one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    voxels: Option<u64>,
    #[serde(skip)]
    pub(crate) text: String,
    #[serde(skip)]
    pub(crate) snapshot: Option<Arc<Snapshot>>,
}

impl Cache {
    /// Reads the script's cache, if it is current. The file is a checksum, a line of JSON and the abridged text.
    pub(crate) fn read(script: &Script) -> Option<Self> {
        let stored =
            String::from_utf8(files::read_plain(&script.state.to_read(Kept::Cache), SCRIPT_BYTES).ok()?).ok()?;
        let (checksum, rest) = stored.split_once('\n')?;
        let (header, text) = rest.split_once('\n').filter(|_| checksum.parse() == Ok(xxh3_64(rest.as_bytes())))?;
        let cache = Self { text: text.into(), ..serde_json::from_str(header).ok()? };
        let mut cache = (script.exists && cache.script == script.hash_with("")).then_some(cache)?;
        if let Some(hash) = cache.voxels {
            let bytes = files::read_plain(&script.state.to_read(Kept::Voxels), SCRIPT_BYTES).ok();
            cache.snapshot = Some(Snapshot::from_bytes(&bytes.filter(|bytes| xxh3_64(bytes) == hash)?)?.into());
        }
        Some(cache)
    }

    /// What an evaluation after `earlier`, or of the whole script, goes on from. Voxels that were not kept are lost.
    pub(crate) fn resumption(earlier: Option<&Self>) -> Option<Resumption> {
        let Some(earlier) = earlier else { return Some(Resumption::default()) };
        earlier.snapshot.clone().map(|snapshot| Resumption { earlier: Some((snapshot, earlier.text.len())) })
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
            voxels: earlier.and_then(|earlier| earlier.voxels),
            text,
            snapshot: lowered.program()?.snapshot().cloned(),
        };
        if earlier.is_some_and(|earlier| earlier.snapshot.is_some() && cache.snapshot.is_none()) {
            return None;
        }
        let is_worthwhile = cache.text.len() + LEAST_SAVED_BYTES <= script.file.text.len() + addition.len()
            || cache.snapshot.as_ref().is_some_and(|snapshot| snapshot.is_costly());
        (is_worthwhile && workspace.derives_files() && earlier.is_none_or(|earlier| earlier.context == cache.context))
            .then_some(cache)
    }

    /// Writes the cache in place, which is quicker than replacing the file. A partial write fails its checksum.
    pub(crate) fn save(mut self, script: &Script) {
        if let Some(bytes) = self.snapshot.as_ref().map(|snapshot| snapshot.to_bytes()) {
            let hash = xxh3_64(&bytes);
            if self.voxels.replace(hash) != Some(hash) {
                script.state.overwrite(Kept::Voxels, &bytes);
            }
        }
        let rest = format!("{}\n{}", serde_json::json!(self), self.text);
        script.state.overwrite(Kept::Cache, format!("{}\n{rest}", xxh3_64(rest.as_bytes())).as_bytes());
    }
}
