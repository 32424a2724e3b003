//! What the last build read and wrote, so that the next can skip what has not changed. Losing it only costs time.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use vxs_backend_render::Thumbnail;
use vxs_ir::Diagnostic;
use xxhash_rust::xxh3::xxh3_64;

use super::Entries;
use crate::pipeline::project::Project;
use crate::pipeline::protected::{STATE_FOLDER, make_state_folder};
use crate::system::files::{self, io_error, shown};
use crate::system::watch::{Stamp, stamp};

const MOST_BYTES: usize = 256 << 20;

#[derive(Default, Deserialize, Serialize)]
pub(super) struct Record {
    /// A hash of the program, the folders and the flags.
    key: u64,
    entries: Entries,
    /// A hash of what the contact sheet shows, and its stamp.
    sheet: Option<(u64, Stamp)>,
    /// The outputs of its entries. They are known as ours even where the key has changed.
    #[serde(skip)]
    written: HashMap<PathBuf, Stamp>,
    #[serde(skip)]
    is_for_this_build: bool,
}

/// One source. Its paths are absolute.
#[derive(Clone, Default, Deserialize, PartialEq, Serialize)]
pub(super) struct Entry {
    pub(super) inputs: Vec<(PathBuf, Stamp)>,
    pub(super) outputs: Vec<(PathBuf, Stamp)>,
    /// What the index says of it. A module has nothing there.
    pub(super) listing: Option<serde_json::Value>,
    /// Each with its label.
    pub(super) thumbnails: Vec<(String, u64)>,
    pub(super) warning_count: usize,
}

fn folder(project: &Project) -> PathBuf {
    project.real_root.join(STATE_FOLDER).join("build")
}

fn thumbnail_path(project: &Project, hash: u64) -> PathBuf {
    folder(project).join(format!("{hash:016x}"))
}

impl Record {
    pub(super) fn read(project: &Project, key: &dyn std::fmt::Debug) -> Self {
        // A failure shows when the first thumbnail is kept.
        let _ = make_state_folder(&project.real_root).and_then(|()| std::fs::create_dir_all(folder(project)));
        let bytes = files::read_plain(&folder(project).join("record.json"), MOST_BYTES).unwrap_or_default();
        let mut record: Self = serde_json::from_slice(&bytes).unwrap_or_default();
        record.written = record.entries.values().flat_map(|entry| entry.outputs.iter().cloned()).collect();
        let key = xxh3_64(format!("{key:?}").as_bytes());
        let is_whole = |entry: &Entry| entry.thumbnails.iter().all(|(_, hash)| thumbnail_path(project, *hash).exists());
        record.entries.retain(|_, entry| is_whole(entry));
        Self { is_for_this_build: record.key == key, key, ..record }
    }

    /// The entries of those sources whose files are all as they were.
    pub(super) fn current_entries(&self, sources: &[PathBuf]) -> Entries {
        let mut stamps = HashMap::new();
        let known =
            sources.iter().filter(|_| self.is_for_this_build).filter_map(|source| self.entries.get_key_value(source));
        let current = known.filter(|(_, entry)| {
            entry
                .inputs
                .iter()
                .chain(&entry.outputs)
                .all(|(path, then)| *stamps.entry(path).or_insert_with(|| stamp(path)) == *then)
        });
        current.map(|(source, entry)| (source.clone(), entry.clone())).collect()
    }

    /// Whether a file is just as the last build left it.
    pub(super) fn wrote(&self, path: &Path) -> bool {
        self.written.get(path).is_some_and(|then| then.is_some() && *then == stamp(path))
    }

    pub(super) fn has_sheet(&self, key: u64, path: &Path) -> bool {
        self.is_for_this_build && self.sheet == Some((key, stamp(path)))
    }

    pub(super) fn keep_thumbnail(project: &Project, thumbnail: &Thumbnail) -> Result<u64, Diagnostic> {
        let bytes = thumbnail.to_bytes();
        let path = thumbnail_path(project, xxh3_64(&bytes));
        if !files::holds(&path, &bytes) {
            files::write(&path, &bytes)?;
        }
        Ok(xxh3_64(&bytes))
    }

    pub(super) fn thumbnail(project: &Project, hash: u64) -> Result<Thumbnail, Diagnostic> {
        let path = thumbnail_path(project, hash);
        Thumbnail::from_bytes(&files::read_plain(&path, MOST_BYTES)?).ok_or_else(|| {
            files::cut_back(&path, None);
            io_error("read", &path, &std::io::ErrorKind::InvalidData.into()).with_hint("build again")
        })
    }

    pub(super) fn replace(&self, project: &Project, entries: Entries, sheet: Option<(u64, PathBuf)>) {
        let sheet = sheet.map(|(key, path)| (key, stamp(&path)));
        if self.is_for_this_build && (&self.entries, self.sheet) == (&entries, sheet) {
            return;
        }
        let hashes = |entries: &Entries| {
            HashSet::<u64>::from_iter(entries.values().flat_map(|own| &own.thumbnails).map(|own| own.1))
        };
        hashes(&self.entries)
            .difference(&hashes(&entries))
            .for_each(|&gone| files::cut_back(&thumbnail_path(project, gone), None));
        if let Ok(bytes) = serde_json::to_vec(&Self { key: self.key, entries, sheet, ..Self::default() }) {
            let _ = files::write(&folder(project).join("record.json"), &bytes);
        }
    }
}

impl Entry {
    pub(super) fn output_names(&self) -> Vec<String> {
        self.outputs.iter().map(|(path, _)| shown(path)).collect()
    }

    pub(super) fn input_paths(&self) -> Vec<PathBuf> {
        self.inputs.iter().map(|(path, _)| path.clone()).collect()
    }
}
