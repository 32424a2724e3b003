//! Reading what the classic tool, or an orchestrator, left in a workspace.

use vxs_lang::ClassicModel;

use super::Workspace;
use crate::pipeline::classic_files::{add_logs, read_rig};
use crate::system::report::{Done, Report};

impl Workspace {
    /// The model that the config, `rig.json` and the action logs hold. Whatever had to be mended is reported.
    pub(crate) fn classic_model(&self, report: &mut Report) -> Done<ClassicModel> {
        let mut model = self.bare_model()?;
        add_logs(&mut model, &self.config.layout, self.is_rig(), report)?;
        Ok(model)
    }

    /// The config's volume and the rig in `rig.json` as it stands, without voxels.
    pub(crate) fn bare_model(&self) -> Done<ClassicModel> {
        let rig = if self.is_rig() { read_rig(&self.config.layout.rig())? } else { None };
        Ok(ClassicModel {
            size: Some(self.config.size),
            background: self.config.background,
            rig: rig.unwrap_or_default(),
            ..Default::default()
        })
    }
}
