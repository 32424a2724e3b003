//! Another program's bones and clips, played as glTF plays them.

use glam::{DAffine3, DMat3, DQuat, DVec3, DVec4};

use crate::base::{Code, Diagnostic};

/// The bones and clips of a file.
#[derive(Debug, Default)]
pub struct Skeleton {
    /// Parents come before their children.
    pub(crate) bones: Vec<Bone>,
    pub(crate) clips: Vec<BoneClip>,
}

#[derive(Debug)]
pub(crate) struct Bone {
    pub(crate) name: String,
    pub(crate) parent: Option<usize>,
    /// Its value for each `Property` when nothing moves it.
    pub(crate) rest: [DVec4; 3],
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Property {
    Translation,
    /// A quaternion.
    Rotation,
    Scale,
}

#[derive(Debug)]
pub(crate) struct BoneClip {
    pub(crate) name: String,
    pub(crate) channels: Vec<Channel>,
}

#[derive(Debug)]
pub(crate) struct Channel {
    pub(crate) bone: usize,
    pub(crate) property: Property,
    pub(crate) curve: Curve,
    /// At least one, and none before the one before it.
    pub(crate) times_ms: Vec<f64>,
    /// One for each time; or for a cubic, three: the slope in, the value and the slope out. Slopes are by the second.
    pub(crate) values: Vec<DVec4>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Curve {
    Step,
    Linear,
    Cubic,
}

impl Skeleton {
    /// The index of the clip with this name. Without a name there must be only one.
    pub fn clip(&self, name: Option<&str>) -> Result<usize, Diagnostic> {
        const MOST_LISTED: usize = 100;
        let names = || self.clips.iter().map(|clip| clip.name.as_str());
        let found = name.map_or((self.clips.len() == 1).then_some(0), |name| names().position(|own| own == name));
        found.ok_or_else(|| {
            let hint = format!("its clips are {}", Vec::from_iter(names().take(MOST_LISTED)).join(", "));
            match name {
                _ if self.clips.is_empty() => Code::NoAnimation.error("the file has no clips"),
                None => Code::MissingField.error("the file has several clips, so `clip` must name one").with_hint(hint),
                Some(name) => Code::UndefinedAnimation
                    .error(format!("the file has no clip called `{name}`"))
                    .with_hint(hint)
                    .suggesting(name, names()),
            }
        })
    }

    /// Each bone's world matrix at rest.
    pub(crate) fn rest_pose(&self) -> Vec<DAffine3> {
        self.pose(&[], 0.0)
    }

    /// Each bone's world matrix at a time of some channels.
    pub(crate) fn pose(&self, channels: &[Channel], time_ms: f64) -> Vec<DAffine3> {
        let mut values: Vec<_> = self.bones.iter().map(|bone| bone.rest).collect();
        channels.iter().for_each(|channel| values[channel.bone][channel.property as usize] = channel.at(time_ms));
        let mut pose = Vec::<DAffine3>::with_capacity(values.len());
        for (bone, [translation, rotation, scale]) in self.bones.iter().zip(values) {
            let own =
                DAffine3::from_scale_rotation_translation(scale.truncate(), unit(rotation), translation.truncate());
            pose.push(bone.parent.map_or(own, |parent| pose[parent] * own));
        }
        pose
    }

    /// A bone and its ancestors, from it upward.
    pub(crate) fn lineage(&self, bone: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(bone), |&bone| self.bones[bone].parent)
    }
}

impl BoneClip {
    /// A clip that is only a pose gets a length that engines can play.
    pub(crate) fn period_ms(&self) -> u32 {
        const POSE_MS: u32 = 100;
        let end = self.channels.iter().filter_map(|channel| channel.times_ms.last().copied()).fold(0.0, f64::max);
        if end < 0.5 { POSE_MS } else { end.round() as u32 }
    }

    /// Rising times from 0 to the period that are at most `step_ms` apart, with the keys' own among them.
    pub(crate) fn moments(&self, step_ms: usize) -> Vec<u32> {
        let period = self.period_ms();
        let keys = self.channels.iter().flat_map(|channel| &channel.times_ms).map(|time| time.round() as u32);
        let mut keys: Vec<_> = keys.chain(self.jumps().flat_map(|time| [time - 1, time])).chain([0, period]).collect();
        keys.sort_unstable();
        keys.dedup();
        keys.retain(|&time| time <= period);
        let between = |pair: &[u32]| {
            let (start, length) = (pair[0], u64::from(pair[1] - pair[0]));
            let count = length.div_ceil(step_ms as u64);
            (0..count).map(move |step| start + (length * step / count) as u32)
        };
        keys.windows(2).flat_map(between).chain([period]).collect()
    }

    /// The first whole millisecond after each jump. None is 0.
    pub(crate) fn jumps(&self) -> impl Iterator<Item = u32> {
        let stepped = self.channels.iter().filter(|channel| channel.curve == Curve::Step);
        let jumps = stepped.flat_map(|channel| {
            let pairs = channel.values.windows(2).zip(&channel.times_ms[1..]);
            pairs.filter(|(values, _)| values[0] != values[1]).map(|(_, time)| (time - Channel::NEAR_MS).ceil() as u32)
        });
        jumps.filter(|&time| time > 0)
    }
}

impl Channel {
    /// Files hold times as 32-bit seconds, so a key at a whole millisecond is off by up to this.
    const NEAR_MS: f64 = 0.01;

    /// Whether it ever takes its bone from rest.
    pub(crate) fn moves(&self, bones: &[Bone]) -> bool {
        let rest = bones[self.bone].rest[self.property as usize];
        let is_rest = |value: &DVec4| {
            value.abs_diff_eq(rest, 1e-5) || self.property == Property::Rotation && value.abs_diff_eq(-rest, 1e-5)
        };
        !self.values.iter().all(is_rest)
    }

    fn at(&self, time_ms: f64) -> DVec4 {
        let value = |key: usize| self.values[if self.curve == Curve::Cubic { 3 * key + 1 } else { key }];
        let next = self.times_ms.partition_point(|&key| key <= time_ms + Self::NEAR_MS);
        if next == 0 || next == self.times_ms.len() || self.curve == Curve::Step {
            return value(next.saturating_sub(1));
        }
        let (from, to, length) = (value(next - 1), value(next), self.times_ms[next] - self.times_ms[next - 1]);
        let share = ((time_ms - self.times_ms[next - 1]) / length).max(0.0);
        match self.curve {
            Curve::Cubic => {
                let [leaving, arriving] = [3 * next - 1, 3 * next].map(|slope| self.values[slope] * length / 1000.0);
                from.lerp(to, share * share * (3.0 - 2.0 * share))
                    + share * (1.0 - share) * (leaving * (1.0 - share) - arriving * share)
            }
            _ if self.property == Property::Rotation => unit(from).slerp(unit(to), share).into(),
            _ => from.lerp(to, share),
        }
    }
}

fn unit(rotation: DVec4) -> DQuat {
    DQuat::from_vec4(rotation.normalize_or(DVec4::W))
}

/// The rotation in a matrix that may also scale. `None` if it scales to nothing.
pub(crate) fn rotation_in(matrix: &DMat3) -> Option<DMat3> {
    let z = matrix.z_axis.try_normalize()?;
    let x = matrix.y_axis.cross(z).try_normalize()?;
    Some(DMat3::from_cols(x, z.cross(x), z))
}

/// Whether two poses are alike to the eye, once the second is moved back by `travel`. `near` is a distance.
pub(crate) fn is_same_pose<'a>(
    pairs: impl IntoIterator<Item = (&'a DAffine3, &'a DAffine3, DVec3)>,
    travel: DVec3,
    near: f64,
) -> bool {
    pairs.into_iter().all(|(first, last, point)| {
        let scale = first.matrix3.x_axis.length().max(last.matrix3.x_axis.length());
        first.matrix3.abs_diff_eq(last.matrix3, 0.03 * scale)
            && first.transform_point3(point).distance(last.transform_point3(point) - travel) <= near
    })
}
