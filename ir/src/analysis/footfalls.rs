//! Finds the feet of a rig and how they move.
//!
//! The feet are those that `add-gait` names. Without it, a foot is a part that reaches the ground at rest, has no such
//! part below it in the tree, and helps to carry a body. A looping clip is a walk if two or more feet stride along z,
//! and none of them by spinning as a wheel does. Walks are in place: a planted foot moves backward at the speed of the
//! ground.

use std::collections::BTreeSet;
use std::f64::consts::PI;

use glam::{DAffine3, DVec3};
use rayon::prelude::*;

use crate::program::Model;
use crate::rig::{Animation, Joint, JointId, JointKind, PartId, Rig};

const SAMPLES: usize = 96;
/// The least travel that counts as a stride, in voxels and as a share of the model's height.
const LEAST_STRIDE: (f64, f64) = (1.5, 0.05);

/// What is known of a model before any clip is looked at.
pub struct FootFinder<'a> {
    rig: &'a Rig,
    /// For each part, a few extreme corners. In any pose, one of them is close to the part's lowest point.
    outlines: Vec<Vec<DVec3>>,
    rest: Vec<DAffine3>,
    /// The height of the lowest point at rest.
    pub(crate) ground: f64,
    height: f64,
}

#[derive(Clone, Debug)]
pub struct MeasuredGait {
    /// The feet that stride.
    pub feet: Vec<Foot>,
    /// How fast the planted feet carry the model along +z, in voxels a second. It is negative for a backward walk.
    pub ground_speed: f64,
}

#[derive(Clone, Debug)]
pub struct Foot {
    pub part: PartId,
    /// Evenly spaced moments, from 0 up to the period.
    pub path: Vec<Footing>,
    pub stride: f64,
    /// How much higher it is, on average, going forward than going back. It is negative for a backward walk.
    pub lift: f64,
}

/// One foot at one moment.
#[derive(Clone, Copy, Debug)]
pub struct Footing {
    pub time_ms: f64,
    /// The middle of its sole.
    pub position: DVec3,
    /// Whether it bears on the ground.
    pub is_planted: bool,
    /// The angle between its sole and the ground.
    pub tilt: f64,
}

impl<'a> FootFinder<'a> {
    /// Measures a model. One without voxels is measured by its pivots.
    pub fn of(model: &'a Model) -> Self {
        let rig = model.rig();
        let has_voxels = model.grids().iter().any(|grid| !grid.is_empty());
        let outline = |(part, grid): (&crate::rig::Part, &crate::voxel::Grid)| {
            if has_voxels { grid.outline() } else { vec![part.pivot] }
        };
        let outlines = rig.parts.par_iter().zip(model.grids()).map(outline).collect();
        let mut body = Self { rig, outlines, rest: rig.rest_pose(), ground: 0.0, height: 0.0 };
        let heights = || rig.part_ids().flat_map(|part| body.heights(part, &body.rest[part]));
        let ground = heights().fold(f64::INFINITY, f64::min);
        let top = heights().fold(f64::NEG_INFINITY, f64::max);
        (body.ground, body.height) = (ground, top - ground);
        body
    }

    /// How the feet move in an animation, if it is a walk along z.
    pub fn gait(&self, animation: &Animation) -> Option<MeasuredGait> {
        let goes_aside = animation.travel.is_some_and(|travel| travel.direction.z < 0.999);
        (!goes_aside).then(|| self.turned_gait(animation, DAffine3::IDENTITY)).flatten()
    }

    /// The same for a walk in any direction that its gait states. Strides and the speed are along that direction.
    pub fn gait_along_travel(&self, animation: &Animation) -> Option<MeasuredGait> {
        let way = animation.travel.map_or(DVec3::Z, |travel| travel.direction);
        let turn = DAffine3::from_cols(DVec3::Y.cross(way), DVec3::Y, way, DVec3::ZERO);
        let mut gait = self.turned_gait(animation, turn.inverse())?;
        let footings = gait.feet.iter_mut().flat_map(|foot| &mut foot.path);
        footings.for_each(|footing| footing.position = turn.transform_point3(footing.position));
        Some(gait)
    }

    fn turned_gait(&self, animation: &Animation, turn: DAffine3) -> Option<MeasuredGait> {
        if !animation.playback.looping || animation.period_ms == 0 || animation.tracks.is_empty() {
            return None;
        }
        let spun = self.spun_parts(animation);
        let mut poses = self.poses(animation, SAMPLES);
        poses.iter_mut().flat_map(|(_, pose)| pose).for_each(|matrix| *matrix = turn * *matrix);
        let feet: Vec<_> =
            self.feet().into_iter().filter(|&part| !spun[part]).filter_map(|part| self.follow(part, &poses)).collect();
        // Parts that move as one, such as the runners of a swinging seat, are not stepping.
        let apart = |a: &Foot, b: &Foot| spread(a.path.iter().zip(&b.path).map(|(a, b)| a.position.z - b.position.z));
        feet.iter().find(|foot| apart(foot, &feet[0]) > foot.stride / 2.0)?;
        let (moved, lasted) =
            feet.iter().flat_map(|foot| foot.stances(animation)).fold((0.0, 0.0), |(moved, lasted), stance| {
                let first = stance[0];
                let last = stance[stance.len() - 1];
                (moved + last.position.z - first.position.z, lasted + last.time_ms - first.time_ms)
            });
        Some(MeasuredGait { feet, ground_speed: if lasted > 0.0 { -1000.0 * moved / lasted } else { 0.0 } })
    }

    /// Evenly spaced times of an animation, from 0 up to its period, with the pose at each.
    pub(crate) fn poses(&self, animation: &Animation, count: usize) -> Vec<(f64, Vec<DAffine3>)> {
        let times = (0..count).map(|step| f64::from(animation.period_ms) * step as f64 / count as f64);
        times.map(|time| (time, self.rig.pose_at(animation, time))).collect()
    }

    /// The height of a part's lowest point; infinite if it has none.
    pub(crate) fn lowest(&self, part: PartId, matrix: &DAffine3) -> f64 {
        self.heights(part, matrix).fold(f64::INFINITY, f64::min)
    }

    /// For each part, whether an animation turns it through more than half a turn about a level axis.
    pub(crate) fn spun_parts(&self, animation: &Animation) -> Vec<bool> {
        let mut spun = vec![false; self.rig.parts.len()];
        for (track, joint) in self.rig.driven(animation) {
            let turns = joint.kind == JointKind::Rotation
                && spread(track.keys.iter().map(|key| joint.clamp(key.value))) > PI - 0.01;
            joint.part.into_iter().for_each(|part| spun[part] |= turns);
        }
        for part in self.rig.parents_first() {
            spun[part] |= self.rig.parts[part].parent.is_some_and(|parent| spun[parent]);
        }
        spun
    }

    fn heights(&self, part: PartId, matrix: &DAffine3) -> impl Iterator<Item = f64> {
        self.outlines[part].iter().map(|&corner| matrix.transform_point3(corner).y)
    }

    /// Whether `add-gait` has said which parts are the feet.
    pub(crate) fn has_gaits(&self) -> bool {
        self.rig.animations.iter().any(|animation| !animation.feet.is_empty())
    }

    pub(crate) fn feet(&self) -> Vec<PartId> {
        if self.has_gaits() {
            let named = self.rig.animations.iter().flat_map(|animation| &animation.feet).map(|foot| foot.part);
            // A foot may stand on a pad that is a part of its own.
            let height = |part: PartId| self.lowest(part, &self.rest[part]);
            let on_ground = |foot: PartId| {
                self.rig.branch(foot).into_iter().fold(foot, |a, b| if height(b) < height(a) - 0.5 { b } else { a })
            };
            return BTreeSet::from_iter(BTreeSet::from_iter(named).into_iter().map(on_ground)).into_iter().collect();
        }
        let reach = self.ground + (0.04 * self.height).max(1.0);
        let mut has_foot_below = vec![false; self.rig.parts.len()];
        let mut feet = Vec::new();
        for part in self.rig.parents_first().into_iter().rev() {
            let is_down = self.lowest(part, &self.rest[part]) <= reach;
            if is_down && !has_foot_below[part] {
                feet.push(part);
            }
            if let Some(parent) = self.rig.parts[part].parent {
                has_foot_below[parent] |= is_down || has_foot_below[part];
            }
        }
        // The number of them that each part has below it. A body is a part with voxels that has several.
        let mut counts = vec![0; self.rig.parts.len()];
        feet.iter().flat_map(|&foot| self.rig.lineage(foot)).for_each(|part| counts[part] += 1);
        let joints = self.rig.joints_by_part();
        feet.retain(|&foot| {
            let leg = Vec::from_iter(self.rig.lineage(foot).take_while(|&part| counts[part] == 1));
            let body = self.rig.lineage(foot).skip(leg.len()).find(|&part| !self.outlines[part].is_empty());
            self.carries(&leg, leg.iter().flat_map(|&part| &joints[part]), body)
        });
        feet.sort_unstable();
        feet
    }

    /// Whether a chain of parts, from the lowest up, holds a body off the ground. A flat blade that only swivels does not.
    fn carries<'b>(&self, leg: &[PartId], mut joints: impl Iterator<Item = &'b JointId>, body: Option<PartId>) -> bool {
        const FLAT: f64 = 2.0;
        let sole = self.lowest(leg[0], &self.rest[leg[0]]);
        let is_flat = spread(leg.iter().flat_map(|&part| self.heights(part, &self.rest[part]))) < FLAT;
        let swivels = |joint: &Joint| joint.kind == JointKind::Rotation && joint.direction().y.abs() > 0.9;
        body.is_none_or(|body| self.lowest(body, &self.rest[body]) > sole + 0.25)
            && !(is_flat && joints.all(|&joint| swivels(&self.rig.joints[joint])))
    }

    /// A part's path, if it strides.
    fn follow(&self, part: PartId, poses: &[(f64, Vec<DAffine3>)]) -> Option<Foot> {
        let rest = self.rest[part];
        let lowest = self.lowest(part, &self.rest[part]);
        let underside =
            || self.outlines[part].iter().copied().filter(|&corner| rest.transform_point3(corner).y < lowest + 0.5);
        let sole = (underside().reduce(DVec3::min)? + underside().reduce(DVec3::max)?) / 2.0;
        let up = rest.inverse().transform_vector3(DVec3::Y);
        let footing = |(time_ms, pose): &(f64, Vec<DAffine3>)| Footing {
            time_ms: *time_ms,
            position: pose[part].transform_point3(sole),
            is_planted: false,
            tilt: libm::acos(pose[part].transform_vector3(up).y.clamp(-1.0, 1.0)),
        };
        let mut path: Vec<_> = poses.iter().map(footing).collect();
        let [sideways, stride] = [0, 2].map(|axis| spread(path.iter().map(|footing| footing.position[axis])));
        if stride < LEAST_STRIDE.0.max(LEAST_STRIDE.1 * self.height) || stride < sideways {
            return None;
        }
        // The signed area inside the path gives the lift, even if the foot barely leaves the ground.
        let steps: Vec<_> = (0..SAMPLES).map(|i| (path[i].position, path[(i + 1) % SAMPLES].position)).collect();
        let lift = steps.iter().map(|(a, b)| (a.y + b.y) / 2.0 * (b.z - a.z)).sum::<f64>() / stride;
        let bears = |step: usize| {
            (steps[step % SAMPLES].1.z - steps[step % SAMPLES].0.z) * if lift < -Foot::LEAST_LIFT { -1.0 } else { 1.0 }
                <= 1e-9
        };
        let floor = (0..SAMPLES).filter(|&i| bears(i)).map(|i| path[i].position.y).fold(f64::INFINITY, f64::min);
        let band = (0.3 * spread(path.iter().map(|footing| footing.position.y))).clamp(0.3, 0.75);
        for (i, footing) in path.iter_mut().enumerate() {
            footing.is_planted = bears(i) && bears(i + SAMPLES - 1) && footing.position.y <= floor + band;
        }
        Some(Foot { part, path, stride, lift })
    }
}

impl Foot {
    /// The least [`Foot::lift`] that tells a forward walk from a backward one.
    pub(crate) const LEAST_LIFT: f64 = 0.2;

    /// Each unbroken stretch in which it is planted. One that runs over the end of the cycle goes on past the period.
    pub(crate) fn stances(&self, animation: &Animation) -> Vec<Vec<Footing>> {
        let start = self.path.iter().position(|footing| !footing.is_planted).unwrap_or(0);
        let wrapped = self.path[..start]
            .iter()
            .map(|footing| Footing { time_ms: footing.time_ms + f64::from(animation.period_ms), ..*footing });
        let cycle: Vec<_> = self.path[start..].iter().copied().chain(wrapped).collect();
        cycle.split(|footing| !footing.is_planted).filter(|stance| stance.len() > 1).map(Vec::from).collect()
    }
}

/// The distance from the least of some numbers to the greatest.
pub(crate) fn spread(values: impl Iterator<Item = f64>) -> f64 {
    let (low, high) =
        values.fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), value| (low.min(value), high.max(value)));
    (high - low).max(0.0)
}
