//! Appending to the script, so that it keeps every byte and never holds half a line.

use std::cell::OnceCell;
use std::path::PathBuf;

use vxs_ir::Diagnostic;
use vxs_lang::limits::SCRIPT_BYTES;
use xxhash_rust::xxh3::Xxh3Default;

use super::found::Found;
use super::state::State;
use super::step::Step;
use crate::system::files::{self, Staged, Text, io_error, shown};

/// A write that stays within one page of a file is done whole or not at all, even if the process is killed.
const PAGE_BYTES: u64 = 4096;

pub(crate) struct Script {
    pub(crate) path: PathBuf,
    pub(crate) file: Text,
    pub(crate) exists: bool,
    /// How much of its text is on the disk. The rest was taken from the logs, and is saved with the next change.
    pub(super) saved_length: usize,
    /// Set while the disk has it in an older version of the language.
    pub(super) upgrade: Option<Upgrade>,
    pub(super) found: Found,
    pub(super) state: State,
    pub(super) hasher: OnceCell<Xxh3Default>,
}

/// An upgrade that is not on the disk yet.
pub(super) struct Upgrade {
    pub(super) old_bytes: Vec<u8>,
    pub(super) step: Step,
}

/// An append that can still be taken back.
pub(super) struct Appended {
    path: PathBuf,
    /// `None` if there was no script.
    old_length: Option<u64>,
}

impl Script {
    /// A script that is on the disk. `added` is the lines that it gains from its logs, each ending in `\n`.
    pub(super) fn saved(path: PathBuf, file: Text, found: Found, added: &str) -> Self {
        let mut script =
            Self { saved_length: file.text.len(), file, exists: true, found, ..Self::unsaved(path, String::new()) };
        if !added.is_empty() {
            script.file.text += &script.addition(added);
        }
        script
    }

    pub(crate) fn unsaved(path: PathBuf, text: String) -> Self {
        let file = Text { text, ..Text::default() };
        let state = State::of(&path);
        Self {
            path,
            file,
            exists: false,
            saved_length: 0,
            upgrade: None,
            found: Found::default(),
            state,
            hasher: OnceCell::new(),
        }
    }

    /// Its text without the lines that it gains from its logs.
    pub(super) fn own_text(&self) -> &str {
        if self.exists { &self.file.text[..self.saved_length] } else { &self.file.text }
    }

    /// The hash that its text would have with an addition.
    pub(crate) fn hash_with(&self, addition: &str) -> u64 {
        let mut hasher = self.hasher().clone();
        hasher.update(addition.as_bytes());
        hasher.digest()
    }

    fn hasher(&self) -> &Xxh3Default {
        self.hasher.get_or_init(|| {
            let mut hasher = Xxh3Default::new();
            hasher.update(self.file.text.as_bytes());
            hasher
        })
    }

    pub(crate) fn is_unterminated(&self) -> bool {
        !self.file.text.is_empty() && !self.file.text.ends_with(['\n', '\r'])
    }

    /// The text to append for `lines`, which end in `\n`. It starts on a new line, and uses the script's line ends.
    pub(crate) fn addition(&self, lines: &str) -> String {
        let start = if self.is_unterminated() { "\n" } else { "" };
        format!("{start}{lines}").replace('\n', vxs_lang::line_end(&self.file.text))
    }

    pub(crate) fn save(&self) -> Result<(), Diagnostic> {
        if self.exists && self.saved_length == self.file.text.len() { Ok(()) } else { self.append("").map(drop) }
    }

    /// Once this returns, the addition survives a power cut.
    pub(super) fn append(&self, addition: &str) -> Result<Appended, Diagnostic> {
        let encode = |text: &str| self.file.encoding.encode(text);
        let bytes = [encode(&self.file.text[self.saved_length..]), encode(addition)].concat();
        let failed = |error| io_error("write", &self.path, &error);
        let file = self.exists.then(|| files::open_to_change(&self.path)).transpose().map_err(failed)?;
        let old_length =
            file.as_ref().map(|file| file.metadata().map(|about| about.len())).transpose().map_err(failed)?;
        if old_length.unwrap_or(0) + bytes.len() as u64 > SCRIPT_BYTES as u64 {
            return Err(files::too_large(&shown(&self.path), SCRIPT_BYTES));
        }
        let appended = Appended { path: self.path.clone(), old_length };
        match file.zip(old_length).filter(|(_, length)| length % PAGE_BYTES + bytes.len() as u64 <= PAGE_BYTES) {
            Some((mut file, length)) => {
                let written = files::replace_tail(&mut file, length, &[], &bytes).and_then(|()| file.sync_data());
                written.map_err(failed).inspect_err(|_| appended.take_back())?;
            }
            None => {
                Staged::with_bytes(&self.path, &[self.file.to_bytes(), encode(addition)].concat())?.commit_durably()?
            }
        }
        Ok(appended)
    }
}

impl Appended {
    pub(super) fn take_back(&self) {
        files::cut_back(&self.path, self.old_length);
    }
}
