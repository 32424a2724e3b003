//! The three binaries.

use std::sync::OnceLock;

/// Which of the three binaries is running.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    Compiler,
    Static,
    Rig,
}

static RUNNING: OnceLock<Tool> = OnceLock::new();

impl Tool {
    pub(crate) fn start(self) {
        RUNNING.get_or_init(|| self);
    }

    pub(crate) fn running() -> Option<Self> {
        RUNNING.get().copied()
    }

    pub(crate) fn config_name(self) -> std::path::PathBuf {
        format!("{}.config.json", self.name()).into()
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Compiler => "vxs",
            Self::Static => "voxel",
            Self::Rig => "voxel-anim",
        }
    }
}
