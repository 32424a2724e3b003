//! Stands in for the readers of FBX and OBJ in WebAssembly, where ufbx cannot be built.

use crate::base::{Code, Diagnostic};
use crate::interchange::voxels::codec::Input;

pub(super) mod fbx {
    pub(crate) use super::{refuse as read, refuse as skeleton};
}

pub(super) mod obj {
    use super::{Diagnostic, Input};
    use crate::interchange::voxels::meshes::scene::Scene;

    pub(crate) fn read(input: &mut Input) -> Result<Scene, Diagnostic> {
        super::refuse(input)
    }
}

pub(crate) fn refuse<T>(_: &mut Input) -> Result<T, Diagnostic> {
    Err(Code::UnknownFormat.error("FBX and OBJ cannot be read in WebAssembly").with_hint("use a .glb"))
}
