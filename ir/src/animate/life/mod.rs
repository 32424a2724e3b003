//! Cloth, ropes, water and particles.
//!
//! A model keeps each as the one part that its author wrote. Only when it is to be shown or exported is that part cut into
//! rigid pieces, whose motion is simulated and stored as ordinary joints and keys.

mod bend;
mod cloth;
mod particles;
mod rope;
mod water;
mod wind;
mod workshop;

use glam::DVec3;

pub(crate) use self::bend::Bend;
pub use self::cloth::Cloth;
pub use self::particles::Emitter;
pub use self::rope::Rope;
pub use self::water::Swell;
pub(super) use self::wind::Air;
pub use self::wind::Wind;
pub(crate) use self::workshop::Workshop;
use crate::base::{Diagnostic, Origin};
use crate::rig::{Animation, PartId};
use crate::voxel::MaterialId;

/// In metres a second, each second.
const GRAVITY: f64 = 9.81;

#[derive(Clone, Debug, Default)]
pub(crate) struct Life {
    pub(crate) bends: Vec<Bend>,
    pub(crate) cloths: Vec<Cloth>,
    pub(crate) ropes: Vec<Rope>,
    pub(crate) swells: Vec<Swell>,
    pub(crate) emitters: Vec<Emitter>,
    pub(crate) winds: Vec<Wind>,
    /// The statements whose cost is reported, each with its verb.
    pub(crate) statements: Vec<(&'static str, Origin)>,
}

impl Life {
    pub(crate) fn makes_pieces(&self) -> bool {
        !(self.bends.is_empty() && self.emitters.is_empty()) || self.loose_parts().next().is_some()
    }

    /// The parts whose place in a clip is known only once it has been simulated.
    pub(crate) fn loose_parts(&self) -> impl Iterator<Item = PartId> {
        let cloths = self.cloths.iter().map(|cloth| cloth.part);
        cloths.chain(self.ropes.iter().map(|rope| rope.part)).chain(self.swells.iter().map(|swell| swell.part))
    }

    pub(crate) fn materials(&mut self) -> impl Iterator<Item = &mut MaterialId> {
        let tones = self.ropes.iter_mut().flat_map(|rope| &mut rope.tones);
        let foams = self.swells.iter_mut().flat_map(|swell| &mut swell.foam);
        tones.chain(foams).chain(self.emitters.iter_mut().flat_map(|emitter| &mut emitter.colors))
    }

    /// Whether it moves something in an animation, even if no joint does.
    pub(crate) fn stirs(&self, index: usize, animation: &Animation) -> bool {
        let is_windy = !Air::of(&self.winds, index, animation).is_still();
        is_windy && !(self.cloths.is_empty() && self.ropes.is_empty())
            || self.swells.iter().any(|swell| acts_in(swell.animation, index))
            || self.emitters.iter().any(|emitter| emitter.emits_in(index, animation))
    }

    /// Each comes after those that may carry it.
    pub(crate) fn make(&self, workshop: &mut Workshop, has_particles: bool) -> Result<(), Diagnostic> {
        self.cut_bends(workshop)?;
        water::make(&self.swells, workshop)?;
        let carries = |rope: &&Rope| {
            self.cloths.iter().any(|cloth| workshop.rig.lineage(cloth.part).any(|part| part == rope.part))
        };
        let (lines, others): (Vec<_>, Vec<_>) = self.ropes.iter().partition(carries);
        lines.into_iter().try_for_each(|rope| rope.make(&self.winds, workshop))?;
        cloth::make(&self.cloths, &self.winds, workshop)?;
        others.into_iter().try_for_each(|rope| rope.make(&self.winds, workshop))?;
        for emitter in &self.emitters {
            if has_particles { emitter.make(&self.winds, workshop)? } else { emitter.mark(workshop) }
        }
        Ok(())
    }

    pub(crate) fn cut_bends(&self, workshop: &mut Workshop) -> Result<(), Diagnostic> {
        self.bends.iter().try_for_each(|bend| bend.cut(workshop))
    }
}

pub(super) fn acts_in(animation: Option<usize>, index: usize) -> bool {
    animation.is_none_or(|own| own == index)
}

/// How the ground moves under a model that travels in place, in voxels a second.
fn passing_ground(animation: &Animation) -> DVec3 {
    animation.travel.map_or(DVec3::ZERO, |travel| -travel.direction * travel.ground_speed)
}

/// The whole number of cycles in a clip that is nearest to a frequency, so that a loop closes.
pub(super) fn whole_cycles(frequency: f64, period_ms: u32) -> f64 {
    (frequency * f64::from(period_ms) / 1000.0).round().max(1.0)
}
