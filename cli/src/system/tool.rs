//! The three binaries.

/// Which of the three binaries is running.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    Compiler,
    Static,
    Rig,
}

impl Tool {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Compiler => "vxs",
            Self::Static => "voxel",
            Self::Rig => "voxel-anim",
        }
    }
}
