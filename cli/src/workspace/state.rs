//! A script's private files. They are in `.vxs-state` beside it, a folder that tells git to ignore it.

use std::cell::OnceCell;
use std::io;
use std::path::{Path, PathBuf};

use crate::pipeline::protected::STATE_FOLDER;
use crate::system::files::{self, with_suffix};

/// One of the files. Each is named after the script.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kept {
    Journal,
    Ledger,
    History,
    Refused,
    RefusedAt,
    Cache,
    Voxels,
    Solved,
}

/// Version 1 kept these files beside the script. Each comes with what it starts with, if it is ours.
const MOVED: [(Kept, &str); 4] =
    [(Kept::Journal, "\n{"), (Kept::Ledger, "{\""), (Kept::Refused, ""), (Kept::RefusedAt, "[")];
/// Its caches were there too. They start with a checksum or with JSON.
const OLD_CACHES: [Kept; 3] = [Kept::Cache, Kept::Voxels, Kept::Solved];

pub(crate) struct State {
    script: PathBuf,
    is_ready: OnceCell<()>,
}

impl Kept {
    fn suffix(self) -> &'static str {
        match self {
            Self::Journal => ".journal",
            Self::Ledger => ".ledger",
            Self::History => ".history",
            Self::Refused => ".refused",
            Self::RefusedAt => ".refused-at",
            Self::Cache => ".cache",
            Self::Voxels => ".voxels",
            Self::Solved => ".solved",
        }
    }
}

impl State {
    pub(super) fn of(script: &Path) -> Self {
        Self { script: script.into(), is_ready: OnceCell::new() }
    }

    /// Where a file is now. Reading moves nothing, since a refused call must change nothing.
    pub(super) fn to_read(&self, kept: Kept) -> PathBuf {
        self.unmoved(kept).unwrap_or_else(|| self.path(kept))
    }

    /// Where to write a file. This makes the folder, and moves the old files into it.
    pub(super) fn to_write(&self, kept: Kept) -> io::Result<PathBuf> {
        if self.is_ready.get().is_none() {
            self.make_ready()?;
            self.is_ready.get_or_init(|| ());
        }
        Ok(self.path(kept))
    }

    pub(super) fn forget(&self, kept: Kept) {
        files::cut_back(&self.to_read(kept), None);
    }

    /// Writes a file that can be made again. Its reader must notice a torn one.
    pub(super) fn overwrite(&self, kept: Kept, bytes: &[u8]) {
        let _ = self.to_write(kept).and_then(|path| files::overwrite(&path, bytes));
    }

    pub(super) fn path(&self, kept: Kept) -> PathBuf {
        let name = self.script.file_name().unwrap_or_default();
        with_suffix(&self.script.with_file_name(STATE_FOLDER).join(name), kept.suffix())
    }

    /// The file where version 1 kept it, unless there is one in the folder.
    pub(super) fn unmoved(&self, kept: Kept) -> Option<PathBuf> {
        let (_, start) = MOVED.iter().find(|(moved, _)| *moved == kept)?;
        let old = with_suffix(&self.script, kept.suffix());
        let is_ours = || start.as_bytes().starts_with(&files::start_of(&old, start.len() as u64));
        (old.is_file() && !self.path(kept).exists() && is_ours()).then_some(old)
    }

    fn make_ready(&self) -> io::Result<()> {
        crate::pipeline::protected::make_state_folder(files::folder_of(&self.script))?;
        for (kept, _) in MOVED {
            self.unmoved(kept).map_or(Ok(()), |old| std::fs::rename(old, self.path(kept)))?;
        }
        for old in OLD_CACHES.map(|kept| with_suffix(&self.script, kept.suffix())) {
            let start = files::start_of(&old, 8);
            if start.starts_with(b"[[") || start.len() == 8 && start.iter().all(u8::is_ascii_digit) {
                files::cut_back(&old, None);
            }
        }
        Ok(())
    }
}
