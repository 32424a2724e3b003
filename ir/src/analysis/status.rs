//! Whether an animation really moves anything, and whether it is what was asked for.

use glam::DVec3;

use crate::program::Model;
use crate::rig::{Animation, Joint, JointKind, PartId, Playback, Track};

/// The least distance, in voxels, that counts as moving.
pub(crate) const LEAST_MOVE: f64 = 0.01;

/// Places within a segment to look at. They are uneven, so that whole turns cannot hide between them.
const PROBES: [f64; 6] = [0.0, 0.137, 0.331, 0.523, 0.709, 0.911];

/// The most joint and part matrices that we compute for one animation.
const MOST_MATRICES: usize = 200_000;

crate::choice! {
    pub enum Status {
        /// It moves voxels, and plays as asked.
        Ok = "ok",
        /// It is absent, or has no keys.
        Missing = "missing",
        /// No voxel moves.
        Static = "static",
        /// Its loop or auto-play flag is not the one asked for.
        Mismatch = "mismatch",
    }
}

pub struct Judge<'a> {
    model: &'a Model,
    /// For each part that has voxels, its index and the corners of its bounds.
    corners: Vec<(PartId, [DVec3; 8])>,
}

impl<'a> Judge<'a> {
    pub fn new(model: &'a Model) -> Self {
        let rig = model.rig();
        let corners = |part: PartId| Some((part, model.grids()[rig.owner(part)].bounds()?.corners()));
        Self { model, corners: rig.part_ids().filter_map(corners).collect() }
    }

    /// The status of the animation with this name. If `required` is given, its playback flags must match.
    pub fn status(&self, name: &str, required: Option<Playback>) -> Status {
        match self.model.rig().animation(name).filter(|animation| animation.has_keys()) {
            None => Status::Missing,
            Some(animation) if !self.moves(animation) => Status::Static,
            Some(animation) if required.is_some_and(|wanted| wanted != animation.playback) => Status::Mismatch,
            Some(_) => Status::Ok,
        }
    }

    /// Whether some voxel is in different places at two times within the animation's period.
    pub fn moves(&self, animation: &Animation) -> bool {
        let rig = self.model.rig();
        let glows = |(track, joint): (&Track, &Joint)| {
            joint.kind == JointKind::Glow && !self.telling_times(animation, track).is_empty()
        };
        if animation.is_lively || self.flips_voxels(animation) || rig.driven(animation).any(glows) {
            return true;
        }
        let mut times: Vec<f64> =
            animation.tracks.iter().flat_map(|track| self.telling_times(animation, track)).collect();
        if times.is_empty() {
            return false;
        }
        times.sort_by(f64::total_cmp);
        times.dedup();
        let affordable = (MOST_MATRICES / (rig.parts.len() + rig.joints.len())).max(1);
        let first = rig.pose_at(animation, 0.0);
        times.iter().step_by(times.len().div_ceil(affordable)).any(|&time| {
            let pose = rig.pose_at(animation, time);
            self.corners.iter().any(|(part, corners)| {
                let distance =
                    |&corner| pose[*part].transform_point3(corner).distance(first[*part].transform_point3(corner));
                corners.iter().any(|corner| distance(corner) >= LEAST_MOVE)
            })
        })
    }

    /// Whether a part shows different voxels at two times within the animation's period.
    fn flips_voxels(&self, animation: &Animation) -> bool {
        let is_played =
            |time: u32| time < animation.period_ms || !animation.playback.looping && time == animation.period_ms;
        animation.flips.iter().filter(|flip| is_played(flip.time_ms)).any(|flip| {
            let [first, then] = [animation.frame_at(flip.part, 0.0), flip.frame]
                .map(|frame| frame.map_or(&self.model.grids()[flip.part], |frame| &self.model.frames()[frame]));
            first.differs_under(then) || then.differs_under(first)
        })
    }

    /// The times within the period at which a track holds its joint away from where it starts.
    fn telling_times(&self, animation: &Animation, track: &Track) -> Vec<f64> {
        let joint = &self.model.rig().joints[track.joint];
        let key_times = track.keys.iter().map(|key| f64::from(key.time_ms));
        let end =
            if animation.period_ms > 0 { animation.period_ms.into() } else { key_times.clone().fold(0.0, f64::max) };
        let knots: Vec<f64> = [0.0].into_iter().chain(key_times.filter(|&time| time < end)).chain([end]).collect();
        let value = |time| joint.clamp(animation.sample(track, time));
        let start = value(0.0);
        let probes = knots.windows(2).flat_map(|pair| PROBES.map(|share| pair[0] + (pair[1] - pair[0]) * share));
        probes.chain([end]).filter(|&time| value(time) != start).collect()
    }
}
