//! The builder's remedies for parts that share cells.

use super::Builder;
use crate::base::{Diagnostic, Order, Origin};
use crate::geometry::Transform;
use crate::program::Lattice;
use crate::rig::{PartId, Rig};
use crate::sculpt::{Action, Operation, Patch};
use crate::voxel::{Grid, GridWriter, Reach};

impl Builder {
    /// Empties a part's cells where other parts have voxels, and `gap` layers around those. A source is
    /// never carved, so that a statement may name all the parts.
    pub fn carve_by(&mut self, part: PartId, sources: &[PartId], gap: u32, origin: &Origin) -> Result<(), Diagnostic> {
        if sources.contains(&part) {
            return self.apply_patches(vec![(part, Patch::default())], origin);
        }
        if self.is_passing_over() {
            return Ok(());
        }
        sources.iter().chain([&part]).try_for_each(|&part| self.grid(part).map(drop))?;
        let tool = self.carving_tool(sources, gap)?;
        let cleared = self.metered(|this, meter| tool.within(this.sculpted(part), meter))?;
        self.body.forget_shape();
        self.apply_patches(vec![(part, Patch { cleared, ..Patch::default() })], origin)
    }

    /// The same for a frame.
    pub fn carve_frame_by(
        &mut self,
        frame: usize,
        sources: &[PartId],
        gap: u32,
        origin: Origin,
    ) -> Result<(), Diagnostic> {
        if self.is_passing_over() {
            return Ok(());
        }
        sources.iter().try_for_each(|&part| self.grid(part).map(drop))?;
        let cleared = self.carving_tool(sources, gap)?;
        let patch = self.refined(self.frames[frame].frame.part, Patch { cleared, ..Patch::default() })?;
        self.metered(|_, meter| meter.charge(patch.cleared.bytes()))?;
        let action = Action::Patch(patch.into());
        self.sculpt_frame(frame, Operation { action, transform: Transform::default(), origin })
    }

    fn carving_tool(&mut self, sources: &[PartId], gap: u32) -> Result<Grid, Diagnostic> {
        self.metered(|this, meter| {
            (0..gap).try_fold(this.united(sources, meter)?, |tool, _| tool.dilated(Reach::Corners, meter))
        })
    }

    /// Has the parts of the finished model agree on the colour of each visible cell that they share at rest. The
    /// `winners` decide it, in order, and then the latest part.
    pub fn settle_z_fighting(&mut self, winners: Vec<PartId>, origin: Origin) {
        let (all, _) = self.z_fight_winners.get_or_insert((Vec::new(), origin));
        all.extend(winners);
    }

    pub(super) fn settle_overlaps(&mut self, rig: &Rig, faults: &mut Vec<Diagnostic>) {
        if let Some((winners, origin)) = self.z_fight_winners.clone() {
            faults.extend(self.agree(rig, &winners, &origin).err().map(|fault| fault.from_origin(&origin)));
        }
    }

    fn agree(&mut self, rig: &Rig, winners: &[PartId], origin: &Origin) -> Result<(), Diagnostic> {
        self.parts.ids().try_for_each(|part| self.grid(part).map(drop))?;
        let mut patches = Vec::new();
        for lattice in Lattice::all(rig, &rig.rest_pose(), |part| self.sculpted(part)) {
            let mut parts = lattice.aligned(|part| self.sculpted(part))?;
            let mut shown = Grid::default();
            parts.order_by_key(|own| winners.iter().position(|&part| part == own.part).map(std::cmp::Reverse));
            parts.iter().try_for_each(|own| shown.stamp(&own.grid, Some))?;
            for own in parts {
                let mut mine = own.grid.reader();
                let mut theirs = shown.reader();
                let mut written = GridWriter::new(1);
                for cell in own.grid.shared_surface(&shown, &shown) {
                    if let Some(material) = theirs.get(cell).filter(|&material| mine.get(cell) != Some(material)) {
                        written.set(own.back.cell(cell), material);
                    }
                }
                patches.push((own.part, Patch { written: written.finish()?, ..Patch::default() }));
            }
        }
        patches.retain(|(_, patch)| !patch.written.is_empty());
        self.apply_patches(patches, origin)
    }
}
