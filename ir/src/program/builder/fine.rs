//! The builder's parts with cells of their own.
//!
//! The measures in such a part's operations are in its own cells. What works on several parts at once sees its sample,
//! and is then carried over to those cells.

use super::{Builder, PartDraft};
use crate::base::{Code, Diagnostic, limits};
use crate::rig::PartId;
use crate::sculpt::Patch;
use crate::voxel::{Fineness, Grid, SPACE, Volume};

impl Builder {
    pub fn fineness(&self, part: PartId) -> Fineness {
        self.parts[part].part.fineness
    }

    pub fn set_fineness(&mut self, part: PartId, fineness: Fineness) -> Result<(), Diagnostic> {
        let framed = self.frames.values().filter(|draft| draft.frame.part == part).flat_map(|draft| &draft.operations);
        if let Some(first) =
            self.parts[part].operations.iter().chain(framed).next().filter(|_| fineness != self.fineness(part))
        {
            return Err(Code::Redefinition
                .error(format!("`{}` is sculpted already, so its `voxel` cannot change", self.parts[part].part.name))
                .with_note(first.origin.span, "sculpting begins here")
                .with_hint("give `voxel` where the part is first defined"));
        }
        self.parts[part].part.fineness = fineness;
        Ok(())
    }

    pub(super) fn has_fine_parts(&self) -> bool {
        self.parts().any(|part| part.fineness.is_fine())
    }

    /// The volume, counted in a part's cells.
    pub(super) fn volume_of(&self, part: PartId) -> Result<Volume, Diagnostic> {
        let fineness = self.fineness(part);
        let volume = self.volume.refined(fineness);
        if fineness.is_fine() && volume.clip().intersection(&SPACE) != volume.clip() {
            let limit = format!("{} voxels from it", limits::grouped((SPACE.end[0] / fineness.count()) as u64));
            return Err(limits::exceeded("the volume is too far from the origin for a part so fine", limit));
        }
        Ok(volume)
    }

    /// A part's voxels so far, in its own cells.
    pub(super) fn own_grid(&mut self, part: PartId) -> Result<&Grid, Diagnostic> {
        self.has_voxelised = true;
        let volume = self.volume_of(part)?;
        let PartDraft { operations, sculptor, .. } = &mut self.parts[part];
        sculptor.catch_up(operations, &volume, &self.usage)?;
        Ok(&sculptor.grid)
    }

    /// A part's voxels so far, in the model's cells.
    pub fn grid(&mut self, part: PartId) -> Result<&Grid, Diagnostic> {
        self.own_grid(part)?;
        let PartDraft { part: own, sculptor, sample, .. } = &mut self.parts[part];
        if own.fineness.is_fine() && sample.1 != sculptor.applied {
            sculptor.grid.charge(2000 * sculptor.grid.brick_count() as u64)?;
            *sample = (sculptor.grid.clone().sampled(own.fineness)?, sculptor.applied);
        }
        Ok(self.sculpted(part))
    }

    /// The same, as far as they have been worked out.
    pub(super) fn sculpted(&self, part: PartId) -> &Grid {
        let draft = &self.parts[part];
        if draft.part.fineness.is_fine() { &draft.sample.0 } else { &draft.sculptor.grid }
    }

    /// A change of a part's sample, for its own cells. Recolouring a cell of the sample keeps the fine shape in it.
    pub(super) fn refined(&mut self, part: PartId, patch: Patch) -> Result<Patch, Diagnostic> {
        let scales = [Fineness::default(), self.fineness(part)];
        if !scales[1].is_fine() {
            return Ok(patch);
        }
        self.metered(|this, meter| {
            let written = patch.written.resampled(scales)?.within(&this.parts[part].sculptor.grid, meter)?;
            Ok(Patch { cleared: patch.cleared.resampled(scales)?, written, source: None })
        })
    }
}
