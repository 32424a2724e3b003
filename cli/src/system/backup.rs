//! Backups: `FILE.bak`, then `FILE.2.bak` and so on, so that no earlier one is lost.

use std::path::{Path, PathBuf};

use vxs_ir::Diagnostic;

use super::fence;
use super::files::{Staged, io_error, with_suffix};

/// Keeps some bytes as a backup of a file.
pub(crate) fn keep(file: &Path, bytes: &[u8]) -> Result<PathBuf, Diagnostic> {
    let name = free_name(file);
    Staged::with_bytes(&name, bytes)?.commit_durably().map(|()| name)
}

/// Makes a file its own backup, which needs no space on the disk. For a link, it is the link's target that moves.
pub(crate) fn set_aside(file: &Path) -> Result<PathBuf, Diagnostic> {
    let real = if file.is_symlink() { dunce::canonicalize(file).unwrap_or_else(|_| file.into()) } else { file.into() };
    let name = free_name(&real);
    fence::check(&real)
        .and_then(|()| std::fs::rename(&real, &name))
        .map_err(|error| io_error("write", &name, &error))
        .map(|()| name)
}

/// The workspace's lock keeps any other call from taking the same name.
fn free_name(file: &Path) -> PathBuf {
    let suffixes = [".bak".to_owned()].into_iter().chain((2..u64::MAX).map(|number| format!(".{number}.bak")));
    suffixes.map(|suffix| with_suffix(file, &suffix)).find(|name| name.symlink_metadata().is_err()).unwrap_or_default()
}
