//! Clips for a tree that has one node for each part, where all of a part's joints make one track of each kind.

use glam::{DAffine3, DQuat, DVec4};
use vxs_ir::{Code, Diagnostic, JointKind};

use super::clip::{Channel, Clip};
use super::nodes::Tree;
use super::{Job, TOLERANCE};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Property {
    Translation,
    Rotation,
    Scale,
    /// Of the morph target that hides a flipbook's frame.
    Weight,
}

pub(super) struct Track {
    pub(super) node: usize,
    pub(super) property: Property,
    pub(super) is_stepped: bool,
    /// Seconds and values, in strictly rising time.
    pub(super) keys: Vec<(f32, DVec4)>,
}

/// A translation, a rotation and a scale.
type Trs = [DVec4; 3];

/// One part in one clip.
struct Motion<'a> {
    job: &'a Job<'a>,
    tree: &'a Tree,
    part: usize,
    /// Each of the part's joints, with its channel if the clip has one.
    joints: Vec<(usize, Option<&'a Channel>)>,
}

/// The tracks of each clip. Every clip has a track for all that any clip moves, so that none leaves another's pose.
pub(super) fn of(job: &Job, tree: &Tree, clips: &[Clip], warnings: &mut Vec<Diagnostic>) -> Vec<Vec<Track>> {
    let (rig, mut tracks) = (job.model.rig(), Vec::from_iter(clips.iter().map(|_| Vec::new())));
    let by_joint =
        |clip: &'_ Clip| clip.channels.iter().enumerate().map(|(nth, channel)| (channel.joint, nth)).collect();
    let channels: Vec<rustc_hash::FxHashMap<_, _>> = clips.iter().map(by_joint).collect();
    for (part, joints) in rig.joints_by_part().into_iter().enumerate() {
        let motion = |nth: usize| {
            let channel = |joint: &usize| (*joint, channels[nth].get(joint).map(|&at| &clips[nth].channels[at]));
            Motion { job, tree, part, joints: joints.iter().map(channel).collect() }
        };
        let (motions, node) = (Vec::from_iter((0..clips.len()).map(motion)), tree.node(part));
        let samples: Vec<_> = motions.iter().zip(clips).map(|(motion, clip)| motion.samples(clip.seconds)).collect();
        let is_sheared = |(motion, samples): (&Motion, &Vec<(f32, Trs)>)| {
            samples.iter().any(|(time, trs)| !composed(trs).matrix3.abs_diff_eq(motion.local(*time).matrix3, 0.02))
        };
        if joints.iter().any(|&joint| rig.joints[joint].kind == JointKind::Scale)
            && motions.iter().zip(&samples).any(is_sheared)
        {
            let message = format!(
                "one bone cannot both turn `{}` and stretch it askew, so its shape is a little off",
                rig.parts[part].name
            );
            warnings.push(
                Code::LostInExport.warning(message).with_hint("define the scale joint after the turns, along an axis"),
            );
        }
        let rest = decomposed(&tree.nodes[node].local);
        for property in [Property::Translation, Property::Rotation, Property::Scale] {
            let unit = if property == Property::Translation { job.placement.scale } else { 1.0 };
            let is_rest = |trs: &Trs| apart(property, trs[property as usize], rest[property as usize]) < 1e-6 * unit;
            let is_morphed = job.is_morphed(part) && property == Property::Scale;
            if samples.iter().flatten().all(|(_, trs)| is_rest(trs)) && !is_morphed
                || job.is_morphed(part) && job.model.grids()[part].is_empty()
            {
                continue;
            }
            for ((tracks, samples), motion) in tracks.iter_mut().zip(&samples).zip(&motions) {
                let mut track = Track::new(node, property, motion.is_stepped(), samples);
                if is_morphed {
                    track.property = Property::Weight;
                    track.keys.iter_mut().for_each(|(_, value)| *value = (1.0 - *value).round());
                } else if job.habits.is_some_and(|habits| habits.drops_still_tracks)
                    && samples.iter().all(|(_, trs)| is_rest(trs))
                {
                    track.nudge();
                }
                tracks.push(track);
            }
        }
    }
    tracks
}

impl Track {
    /// It leaves out the keys in the middle of a hold.
    fn new(node: usize, property: Property, is_stepped: bool, samples: &[(f32, Trs)]) -> Self {
        let mut keys = Vec::<(f32, DVec4)>::new();
        for (time, mut value) in samples.iter().map(|(time, trs)| (*time, trs[property as usize])) {
            if property == Property::Rotation && keys.last().is_some_and(|last| last.1.dot(value) < 0.0) {
                value = -value;
            }
            if matches!(keys[..], [.., before, last] if before.1.abs_diff_eq(last.1, 1e-12) && last.1.abs_diff_eq(value, 1e-12))
            {
                keys.pop();
            }
            keys.push((time, value));
        }
        Self { node, property, is_stepped, keys }
    }

    /// Moves it off the rest pose by too little to see, but by more than an engine takes for equal.
    fn nudge(&mut self) {
        const SHARE: f64 = 4e-5;
        for (_, value) in &mut self.keys {
            *value = match self.property {
                Property::Rotation => (DQuat::from_vec4(*value) * DQuat::from_rotation_y(4.0 * SHARE)).into(),
                _ => value.with_y(value.y + SHARE * value.y.abs().max(1.0)),
            };
        }
    }
}

impl Motion<'_> {
    fn channels(&self) -> impl Iterator<Item = &Channel> {
        self.joints.iter().filter_map(|(_, channel)| *channel)
    }

    fn is_stepped(&self) -> bool {
        self.channels().all(|channel| channel.is_stepped) && self.channels().next().is_some()
            || self.job.is_morphed(self.part)
    }

    fn local(&self, seconds: f32) -> DAffine3 {
        let matrix = |&(index, channel): &(usize, Option<&Channel>)| {
            let joint = &self.job.model.rig().joints[index];
            joint.matrix(channel.map_or(joint.rest, |channel| channel.at(seconds)))
        };
        self.tree.local(
            self.job,
            self.part,
            self.joints.iter().map(matrix).fold(DAffine3::IDENTITY, |above, own| above * own),
        )
    }

    /// At its channels' keys, and wherever an engine's blend between those would stray.
    fn samples(&self, seconds: f32) -> Vec<(f32, Trs)> {
        const MOST_HALVINGS: u32 = 8;
        let (is_stepped, mut times) = (self.is_stepped(), vec![0.0, seconds]);
        for channel in self.channels() {
            times.extend(channel.keys.iter().map(|key| key.0));
            let steps = channel.keys.iter().skip(1).filter(|_| channel.is_stepped && !is_stepped);
            times.extend(steps.map(|key| key.0.next_down()));
        }
        times.sort_by(|a, b| b.total_cmp(a));
        times.dedup();
        let turn = self.channels().map(|channel| channel.tolerance).fold(TOLERANCE, f64::min) / 2.0;
        let tolerances = [
            (Property::Translation, TOLERANCE * self.job.placement.scale / 4.0),
            (Property::Rotation, turn),
            (Property::Scale, turn),
        ];
        let sample = |time: f32| (time, decomposed(&self.local(time)));
        let (mut samples, mut waiting) =
            (Vec::<(f32, Trs)>::new(), Vec::from_iter(times.into_iter().map(|time| (sample(time), 0))));
        while let Some((next, halvings)) = waiting.pop() {
            let last = samples.last().filter(|last| !is_stepped && halvings < MOST_HALVINGS && next.0 - last.0 > 1e-3);
            let middle = last.map(|last| (last.1, sample(last.0.midpoint(next.0)))).filter(|(from, (_, truth))| {
                tolerances.iter().any(|&(property, tolerance)| {
                    let [from, to, truth] = [from, &next.1, truth].map(|trs| trs[property as usize]);
                    let blend = match property {
                        Property::Rotation => (from + to * from.dot(to).signum()).normalize(),
                        _ => from.midpoint(to),
                    };
                    apart(property, blend, truth) > tolerance
                })
            });
            match middle {
                Some((_, middle)) => waiting.extend([(next, halvings + 1), (middle, halvings + 1)]),
                None => samples.push(next),
            }
        }
        samples
    }
}

/// For rotations, it is about the angle between them.
fn apart(property: Property, a: DVec4, b: DVec4) -> f64 {
    if property == Property::Rotation { 2.0 * a.distance(b).min(a.distance(-b)) } else { a.distance(b) }
}

fn decomposed(matrix: &DAffine3) -> Trs {
    let (scale, rotation, translation) = matrix.to_scale_rotation_translation();
    [translation.extend(0.0), rotation.normalize().into(), scale.extend(0.0)]
}

fn composed([translation, rotation, scale]: &Trs) -> DAffine3 {
    DAffine3::from_scale_rotation_translation(scale.truncate(), DQuat::from_vec4(*rotation), translation.truncate())
}
