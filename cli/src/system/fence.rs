//! The folder that a call from the MCP server must stay within. Every read and write asks here first.

use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::OnceLock;

/// The folder that may be written, and the one that may be read: that, or the project around it.
static ROOTS: OnceLock<[PathBuf; 2]> = OnceLock::new();

pub(crate) fn raise(readable: &Path) -> io::Result<()> {
    _ = ROOTS.set([dunce::canonicalize(".")?, readable.into()]);
    Ok(())
}

pub(crate) fn is_up() -> bool {
    ROOTS.get().is_some()
}

pub(crate) fn readable() -> Option<&'static Path> {
    ROOTS.get().map(|[_, readable]| readable.as_path())
}

pub(crate) fn check(path: &Path) -> io::Result<()> {
    check_within(0, path)
}

pub(crate) fn check_read(path: &Path) -> io::Result<()> {
    check_within(1, path)
}

fn check_within(which: usize, path: &Path) -> io::Result<()> {
    match ROOTS.get() {
        Some(roots) if !encloses(&roots[which], &roots[0].join(path)) => {
            Err(io::Error::other("it is outside the root folder"))
        }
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
