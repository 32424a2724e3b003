//! A whole model, baked: one part, with a flipbook for each animation.

use glam::DVec3;
use rayon::prelude::*;

use super::{Baked, Baker};
use crate::base::{Diagnostic, limits};
use crate::geometry::{Bounds, CellMap};
use crate::program::{Builder, Model, Program};
use crate::rig::{Animation, Flip, Frame, JointId, PartId};
use crate::voxel::{SPACE, Volume};

#[derive(Clone, Debug)]
pub struct Baking {
    /// About how many frames an animation gets for each second: 12 by default.
    pub frames_per_second: u32,
    /// How far the model is turned about y, in radians.
    pub heading: f64,
    /// The names of the animations to bake. By default it is all that have keys.
    pub animations: Option<Vec<String>>,
    /// The animation and time that the part's own voxels show. By default they show the rest pose.
    pub moment: Option<(String, f64)>,
    /// Joints that are held at a value throughout, by index.
    pub held: Vec<(JointId, f64)>,
}

impl Default for Baking {
    fn default() -> Self {
        Self { frames_per_second: 12, heading: 0.0, animations: None, moment: None, held: Vec::new() }
    }
}

impl Baking {
    /// The number of an animation's frames, and the time from one to the next. A loop leaves out its end, which is
    /// its start again.
    pub fn spacing(animation: &Animation, frames_per_second: u32) -> (u32, f64) {
        let steps = (animation.length_ms() * f64::from(frames_per_second) / 1000.0).round().clamp(1.0, 1e9);
        (steps as u32 + u32::from(!animation.playback.looping), animation.length_ms().max(1.0) / steps)
    }

    /// The times to bake. An animation that only flips frames keeps the times of its flips.
    fn times(&self, animation: &Animation) -> Vec<f64> {
        if animation.tracks.is_empty() {
            let mut times: Vec<_> =
                [0.0].into_iter().chain(animation.flips.iter().map(|flip| flip.time_ms.into())).collect();
            times.dedup();
            return times;
        }
        let (count, step) = Self::spacing(animation, self.frames_per_second);
        (0..count).take(limits::FRAMES + 1).map(|frame| f64::from(frame) * step).collect()
    }
}

#[doc(hidden)]
impl Model {
    /// The model as one part whose animations show frames.
    pub fn baked(&self, baking: &Baking) -> Result<Self, Diagnostic> {
        let baker = Baker::new(self)?;
        let old = self.rig();
        let is_wanted = |clip: &&Animation| {
            clip.has_keys() && baking.animations.as_ref().is_none_or(|names| names.contains(&clip.name))
        };
        let clips: Vec<_> = old.animations.iter().filter(is_wanted).map(|clip| (clip, baking.times(clip))).collect();
        let own = baking.moment.as_ref().and_then(|(name, time)| Some((old.animation(name)?, *time)));
        let later = clips.iter().flat_map(|(clip, times)| times.iter().map(move |&time| Some((*clip, time))));
        let moments: Vec<_> = [own].into_iter().chain(later).collect();
        if moments.len() > limits::FRAMES {
            let error = limits::exceeded("there are too many frames to bake", limits::grouped(limits::FRAMES as u64));
            return Err(error.with_hint("bake one animation, or fewer frames a second"));
        }
        let bytes = std::sync::atomic::AtomicU64::new(0);
        let bake = |moment: &Option<(&Animation, f64)>| {
            let mut values = moment.map_or_else(|| old.rest_values(), |(clip, time)| old.values_at(clip, time));
            baking
                .held
                .iter()
                .for_each(|&(joint, value)| values.get_mut(joint.index()).into_iter().for_each(|slot| *slot = value));
            let baked = baker.bake_parts(&values, baking.heading, |part| {
                Some(moment.and_then(|(clip, time)| clip.frame_at(part, time)))
            })?;
            let total = bytes.fetch_add(baked.grid.bytes(), std::sync::atomic::Ordering::Relaxed) + baked.grid.bytes();
            if total > limits::VOXEL_BYTES { Err(limits::too_much_memory()) } else { Ok(baked) }
        };
        let poses: Vec<Baked> = moments.par_iter().map(bake).collect::<Result<_, _>>()?;
        let reach =
            poses.iter().filter_map(|pose| Some(pose.grid.bounds()?.shifted(pose.origin))).reduce(Bounds::union);
        let room = reach.into_iter().fold(Bounds::new(self.volume().min, [0; 3]), Bounds::union);
        let volume = Volume { at: Some(room.min), size: None, ..self.program.volume };
        volume.check().and_then(|()| volume.check_room_for(room))?;
        let place = |pose: &Baked| pose.grid.moved(&SPACE, &CellMap::shift(pose.origin), &SPACE);
        let mut grids = poses.par_iter().map(place).collect::<Result<Vec<_>, _>>()?;

        let mut builder = Builder::default();
        let origin = &self.program.origin;
        builder.root_part(origin)?;
        let mut rig = builder.finish().0.rig;
        for (clip, times) in clips {
            let mut flipbook =
                Animation { tracks: Vec::new(), flips: Vec::new(), period_ms: clip.length_ms() as u32, ..clip.clone() };
            for (number, time) in times.into_iter().enumerate() {
                flipbook.flips.push(Flip { time_ms: time as u32, part: PartId::new(0), frame: Some(rig.frames.len()) });
                rig.frames.push(Frame {
                    name: format!("{}_{number}", crate::base::prefix(&clip.name)),
                    part: PartId::new(0),
                });
            }
            rig.animations.push(flipbook);
        }
        rig.parts[0].pivot = old.parts.first().map_or(DVec3::ZERO, |root| root.pivot);
        rig.origin = old.origin;
        let program = Program { volume, ..self.program.bare(rig) };
        Ok(Self { program, frames: grids.split_off(1), grids })
    }
}
