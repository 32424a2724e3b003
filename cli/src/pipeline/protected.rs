//! The files that no output may replace, whoever names it.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use vxs_ir::{Code, Diagnostic};

use crate::system::files::{self, ending, shown};

/// The folder beside a script that holds its private files.
pub(crate) const STATE_FOLDER: &str = ".vxs-state";

/// Makes that folder in another, and has git leave it out.
pub(crate) fn make_state_folder(within: &Path) -> std::io::Result<()> {
    let ignore = within.join(STATE_FOLDER).join(".gitignore");
    crate::system::fence::check(&ignore)?;
    if !ignore.metadata().is_ok_and(|about| about.len() > 0) {
        std::fs::create_dir_all(within.join(STATE_FOLDER))?;
        files::overwrite(&ignore, b"*\n")?;
    }
    Ok(())
}

/// The files that a call reads, by their real paths.
#[derive(Default)]
pub(crate) struct Protected(HashSet<PathBuf>);

impl Protected {
    pub(crate) fn new(paths: impl IntoIterator<Item = PathBuf>) -> Self {
        Self(paths.into_iter().filter_map(|path| dunce::canonicalize(path).ok()).collect())
    }

    pub(crate) fn has(&self, path: &Path) -> bool {
        dunce::canonicalize(path).is_ok_and(|real| self.0.contains(&real))
    }

    /// Refuses a path that is, or links to, one of these files, a script or a script's private file.
    pub(crate) fn check(&self, path: &Path) -> Result<(), Diagnostic> {
        let real = dunce::canonicalize(path).unwrap_or_else(|_| path.into());
        let is_private = |path: &Path| path.components().any(|step| step.as_os_str() == STATE_FOLDER);
        let cause = if ending(path) == "vxs" || ending(&real) == "vxs" || starts_like_script(&real) {
            "it is a script"
        } else if self.0.contains(&real) {
            "this call reads it"
        } else if is_private(path) || is_private(&real) {
            "that folder holds the history of scripts"
        } else {
            return Ok(());
        };
        let error = Code::ProtectedFile.error(format!("refusing to write over {}: {cause}", shown(path)));
        Err(error.with_hint("choose another path"))
    }
}

fn starts_like_script(path: &Path) -> bool {
    matches!(files::start_of(path, 5)[..], [b'v', b'x', b's', b' ', b'1'..=b'9'])
}
