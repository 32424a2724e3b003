//! Appending to the script, so that it keeps every byte and never holds half a line.

use std::cell::OnceCell;
use std::fs::File;
use std::path::PathBuf;

use vxs_ir::Diagnostic;
use vxs_lang::limits::SCRIPT_BYTES;
use xxhash_rust::xxh3::Xxh3Default;

use crate::system::files::{self, Text, io_error, shown};

/// A write that stays within one page of a file is done whole or not at all, even if the process is killed.
const PAGE_BYTES: u64 = 4096;

pub(crate) struct Script {
    pub(crate) path: PathBuf,
    pub(crate) file: Text,
    /// Whether it is on the disk yet.
    pub(crate) exists: bool,
    hasher: OnceCell<Xxh3Default>,
}

/// An append that can still be taken back.
pub(crate) struct Appended {
    path: PathBuf,
    /// `None` if there was no script.
    old_length: Option<u64>,
}

impl Script {
    pub(super) fn new(path: PathBuf, file: Text, exists: bool) -> Self {
        Self { path, file, exists, hasher: OnceCell::new() }
    }

    /// A hasher that has already been fed the script's text. Clone it to hash the script with an addition.
    pub(super) fn hasher(&self) -> &Xxh3Default {
        self.hasher.get_or_init(|| {
            let mut hasher = Xxh3Default::new();
            hasher.update(self.file.text.as_bytes());
            hasher
        })
    }

    /// Whether its last line has no line end.
    pub(crate) fn is_unterminated(&self) -> bool {
        !self.file.text.is_empty() && !self.file.text.ends_with(['\n', '\r'])
    }

    /// The text to append for `lines`, which end in `\n`. It starts on a new line, and uses the script's line ends.
    pub(crate) fn addition(&self, lines: &str) -> String {
        let start = if self.is_unterminated() { "\n" } else { "" };
        format!("{start}{lines}").replace('\n', vxs_lang::line_end(&self.file.text))
    }

    /// Writes the script if it is not on the disk yet.
    pub(crate) fn save_if_new(&self) -> Result<(), Diagnostic> {
        if self.exists { Ok(()) } else { self.append("").map(drop) }
    }

    pub(crate) fn append(&self, addition: &str) -> Result<Appended, Diagnostic> {
        let bytes = self.file.encoding.encode(addition);
        let failed = |error| io_error("write", &self.path, &error);
        let mut file = self.exists.then(|| File::options().write(true).open(&self.path)).transpose().map_err(failed)?;
        let old_length =
            file.as_ref().map(|file| file.metadata().map(|about| about.len())).transpose().map_err(failed)?;
        if old_length.unwrap_or(self.file.text.len() as u64) + bytes.len() as u64 > SCRIPT_BYTES as u64 {
            return Err(files::too_large(&shown(&self.path), SCRIPT_BYTES));
        }
        match (&mut file, old_length) {
            (Some(file), Some(length)) if length % PAGE_BYTES + bytes.len() as u64 <= PAGE_BYTES => {
                files::replace_tail(file, length, &[], &bytes).map_err(failed)?;
            }
            _ => {
                drop(file);
                files::write(&self.path, &[self.file.to_bytes(), bytes].concat())?;
            }
        }
        Ok(Appended { path: self.path.clone(), old_length })
    }
}

impl Appended {
    /// Undoes the append. Shrinking a file needs no space, so this works on a full disk.
    pub(crate) fn take_back(self) {
        let _ = match self.old_length {
            Some(length) => File::options().write(true).open(&self.path).and_then(|file| file.set_len(length)),
            None => std::fs::remove_file(&self.path),
        };
    }
}
