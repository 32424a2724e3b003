//! The straight keys that move a bone as some of a part's joints do.

use std::f64::consts::PI;

use glam::{DAffine3, DMat3, DVec3, EulerRot};

use super::molang::Formula;
use super::scene::{Channel, Curve, HALF_TURN, Key, Track, Turn};
use crate::rig::{Animation, JointId, PartId, Rig};

const STEP_MS: usize = 8;
/// How far one channel's keys may take a point from its true path, in voxels.
const TOLERANCE: f64 = 0.025;

/// The joints that one bone stands for.
pub(super) struct Stage {
    pub(super) part: PartId,
    pub(super) parent: Option<usize>,
    pub(super) steps: Vec<Step>,
    pub(super) pivot: DVec3,
    /// From the model's cells to the file's space, for the parent's cubes and for its own.
    pub(super) above: DAffine3,
    pub(super) to_file: DAffine3,
    /// What its cubes and its turn have built in.
    pub(super) rest: Pose,
    /// How far from the pivot its voxels and those below it reach.
    pub(super) lever: f64,
}

/// A joint's motion, if it `moves`, after a fixed turn about the joint's pivot.
pub(super) struct Step {
    pub(super) joint: JointId,
    pub(super) moves: bool,
    pub(super) turn: DMat3,
}

#[derive(Clone, Copy)]
pub(super) struct Pose {
    /// In the model's cells.
    pub(super) slide: DVec3,
    /// In the file's space.
    degrees: DVec3,
    pub(super) scale: DVec3,
}

impl Pose {
    pub(super) const STILL: Self = Self { slide: DVec3::ZERO, degrees: DVec3::ZERO, scale: DVec3::ONE };

    /// Of the file's angles for one of our rotations, those nearest to some others.
    pub(super) fn degrees_of(rotation: DMat3, near: DVec3) -> DVec3 {
        let half = DMat3::from_diagonal(HALF_TURN);
        let rotation = half * rotation * half;
        let (mut z, y, mut x) = rotation.to_euler(EulerRot::ZYX);
        // At a quarter turn about y, only the sum or the difference of the other two counts.
        if rotation.x_axis.z.abs() > 1.0 - 1e-10 {
            z = near.z.to_radians();
            let rest = (DMat3::from_rotation_z(z) * DMat3::from_rotation_y(y)).transpose() * rotation;
            x = libm::atan2(rest.y_axis.z, rest.y_axis.y);
        }
        let [one, other] = [[x, y, z], [x + PI, PI - y, z + PI]].map(|angles| {
            let degrees = DVec3::from(angles.map(f64::to_degrees));
            degrees + ((near - degrees) / 360.0).round() * 360.0
        });
        if one.distance(near) <= other.distance(near) { one } else { other }
    }
}

impl Stage {
    pub(super) fn turn(&self) -> Turn {
        Turn { pivot: self.to_file.transform_point3(self.pivot), degrees: self.rest.degrees }
    }

    pub(super) fn pose(&self, rig: &Rig, value: impl Fn(JointId) -> f64, near: DVec3) -> Pose {
        let matrix = self.steps.iter().fold(DAffine3::IDENTITY, |matrix, step| {
            let joint = &rig.joints[step.joint];
            let moved = if step.moves { matrix * joint.matrix(value(step.joint)) } else { matrix };
            moved * DAffine3::from_mat3_translation(step.turn, joint.pivot - step.turn * joint.pivot)
        });
        let scale = DVec3::from([0, 1, 2].map(|axis| matrix.matrix3.col(axis).length()));
        let degrees = Pose::degrees_of(matrix.matrix3 * DMat3::from_diagonal(scale.recip()), near);
        Pose { slide: matrix.transform_point3(self.pivot) - self.pivot, degrees, scale }
    }

    pub(super) fn tracks(&self, bone: usize, rig: &Rig, animation: &Animation) -> Vec<Track> {
        let (times, poses) = self.samples(rig, animation);
        let unit = self.above.matrix3.y_axis.y;
        let track = |channel: Channel| {
            // Each value comes with what a change of 1 in it comes to, in voxels.
            let (values, reach): (Vec<_>, _) = match channel {
                Channel::Position => (
                    poses.iter().map(|own| self.above.transform_vector3(own.slide - self.rest.slide)).collect(),
                    unit.recip(),
                ),
                Channel::Rotation => {
                    (poses.iter().map(|own| own.degrees - self.rest.degrees).collect(), self.lever.to_radians())
                }
                Channel::Scale => (
                    poses.iter().map(|own| own.scale / self.rest.scale).collect(),
                    self.lever * self.rest.scale.max_element(),
                ),
            };
            let is_still = values.iter().all(|value| (value - channel.neutral()).length() * reach < TOLERANCE / 10.0);
            (!is_still).then(|| Track {
                bone,
                channel,
                signs: DVec3::ONE,
                keys: keys(&times, &values, TOLERANCE / reach),
            })
        };
        [Channel::Rotation, Channel::Position, Channel::Scale].into_iter().filter_map(track).collect()
    }

    fn samples(&self, rig: &Rig, animation: &Animation) -> (Vec<u32>, Vec<Pose>) {
        const WIDEST_DEGREES: f64 = 3.0;
        let own = Vec::from_iter(
            animation.tracks.iter().filter(|track| self.steps.iter().any(|step| step.joint == track.joint)),
        );
        let period = if own.is_empty() { 0 } else { animation.length_ms() as u32 };
        let keyed =
            own.iter().flat_map(|track| &track.keys).flat_map(|key| [key.time_ms.saturating_sub(1), key.time_ms]);
        let mut waiting =
            Vec::from_iter((0..period).step_by(STEP_MS).chain(keyed).chain([period]).filter(|&time| time <= period));
        waiting.sort_unstable_by(|a, b| b.cmp(a));
        waiting.dedup();
        let (mut times, mut poses) = (Vec::new(), Vec::<Pose>::new());
        while let Some(time) = waiting.pop() {
            // A loop's last key is where it is just before it starts again.
            let at = f64::from(time) - if time == period && animation.playback.looping { 1e-6 } else { 0.0 };
            let value = |joint| {
                own.iter()
                    .find(|track| track.joint == joint)
                    .map_or(rig.joints[joint].rest, |track| animation.sample(track, at))
            };
            let near = poses.last().map_or(self.rest.degrees, |last| last.degrees);
            let pose = self.pose(rig, value, near);
            match times.last().filter(|&&last| time - last > 1 && pose.degrees.distance(near) > WIDEST_DEGREES) {
                Some(&last) => waiting.extend([time, time.midpoint(last)]),
                None => drop((times.push(time), poses.push(pose))),
            }
        }
        (times, poses)
    }
}

/// Splits each line at the sample that is furthest from it, as Douglas and Peucker do, until none is too far.
fn keys(times: &[u32], values: &[DVec3], tolerance: f64) -> Vec<Key> {
    let is_constant = values.iter().all(|value| value.distance(values[0]) < tolerance / 10.0);
    let mut kept = vec![0];
    let mut waiting = Vec::from_iter((!is_constant).then_some(times.len() - 1));
    while let (Some(&start), Some(&end)) = (kept.last(), waiting.last()) {
        let share = |at: usize| f64::from(times[at] - times[start]) / f64::from(times[end] - times[start]);
        let misses = (start + 1..end).map(|at| (values[start].lerp(values[end], share(at)).distance(values[at]), at));
        match misses.filter(|miss| miss.0 > tolerance).max_by(|a, b| a.0.total_cmp(&b.0)) {
            // Halving a long stretch keeps a spin from taking quadratic time.
            Some((_, at)) => waiting.push(if end - start > 1024 { start.midpoint(end) } else { at }),
            None => kept.extend(waiting.pop()),
        }
    }
    let digits = libm::pow(10.0, libm::log10(20.0 / tolerance).ceil().max(1.0));
    let value = |at: usize| ((values[at] * digits).round() / digits).to_array().map(Formula::Number);
    // Two keys a millisecond apart, after and before a calm, are a jump.
    let is_jump = |&before: &usize, &after: &usize| {
        let step = |at: usize| {
            values
                .get(at + 1)
                .zip(values.get(at))
                .map_or(0.0, |(a, b)| a.distance(*b) / f64::from(times[at + 1] - times[at]))
        };
        times[after] - times[before] == 1
            && before > 0
            && step(before) > 20.0 * step(before - 1).max(step(after)).max(tolerance / 4.0)
    };
    let key = |run: &[usize]| {
        let last = run[run.len() - 1];
        Key {
            seconds: f64::from(times[last]) / 1000.0,
            values: [value(run[0]), value(last)],
            curve: Curve::Linear,
            easing: None,
        }
    };
    kept.chunk_by(is_jump).map(key).collect()
}

impl Track {
    /// The values that a key is reached at and left at, with the signs that Bedrock has.
    pub(super) fn written(&self, key: &Key) -> [DVec3; 2] {
        let signs = self.signs * self.channel.bedrock_signs();
        key.values.each_ref().map(|value| DVec3::from(value.each_ref().map(|own| own.at(0.0))) * signs)
    }
}
