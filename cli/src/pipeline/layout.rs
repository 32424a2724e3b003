//! Where a model's logs, meshes and pictures go.

use std::path::{Path, PathBuf};

use vxs_backend_mesh::VertexColors;

#[derive(Clone, Debug)]
pub(crate) struct Layout {
    /// The folder that the other paths are relative to.
    pub(crate) base: PathBuf,
    pub(crate) actions: String,
    pub(crate) preview: String,
    pub(crate) mesh: String,
    pub(crate) scene: String,
    pub(crate) rig: String,
    pub(crate) vertex_colors: VertexColors,
}

impl Layout {
    pub(crate) fn new(is_rig: bool, base: PathBuf) -> Self {
        let [actions, preview, mesh] = match is_rig {
            true => ["parts/{part}.actions.json", "parts/{part}.png", "meshes/{part}.glb"],
            false => ["actions.json", "model.png", "mesh.glb"],
        }
        .map(String::from);
        Self {
            base,
            actions,
            preview,
            mesh,
            scene: "scene/{view}.png".into(),
            rig: "rig.json".into(),
            vertex_colors: VertexColors::Linear,
        }
    }

    pub(crate) fn default_folder(script: &Path) -> PathBuf {
        let stem = script.file_stem().filter(|stem| !matches!(stem.to_str(), Some("." | "..")));
        Path::new("out").join(stem.unwrap_or("model".as_ref()))
    }

    pub(crate) fn actions(&self, part: &str) -> PathBuf {
        self.base.join(self.actions.replace("{part}", part))
    }

    pub(crate) fn preview(&self, part: &str) -> PathBuf {
        self.base.join(self.preview.replace("{part}", part))
    }

    pub(crate) fn mesh(&self, part: &str) -> PathBuf {
        self.base.join(self.mesh.replace("{part}", part))
    }

    pub(crate) fn scene(&self, view: &str) -> PathBuf {
        self.base.join(self.scene.replace("{view}", view))
    }

    pub(crate) fn rig(&self) -> PathBuf {
        self.base.join(&self.rig)
    }
}
