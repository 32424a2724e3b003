//! A kick that runs up through the joints above a place, while the feet stay where they are.

use std::f64::consts::TAU;

use glam::DVec3;

use super::{Jolt, event_times};
use crate::animate::constraint::{Hold, Place, smooth};
use crate::animate::solve::{Bond, Goal};
use crate::animate::spring::Outlines;
use crate::animate::tracks::Tracks;
use crate::animate::tree::Tree;
use crate::base::Origin;
use crate::rig::{JointId, JointKind, PartId};

/// How far the strongest impulse turns a joint with the best leverage.
const TURN: f64 = 0.3;
/// How far it pushes a slide, as a share of the size of what that carries.
const SLIDE: f64 = 0.2;

#[derive(Clone, Debug)]
pub struct Impulse {
    pub place: Place,
    pub timing: Timing,
    /// In the model at rest. By default it is against the place's facing.
    pub direction: Option<DVec3>,
    pub strength: f64,
    pub duration_ms: u32,
    pub animation: Option<usize>,
    pub origin: Origin,
}

#[derive(Clone, Debug)]
pub enum Timing {
    At(u32),
    On(String),
}

impl Impulse {
    /// The joints that give way to it, from the place upward.
    pub(crate) fn path(&self, tree: &Tree) -> Vec<JointId> {
        let path = self.place.part.map(|part| tree.path(part, None)).unwrap_or_default().into_iter().rev();
        let is_free = |&joint: &JointId| {
            !tree.rig.joints[joint].kind.is_factor() && tree.rig.joints[joint].min < tree.rig.joints[joint].max
        };
        path.filter(is_free).collect()
    }

    pub(super) fn joints(&self, tree: &Tree, outlines: &Outlines) -> Vec<JointId> {
        self.feet(tree, outlines).into_iter().flat_map(|(_, leg, _)| leg).chain(self.path(tree)).collect()
    }

    pub(in crate::animate) fn jolts<'a>(
        &'a self,
        (tree, outlines): (&Tree, &Outlines),
        tracks: &Tracks,
    ) -> Vec<Jolt<'a>> {
        let rig = tree.rig;
        let Some(part) = self.place.part else { return Vec::new() };
        let times = match &self.timing {
            Timing::At(time) => vec![*time],
            Timing::On(event) => event_times(rig, &tracks.animation, event, &self.place),
        };
        let own_way = self.direction.map_or(-self.place.facing, |way| tree.rest[part].inverse().transform_vector3(way));
        let period = f64::from(tracks.period());
        let loops = tracks.loops();
        let duration = f64::from(self.duration_ms);
        let path = self.path(tree);
        let mut jolts = Vec::new();
        for start in times.into_iter().map(f64::from).filter(|&start| start <= period) {
            let values = rig.values_at(&tracks.animation, start);
            let frames = rig.joint_frames(&values);
            let matrix = rig.pose(&values)[part];
            let place = matrix.transform_point3(self.place.position);
            let way = matrix.transform_vector3(own_way).normalize_or_zero();
            for &index in &path {
                let joint = &rig.joints[index];
                let (Some(frame), Some(moved)) = (frames[index], joint.part) else { continue };
                let axis = frame.transform_vector3(joint.right_handed_direction()).normalize_or_zero();
                let arm = (place - frame.transform_point3(joint.pivot)).normalize_or_zero();
                let turns = joint.kind == JointKind::Rotation;
                let give = if turns {
                    TURN * axis.cross(arm).dot(way)
                } else {
                    SLIDE * size(tree, outlines, moved) * axis.dot(way)
                };
                // In a long chain each joint takes less, and those far from the place feel it later.
                let depth = rig.lineage(part).position(|above| above == moved).unwrap_or(0) as f64;
                let peak = self.strength * give / (path.len() as f64 / 3.0).max(1.0).sqrt();
                let begins = start + duration * 0.03 * depth.min(6.0);
                let length = if loops { duration.min(period) } else { duration.min(period - begins).max(1.0) };
                let since = move |time: f64| if loops { (time - begins).rem_euclid(period) } else { time - begins };
                jolts.extend((peak.abs() > 1e-4).then(|| Jolt {
                    joint: index,
                    offset: Box::new(move |time| peak * kick(since(time) / length, turns)),
                    step_ms: length / 80.0,
                    origin: &self.origin,
                    is_general: self.animation.is_none(),
                }));
            }
        }
        jolts
    }

    /// Each part that stands on the ground at the end of a leg, with that leg's joints and the middle of its sole.
    fn feet(&self, tree: &Tree, outlines: &Outlines) -> Vec<(PartId, Vec<JointId>, DVec3)> {
        let rig = tree.rig;
        let Some(struck) = self.place.part else { return Vec::new() };
        let lowest = |part: PartId| {
            let points = outlines.get(&part).into_iter().flatten();
            points.map(|&point| tree.rest[part].transform_point3(point).y).fold(f64::INFINITY, f64::min)
        };
        // A body stands on y = 0, or on some other part that reaches lower than it does.
        let body = self.path(tree).last().and_then(|&joint| rig.joints[joint].part).unwrap_or(struck);
        let soles = tree.branch(body).iter().map(|&part| lowest(part)).fold(f64::INFINITY, f64::min);
        let ground = if rig.part_ids().any(|part| lowest(part) < soles - 0.5) { soles } else { 0.0 };
        let foot = |part: PartId| {
            let on_ground = |point: &&DVec3| tree.rest[part].transform_point3(**point).y < ground + 0.6;
            let sole = Vec::from_iter(outlines.get(&part)?.iter().filter(on_ground).copied());
            let body = tree.shared_ancestor(part, struck).filter(|&body| body != part && !sole.is_empty())?;
            let is_free = |&joint: &JointId| {
                rig.joints[joint].kind == JointKind::Rotation && rig.joints[joint].min < rig.joints[joint].max
            };
            let leg = Vec::from_iter(tree.path(part, Some(body)).into_iter().filter(is_free));
            // A wheel has joints too, but all at one height.
            let drop = rig.joints[*leg.first()?].pivot.y - rig.joints[*leg.last()?].pivot.y;
            (drop > 1.0).then(|| (part, leg, sole.iter().sum::<DVec3>() / sole.len() as f64))
        };
        let feet = Vec::from_iter(rig.part_ids().filter_map(foot));
        let is_on_a_foot = |part: PartId| feet.iter().any(|(other, ..)| *other != part && tree.carries(*other, part));
        feet.iter().filter(|(part, ..)| !is_on_a_foot(*part)).cloned().collect()
    }

    /// A hold for each foot that stands still in a clip, as that is before the impulse.
    pub(in crate::animate) fn holds<'a>(
        &'a self,
        (tree, outlines): (&Tree, &Outlines),
        tracks: &Tracks,
    ) -> Vec<Hold<'a>> {
        const MOMENTS: u32 = 12;
        let time = |step: u32| f64::from(tracks.period()) * f64::from(step) / f64::from(MOMENTS + 1);
        let poses = Vec::from_iter((0..=MOMENTS).map(|step| tree.rig.pose_at(&tracks.animation, time(step))));
        let hold = |(foot, joints, point): (PartId, Vec<JointId>, DVec3)| {
            let target = poses[0][foot].transform_point3(point);
            let is_still = poses.iter().all(|pose| pose[foot].transform_point3(point).distance(target) < 0.1);
            let level = (joints.len() > 2).then(|| Goal::Turn(Goal::turn_of(&poses[0][foot])));
            let goals = [Goal::Meet { point, target }].into_iter().chain(level).collect();
            let bond = Bond::new(tree.paths_between(foot, None), goals);
            is_still.then_some(Hold { constraint: None, joints, bond, origin: &self.origin, is_levelled: false })
        };
        self.feet(tree, outlines).into_iter().filter_map(hold).collect()
    }
}

/// The longest side of a part with all that it carries.
fn size(tree: &Tree, outlines: &Outlines, part: PartId) -> f64 {
    let points = || tree.branch(part).iter().filter_map(|part| outlines.get(part)).flatten().copied();
    let [low, high] = [DVec3::min, DVec3::max].map(|pick| points().reduce(pick).unwrap_or_default());
    (high - low).max_element()
}

/// From 0 up to about 1 and back, as `share` goes from 0 to 1. A turn swings past its rest, and a slide does not.
fn kick(share: f64, swings: bool) -> f64 {
    if !(0.0..1.0).contains(&share) {
        return 0.0;
    }
    let shape = match swings {
        true => 1.62 * libm::exp(-4.5 * share) * libm::sin(2.0 * TAU * share),
        false => share / 0.08 * libm::exp(1.0 - share / 0.08),
    };
    shape * smooth(4.0 * (1.0 - share))
}
