//! The one way that a command writes and removes files.
//!
//! A command claims each path, and then gives it its bytes. Nothing on the disk changes until the commit, so a call that
//! is refused leaves every file as it was.

use std::collections::HashSet;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use vxs_ir::{Code, Diagnostic};

use super::authorship;
use super::protected::Protected;
use crate::system::files::{self, Staged, shown};
use crate::system::report::Report;
use crate::system::{backup, fence};

/// Small files wait in memory, so that an interrupted call leaves no temporary files. Larger ones wait on the disk.
const MOST_HELD_FOR_ONE: usize = 1 << 20;
const MOST_HELD: usize = 64 << 20;
static HELD_BYTES: AtomicUsize = AtomicUsize::new(0);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Replaces {
    /// The user has named the file.
    Anything,
    /// We have named it, so it replaces only what vxs wrote.
    OurOwn,
    /// A workspace must write it. Whatever vxs did not write becomes a backup.
    WithBackup,
}

/// The files that one model, or one step of a call, is going to write and to remove.
#[derive(Default)]
pub(crate) struct Outputs {
    paths: Vec<PathBuf>,
    pending: Mutex<Vec<(PathBuf, Pending)>>,
    backups: Vec<Backup>,
    stale: Vec<PathBuf>,
}

/// Outputs that have been checked and are on the disk under other names, so that little can still fail.
#[derive(Default)]
pub(crate) struct Prepared {
    staged: Vec<Staged>,
    backups: Vec<Backup>,
    stale: Vec<PathBuf>,
}

/// The names of the files that a commit has removed.
pub(crate) struct Removed(Vec<String>);

enum Pending {
    Held(Held),
    Staged(Staged),
}

/// A file to keep, and what the warning about it says.
struct Backup {
    path: PathBuf,
    reason: &'static str,
    hint: String,
}

/// Bytes that count towards [`MOST_HELD`] for as long as they live.
struct Held(Vec<u8>);

impl Outputs {
    /// Says that a file will be written, or refuses it. Claim before any slow work.
    pub(crate) fn claim(&mut self, path: &Path, replaces: Replaces, protected: &Protected) -> Result<(), Diagnostic> {
        fence::check(path).map_err(|error| files::io_error("write", path, &error))?;
        protected.check(path)?;
        let is_foreign =
            || path.metadata().is_ok_and(|about| about.len() > 0 && about.is_file()) && !authorship::is_ours(path);
        match replaces {
            Replaces::OurOwn if is_foreign() => {
                let message = format!("refusing to write over {}: vxs did not write it as it is", shown(path));
                return Err(Code::ProtectedFile.error(message).with_hint("move or delete it, or choose another --out"));
            }
            Replaces::WithBackup if is_foreign() => {
                self.back_up(path, "was not written by vxs", "the config can give the new file another path".into());
            }
            _ => {}
        }
        self.paths.push(path.into());
        Ok(())
    }

    /// Claims a file and gives it its bytes. Whoever wrote the same bytes loses nothing.
    pub(crate) fn add(
        &mut self,
        path: &Path,
        bytes: &[u8],
        replaces: Replaces,
        protected: &Protected,
    ) -> Result<(), Diagnostic> {
        self.claim(path, if files::holds(path, bytes) { Replaces::Anything } else { replaces }, protected)?;
        self.put(path, bytes)
    }

    /// Gives a claimed file its bytes. A file that has them already is left untouched.
    pub(crate) fn put(&self, path: &Path, bytes: &[u8]) -> Result<(), Diagnostic> {
        self.stream(path, bytes.len(), |out| out.write_all(bytes))
    }

    /// Like `put`, for at least `length` bytes that are made as they are written.
    pub(crate) fn stream(
        &self,
        path: &Path,
        length: usize,
        fill: impl Fn(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), Diagnostic> {
        if files::holds_output(path, &fill) {
            return Ok(());
        }
        let pending = if length <= MOST_HELD_FOR_ONE && HELD_BYTES.load(Relaxed) < MOST_HELD {
            let mut bytes = Vec::with_capacity(length);
            fill(&mut bytes).map_err(|error| files::io_error("write", path, &error))?;
            HELD_BYTES.fetch_add(bytes.len(), Relaxed);
            Pending::Held(Held(bytes))
        } else {
            Pending::Staged(Staged::of_length(path, length, fill)?)
        };
        self.pending.lock().unwrap_or_else(PoisonError::into_inner).push((path.into(), pending));
        Ok(())
    }

    /// Has what is at a path kept as a backup, with a warning. `reason` follows the file's name in it.
    pub(crate) fn back_up(&mut self, path: &Path, reason: &'static str, hint: String) {
        self.backups.push(Backup { path: path.into(), reason, hint });
    }

    /// Has a file of ours removed, unless the call reads or writes it.
    pub(crate) fn remove(&mut self, path: PathBuf) {
        self.stale.push(path);
    }

    /// Has a file that we no longer make removed, if vxs wrote it.
    pub(crate) fn retire(&mut self, path: PathBuf) {
        if !path.is_symlink() && authorship::is_ours(&path) {
            self.remove(path);
        }
    }

    pub(crate) fn names(&self) -> Vec<String> {
        self.paths.iter().map(|path| shown(path)).collect()
    }

    pub(crate) fn append(&mut self, other: Self) {
        self.paths.extend(other.paths);
        self.backups.extend(other.backups);
        self.stale.extend(other.stale);
        let pending = self.pending.get_mut().unwrap_or_else(PoisonError::into_inner);
        pending.extend(other.pending.into_inner().unwrap_or_else(PoisonError::into_inner));
    }

    /// `protected` has what every model of the call has read.
    pub(crate) fn prepare(mut self, protected: &Protected) -> Result<Prepared, Diagnostic> {
        let mut places = HashSet::new();
        for path in &self.paths {
            if protected.has(path) {
                protected.check(path)?;
            }
            if !places.insert(place_of(path)) {
                let error = Code::ProtectedFile.error(format!("two outputs would both go to {}", shown(path)));
                return Err(error.with_hint("choose another path for one of them"));
            }
        }
        if !self.stale.is_empty() {
            let written = Protected::new(self.paths);
            self.stale.retain(|path| !protected.has(path) && !written.has(path));
            self.stale.sort();
            self.stale.dedup();
        }
        let stage = |(path, pending): (PathBuf, Pending)| match pending {
            Pending::Held(held) => Staged::of_length(&path, held.0.len(), |out| out.write_all(&held.0)),
            Pending::Staged(staged) => Ok(staged),
        };
        let pending = self.pending.into_inner().unwrap_or_else(PoisonError::into_inner);
        let staged = pending.into_iter().map(stage).collect::<Result<_, _>>()?;
        Ok(Prepared { staged, backups: self.backups, stale: self.stale })
    }

    pub(crate) fn commit(self, protected: &Protected, report: &mut Report) -> Result<Removed, Diagnostic> {
        self.prepare(protected)?.commit(report)
    }
}

impl Removed {
    pub(crate) fn say(&self, report: &mut Report) {
        if !self.0.is_empty() {
            report.say(format!("removed what is no longer made: {}", vxs_ir::limits::listed(&self.0)));
            report.set("removedFiles", &self.0);
        }
    }
}

impl Prepared {
    /// Warns of each backup that it makes.
    pub(crate) fn commit(self, report: &mut Report) -> Result<Removed, Diagnostic> {
        for Backup { path, reason, hint } in self.backups {
            let kept = backup::set_aside(&path)?;
            let message = format!("{} {reason}, so it is kept as {}", shown(&path), shown(&kept));
            report.add_unplaced(Code::ForeignChange.warning(message).with_hint(hint));
        }
        // The main file comes first, and goes in last, so that a program that watches it finds the others there.
        self.staged.into_iter().rev().try_for_each(Staged::commit)?;
        self.stale.iter().for_each(|path| files::cut_back(path, None));
        Ok(Removed(self.stale.iter().filter(|path| !path.exists()).map(|path| shown(path)).collect()))
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        HELD_BYTES.fetch_sub(self.0.len(), Relaxed);
    }
}

/// The same text for any two paths that may be one file, on a system that ignores letter case too.
fn place_of(path: &Path) -> String {
    let real = dunce::canonicalize(path)
        .or_else(|_| {
            dunce::canonicalize(files::folder_of(path)).map(|real| real.join(path.file_name().unwrap_or_default()))
        })
        .or_else(|_| std::path::absolute(path));
    shown(real.as_deref().unwrap_or(path)).to_lowercase()
}

/// Refuses a file that the user has named, unless its ending is one of those that `content` may have.
pub(crate) fn check_ending(path: &Path, content: &str, endings: &[&str]) -> Result<(), Diagnostic> {
    let ending = files::ending(path);
    if endings.contains(&ending.as_str()) || files::is_stream(path) {
        return Ok(());
    }
    let cause = if ending.is_empty() { "has no ending".into() } else { format!("ends in .{ending}") };
    let error = Code::UnknownFormat.error(format!("{} {cause}, but it would hold {content}", shown(path)));
    let usual: Vec<_> = endings.iter().filter(|ending| !ending.is_empty()).map(|ending| format!(".{ending}")).collect();
    Err(error.with_hint(format!("give it one of the endings {}", usual.join(", "))))
}
