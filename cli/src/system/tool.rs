//! The three commands, which are one program.

use std::ffi::OsString;
use std::path::Path;
use std::sync::OnceLock;

/// As the first argument, it has the second stand for the program's name, which Windows gives no way to set.
#[doc(hidden)]
pub const CALLED_AS: &str = "--called-as";

/// Which of the three commands is running.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tool {
    Compiler,
    Static,
    Rig,
}

static RUNNING: OnceLock<Tool> = OnceLock::new();

impl Tool {
    /// The one that the program's name asks for.
    pub(crate) fn called(arguments: &mut Vec<OsString>) -> Self {
        if arguments.len() > 2 && arguments[1] == CALLED_AS {
            arguments.drain(..2);
        }
        let name = arguments.first().and_then(|path| Path::new(path).file_stem()).unwrap_or_default();
        [Self::Static, Self::Rig].into_iter().find(|tool| name == tool.name()).unwrap_or(Self::Compiler)
    }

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
