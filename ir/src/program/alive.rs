//! Brings a model to life: its bends, cloth, ropes, water and particles become parts, joints and keys.

use std::borrow::Cow;

use super::model::{Model, Program};
use crate::animate::Workshop;
use crate::base::{Diagnostic, Origin};
use crate::rig::{Animation, PartId, PieceKind};
use crate::voxel::Grid;

/// What one statement adds to a model that is alive.
#[derive(Clone, Debug)]
pub struct Cost {
    pub verb: &'static str,
    pub origin: Origin,
    pub parts: Vec<PartId>,
    /// The parts whose voxels those take the place of.
    pub replaced: Vec<PartId>,
    pub keys: usize,
}

#[doc(hidden)]
impl Model {
    /// The model with its pieces, and with their keys in the clips that `plays` chooses. The parts, joints and animations that
    /// it had keep their indices. Without particles, each emitter is a marker.
    pub fn alive(&self, plays: impl Fn(&Animation) -> bool, has_particles: bool) -> Result<Cow<'_, Self>, Diagnostic> {
        let life = &self.program.life;
        if !life.makes_pieces() {
            return Ok(Cow::Borrowed(self));
        }
        let animations = self.rig().animations.iter().enumerate();
        let clips = animations.filter(|(_, clip)| clip.period_ms > 0 && plays(clip)).map(|(index, _)| index);
        let mut workshop = self.workshop(clips.collect());
        life.make(&mut workshop, has_particles)?;
        workshop.rig.animations.iter_mut().filter(|clip| plays(clip)).for_each(|clip| clip.is_lively = false);
        let interior = self.program.interior.clone();
        let sculpted = Some((self.count(), self.bounds()));
        let program = Program { sculpted, interior, ..self.program.bare(workshop.rig) };
        Ok(Cow::Owned(Self { program, grids: workshop.grids, frames: self.frames.clone() }))
    }

    /// The same, in full.
    pub fn fully_alive(&self) -> Result<Cow<'_, Self>, Diagnostic> {
        self.alive(|_| true, true)
    }

    /// The model as the lints of clips should see it, if that differs: with its bends cut up under their own names, and
    /// without what only a simulation can place.
    pub(crate) fn rigid(&self) -> Option<Self> {
        let life = &self.program.life;
        let mut workshop =
            (!life.bends.is_empty() || life.loose_parts().next().is_some()).then(|| self.workshop(Vec::new()))?;
        life.cut_bends(&mut workshop).ok()?;
        let Workshop { mut rig, mut grids, .. } = workshop;
        life.loose_parts().for_each(|part| grids[part] = Grid::default());
        for bend in &life.bends {
            for (segment, joints) in &bend.segments {
                rig.parts[*segment].name = rig.parts[bend.part].name.clone();
                (0..3).for_each(|i| rig.joints[joints[i]].name = rig.joints[bend.leaders[i]].name.clone());
            }
        }
        Some(Self { program: Program { rig, ..self.program.clone() }, grids, frames: self.frames.clone() })
    }

    /// What each statement of life adds to `alive`, which is this model brought to life.
    pub fn costs(&self, alive: &Self) -> Vec<Cost> {
        let rig = alive.rig();
        let cost = |(verb, origin): &(&'static str, Origin)| {
            let is_its = |&part: &PartId| rig.parts[part].piece.is_some() && rig.parts[part].origin == *origin;
            let parts = Vec::from_iter(rig.part_ids().filter(is_its));
            let owners =
                parts.iter().filter(|&&part| !rig.is_piece(part, PieceKind::Particle)).map(|&part| rig.owner(part));
            let replaced = std::collections::BTreeSet::from_iter(owners).into_iter().collect();
            let tracks = rig.animations.iter().flat_map(|animation| rig.driven(animation));
            let own = tracks.filter(|(track, joint)| {
                track.keys[0].origin == *origin || joint.origin == *origin && joint.followers.is_empty()
            });
            Cost { verb, origin: origin.clone(), parts, replaced, keys: own.map(|(track, _)| track.keys.len()).sum() }
        };
        self.program.life.statements.iter().map(cost).filter(|cost| cost.keys > 0 || !cost.parts.is_empty()).collect()
    }

    fn workshop(&self, clips: Vec<usize>) -> Workshop {
        let metre = self.program.volume.voxels_per_metre.unwrap_or(16.0);
        Workshop::new(self.rig().clone(), self.grids.clone(), clips, metre)
    }
}
