//! Clips as tracks of nodes. With one node for each part, all of a part's joints make one track of each kind.

use std::collections::BTreeMap;

use glam::{DAffine3, DQuat, DVec4};
use vxs_ir::{Code, Diagnostic, JointId, JointKind, Order, PartId};

use super::clip::{Channel, Clip};
use super::nodes::Tree;
use super::{Job, TOLERANCE};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Property {
    Translation,
    Rotation,
    Scale,
    /// Of the morph target that hides a flipbook's frame.
    Weight,
}

/// A node's index, and what a track sets of it.
pub(super) type Target = (usize, Property);

pub(super) struct Track {
    pub(super) target: Target,
    pub(super) is_stepped: bool,
    /// Seconds and values, in strictly rising time.
    pub(super) keys: Vec<(f32, DVec4)>,
}

#[derive(Default)]
pub(super) struct Tracks {
    pub(super) of_clips: Vec<Vec<Track>>,
    /// The value of each target while its joints rest.
    pub(super) at_rest: BTreeMap<Target, DVec4>,
    /// The targets whose nodes have another value in the file.
    pub(super) away_from_rest: Vec<Target>,
}

/// A translation, a rotation and a scale.
type Trs = [DVec4; 3];

/// One part in one clip.
struct Motion<'a> {
    job: &'a Job<'a>,
    tree: &'a Tree,
    part: PartId,
    /// Each of the part's joints, with its channel if the clip has one.
    joints: Vec<(JointId, Option<&'a Channel>)>,
}

impl Tracks {
    /// What each clip keys by itself.
    pub(super) fn new(job: &Job, tree: &Tree, clips: &[Clip], warnings: &mut Vec<Diagnostic>) -> Self {
        let mut tracks = Self { of_clips: clips.iter().map(|_| Vec::new()).collect(), ..Self::default() };
        tracks.add_joints(job, tree, clips);
        tracks.add_parts(job, tree, clips, warnings);
        tracks
    }

    fn add_joints(&mut self, job: &Job, tree: &Tree, clips: &[Clip]) {
        for (clip, tracks) in clips.iter().zip(&mut self.of_clips) {
            for channel in &clip.channels {
                let (joint, Some(control)) = (&job.model.rig().joints[channel.joint], tree.controls[channel.joint])
                else {
                    continue;
                };
                let target = (control.node, Property::moved_by(joint.kind));
                let value = |value: f64| match joint.kind {
                    JointKind::Rotation => control.rotation(value).into(),
                    _ => control.vector(value).extend(0.0),
                };
                self.at_rest.insert(target, value(joint.clamp(joint.rest)));
                tracks.push(Track::new(
                    target,
                    channel.is_stepped,
                    channel.keys.iter().map(|key| (key.0, value(key.1))),
                ));
            }
        }
    }

    fn add_parts(&mut self, job: &Job, tree: &Tree, clips: &[Clip], warnings: &mut Vec<Diagnostic>) {
        let rig = job.model.rig();
        let by_joint =
            |clip: &'_ Clip| clip.channels.iter().enumerate().map(|(nth, channel)| (channel.joint, nth)).collect();
        let channels: Vec<rustc_hash::FxHashMap<_, _>> = clips.iter().map(by_joint).collect();
        for (part, joints) in PartId::enumerate(rig.joints_by_part()).filter(|(part, _)| job.is_bone(*part)) {
            let node = tree.node(part);
            let is_morphed = job.is_morphed(part);
            if is_morphed && job.model.grids()[part].is_empty() {
                continue;
            }
            let is_near = |property: Property, a: &Trs, b: &Trs| {
                let unit = if property == Property::Translation { job.placement.scale } else { 1.0 };
                apart(property, property.of(a), property.of(b)) < 1e-6 * unit
            };
            let resting = Motion { job, tree, part, joints: joints.iter().map(|&joint| (joint, None)).collect() };
            let rest = decomposed(&resting.local(0.0));
            let in_file = decomposed(&tree.nodes[node].local);
            let properties = if is_morphed {
                &[Property::Weight][..]
            } else {
                &[Property::Translation, Property::Rotation, Property::Scale]
            };
            for &property in properties {
                self.at_rest.insert((node, property), property.of(&rest));
                self.away_from_rest
                    .extend((!is_morphed && !is_near(property, &rest, &in_file)).then_some((node, property)));
            }
            // Godot 4 ignores a mesh's own weights, so a frame that is hidden at rest is a speck too, until a clip takes it.
            let is_speck = is_morphed && Property::Weight.of(&rest).x == 1.0;
            if is_speck {
                self.at_rest.insert((node, Property::Scale), Property::Scale.of(&rest));
            }
            let mut is_sheared = false;
            for ((clip, channels), tracks) in clips.iter().zip(&channels).zip(&mut self.of_clips) {
                let channel = |joint: &JointId| (*joint, channels.get(joint).map(|&at| &clip.channels[at]));
                let motion = Motion { joints: joints.iter().map(channel).collect(), ..resting };
                let samples = motion.samples(clip.seconds);
                is_sheared |= motion.is_sheared(&samples);
                if is_speck && motion.channels().next().is_some() {
                    tracks.push(Track::holding((node, Property::Scale), DVec4::ONE.with_w(0.0), clip.seconds));
                }
                for &property in properties {
                    let is_keyed = |channel: &Channel| {
                        is_morphed || Property::moved_by(rig.joints[channel.joint].kind) == property
                    };
                    if motion.channels().any(is_keyed) || samples.iter().any(|(_, trs)| !is_near(property, trs, &rest))
                    {
                        let keys = samples.iter().map(|(time, trs)| (*time, property.of(trs)));
                        tracks.push(Track::new((node, property), motion.is_stepped(), keys));
                    }
                }
            }
            if is_sheared {
                let name = &rig.parts[part].name;
                let message =
                    format!("one bone cannot both turn `{name}` and stretch it askew, so its shape is a little off");
                let hint = "define the scale joint after the turns, along an axis";
                warnings.push(Code::LostInExport.warning(message).with_hint(hint));
            }
        }
    }

    /// Keeps an engine from dropping the tracks that only hold a node as the file has it.
    pub(super) fn nudge_still_ones(&mut self, job: &Job, tree: &Tree) {
        for track in self.of_clips.iter_mut().flatten().filter(|track| track.target.1 != Property::Weight) {
            let (node, property) = track.target;
            let in_file = property.of(&decomposed(&tree.nodes[node].local));
            let unit = if property == Property::Translation { job.placement.scale } else { 1.0 };
            if track.keys.iter().all(|&(_, value)| apart(property, value, in_file) < 1e-6 * unit) {
                track.nudge();
            }
        }
    }
}

impl Property {
    fn moved_by(kind: JointKind) -> Self {
        match kind {
            JointKind::Rotation => Self::Rotation,
            JointKind::Scale => Self::Scale,
            _ => Self::Translation,
        }
    }

    fn of(self, trs: &Trs) -> DVec4 {
        if self == Self::Weight { (1.0 - trs[Self::Scale as usize]).round() } else { trs[self as usize] }
    }
}

impl Track {
    /// It leaves out the keys in the middle of a hold.
    fn new(target: Target, is_stepped: bool, samples: impl Iterator<Item = (f32, DVec4)>) -> Self {
        let mut keys = Vec::<(f32, DVec4)>::new();
        for (time, mut value) in samples {
            if target.1 == Property::Rotation && keys.last().is_some_and(|last| last.1.dot(value) < 0.0) {
                value = -value;
            }
            if matches!(keys[..], [.., before, last] if before.1.abs_diff_eq(last.1, 1e-12) && last.1.abs_diff_eq(value, 1e-12))
            {
                keys.pop();
            }
            keys.push((time, value));
        }
        Self { target, is_stepped, keys }
    }

    pub(super) fn holding(target: Target, value: DVec4, seconds: f32) -> Self {
        let times = [0.0].into_iter().chain((seconds > 0.0).then_some(seconds));
        Self::new(target, target.1 == Property::Weight, times.map(|time| (time, value)))
    }

    /// Moves it off the rest pose by too little to see, but by more than an engine takes for equal.
    fn nudge(&mut self) {
        const SHARE: f64 = 4e-5;
        for (_, value) in &mut self.keys {
            *value = match self.target.1 {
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

    /// Whether a translation, a rotation and a scale cannot hold it.
    fn is_sheared(&self, samples: &[(f32, Trs)]) -> bool {
        self.joints.iter().any(|&(joint, _)| self.job.model.rig().joints[joint].kind == JointKind::Scale)
            && samples.iter().any(|(time, trs)| !composed(trs).matrix3.abs_diff_eq(self.local(*time).matrix3, 0.02))
    }

    fn local(&self, seconds: f32) -> DAffine3 {
        let matrix = |&(index, channel): &(JointId, Option<&Channel>)| {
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
        let is_stepped = self.is_stepped();
        let mut times = vec![0.0, seconds];
        for channel in self.channels() {
            times.extend(channel.keys.iter().map(|key| key.0));
            let steps = channel.keys.iter().skip(1).filter(|_| channel.is_stepped && !is_stepped);
            times.extend(steps.map(|key| key.0.next_down()));
        }
        times.order_by(|a, b| b.total_cmp(a));
        times.dedup();
        let turn = self.channels().map(|channel| channel.tolerance).fold(TOLERANCE, f64::min) / 2.0;
        let tolerances = [
            (Property::Translation, TOLERANCE * self.job.placement.scale / 4.0),
            (Property::Rotation, turn),
            (Property::Scale, turn),
        ];
        let sample = |time: f32| (time, decomposed(&self.local(time)));
        let mut samples = Vec::<(f32, Trs)>::new();
        let mut waiting = Vec::from_iter(times.into_iter().map(|time| (sample(time), 0)));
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
