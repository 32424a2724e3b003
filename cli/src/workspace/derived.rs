//! `rig.json` and the action logs, which are derived from the script for classic readers.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use vxs_ir::interchange::action_log::{self, Entry};
use vxs_ir::interchange::rig_json::RigFile;
use vxs_ir::{Diagnostic, Program};

use super::Workspace;
use crate::system::files::{self, Staged, io_error};

/// Changes to the derived files, prepared so that little can fail once the script has changed.
#[derive(Default)]
pub(crate) struct Update {
    staged: Vec<Staged>,
    log_append: Option<LogAppend>,
}

/// Entries to put before a log's closing bracket, in constant time.
struct LogAppend {
    path: PathBuf,
    file: File,
    offset: u64,
    old_tail: Vec<u8>,
    new_tail: String,
}

impl Update {
    /// Rewrites `rig.json` and every log.
    pub(crate) fn everything(workspace: &Workspace, program: &Program) -> Result<Self, Diagnostic> {
        let mut update = Self::rig(workspace, program)?;
        (0..program.rig().parts.len()).try_for_each(|part| update.rewrite_log(workspace, program, part))?;
        Ok(update)
    }

    /// Rewrites `rig.json`.
    pub(crate) fn rig(workspace: &Workspace, program: &Program) -> Result<Self, Diagnostic> {
        let mut update = Self::default();
        if workspace.is_rig() {
            let path = workspace.config.layout.rig();
            workspace.protected(&[]).check(&path)?;
            update.stage(&path, &RigFile::from_rig(program.rig()).to_json())?;
        }
        Ok(update)
    }

    /// Adds a part's last operation to its log, unless that is missing or damaged.
    pub(crate) fn last_operation(
        workspace: &Workspace,
        program: &Program,
        part: usize,
    ) -> Result<Option<Self>, Diagnostic> {
        let last = program.operations(part).len().saturating_sub(1);
        let entries = action_log::entries(program, part, last)?;
        let log_append = LogAppend::new(log_path(workspace, program, part)?, &entries, last == 0);
        Ok(log_append.is_some().then(|| Self { log_append, ..Self::default() }))
    }

    pub(crate) fn rewrite_log(
        &mut self,
        workspace: &Workspace,
        program: &Program,
        part: usize,
    ) -> Result<(), Diagnostic> {
        self.stage(&log_path(workspace, program, part)?, &action_log::to_json(&action_log::entries(program, part, 0)?))
    }

    pub(crate) fn commit(self) -> Result<(), Diagnostic> {
        if let Some(LogAppend { path, mut file, offset, old_tail, new_tail }) = self.log_append {
            files::replace_tail(&mut file, offset, &old_tail, new_tail.as_bytes())
                .map_err(|error| io_error("write", &path, &error))?;
        }
        self.staged.into_iter().try_for_each(Staged::commit)
    }

    fn stage(&mut self, path: &Path, text: &str) -> Result<(), Diagnostic> {
        if !files::holds(path, text.as_bytes()) {
            self.staged.push(Staged::with_bytes(path, text.as_bytes())?);
        }
        Ok(())
    }
}

impl LogAppend {
    /// Prepares an append. Returns `None` unless the log ends as a JSON list does, and its emptiness is as expected.
    fn new(path: PathBuf, entries: &[Entry], should_be_empty: bool) -> Option<Self> {
        const TAIL_BYTES: u64 = 64;
        let length = path.metadata().ok().filter(std::fs::Metadata::is_file)?.len();
        let mut file = File::options().read(true).write(true).open(&path).ok()?;
        let (start, mut tail) = (length.saturating_sub(TAIL_BYTES), Vec::new());
        file.seek(SeekFrom::Start(start)).and_then(|_| file.read_to_end(&mut tail)).ok()?;
        let content = tail.trim_ascii_end().strip_suffix(b"]")?.trim_ascii_end();
        if content.last() != Some(if should_be_empty { &b'[' } else { &b'}' }) {
            return None;
        }
        let separator = |index| if index == 0 && should_be_empty { "" } else { "," };
        let lines =
            entries.iter().enumerate().map(|(index, entry)| format!("{}\n  {}", separator(index), entry.to_json()));
        let (kept, new_tail) = (content.len(), lines.collect::<String>() + "\n]\n");
        Some(Self { path, file, offset: start + kept as u64, old_tail: tail.split_off(kept), new_tail })
    }
}

fn log_path(workspace: &Workspace, program: &Program, part: usize) -> Result<PathBuf, Diagnostic> {
    let layout = &workspace.config.layout;
    let path = layout.actions(&program.rig().parts[part].name);
    let rig: Vec<_> = workspace.is_rig().then(|| layout.rig()).into_iter().collect();
    workspace.protected(&rig).check(&path).map(|()| path)
}
