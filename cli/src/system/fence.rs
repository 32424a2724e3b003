//! The folder that a call from the MCP server must stay within. Every read and write asks here first.

use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::OnceLock;

static ROOT: OnceLock<PathBuf> = OnceLock::new();

pub(crate) fn raise() -> io::Result<()> {
    dunce::canonicalize(".").map(|root| _ = ROOT.set(root))
}

pub(crate) fn is_up() -> bool {
    ROOT.get().is_some()
}

pub(crate) fn check(path: &Path) -> io::Result<()> {
    match ROOT.get() {
        Some(root) if !encloses(root, path) => Err(io::Error::other("it is outside the root folder")),
        _ => Ok(()),
    }
}

/// Whether a path from `root` stays within it, with links followed. The path need not exist yet.
pub(crate) fn encloses(root: &Path, path: &Path) -> bool {
    let whole = root.join(path);
    let existing = whole.ancestors().find(|above| above.symlink_metadata().is_ok());
    existing.is_some_and(|existing| {
        let mut rest = whole.components().skip(existing.components().count());
        dunce::canonicalize(existing).is_ok_and(|real| real.starts_with(root))
            && rest.all(|step| matches!(step, Component::Normal(_)))
    })
}
