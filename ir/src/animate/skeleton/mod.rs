//! Another program's bones and clips, played as glTF plays them.

mod anatomy;

use std::collections::BTreeMap;

use glam::{DAffine3, DMat3, DQuat, DVec2, DVec3, DVec4};

use crate::base::{Code, Diagnostic, safe_name};

#[derive(Debug, Default)]
pub struct Skeleton {
    /// Parents come before their children.
    pub(crate) bones: Vec<Bone>,
    pub(crate) clips: Vec<BoneClip>,
    /// For each bone, the one that it hangs from in the body, which need not be its parent in the file.
    pub(crate) carriers: Vec<Option<usize>>,
}

#[derive(Debug)]
pub(crate) struct Bone {
    pub(crate) name: String,
    pub(crate) parent: Option<usize>,
    /// Its value for each `Property` when nothing moves it.
    pub(crate) rest: [DVec4; 3],
    /// Whether it is the node of a mesh.
    pub(crate) is_mesh: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Property {
    Translation,
    Rotation,
    Scale,
}

#[derive(Debug)]
pub(crate) struct BoneClip {
    pub(crate) name: String,
    pub(crate) channels: Vec<Channel>,
    /// If the file says.
    pub(crate) loops: Option<bool>,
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
    pub(crate) fn new(bones: Vec<Bone>, clips: Vec<BoneClip>) -> Self {
        let mut skeleton = Self { carriers: bones.iter().map(|bone| bone.parent).collect(), bones, clips };
        skeleton.join_limbs();
        skeleton
    }

    /// The bone that a part of this name was made from. A mesh may have its bone's name too.
    pub(crate) fn bone(&self, name: &str) -> Option<usize> {
        let is_called = |own: &str| !own.is_empty() && (own == name || safe_name(own) == name);
        (0..self.bones.len())
            .filter(|&bone| is_called(&self.bones[bone].name))
            .min_by_key(|&bone| self.bones[bone].is_mesh)
    }

    /// The index of the clip with this name, which may leave out an armature's. Without a name there must be only one.
    pub fn clip(&self, name: Option<&str>) -> Result<usize, Diagnostic> {
        const MOST_LISTED: usize = 100;
        let names = || self.clips.iter().map(|clip| clip.name.as_str());
        let only = |is_meant: &dyn Fn(&BoneClip) -> bool| {
            let mut meant = (0..self.clips.len()).filter(|&clip| is_meant(&self.clips[clip]));
            meant.next().filter(|_| meant.next().is_none())
        };
        let found = match name {
            Some(name) => names().position(|own| own == name).or_else(|| only(&|clip| clip.short_name() == name)),
            None => only(&|_| true),
        };
        found.ok_or_else(|| {
            let hint = format!("its clips are {}", Vec::from_iter(names().take(MOST_LISTED)).join(", "));
            match name {
                _ if self.clips.is_empty() => Code::NoAnimation.error("the file has no clips"),
                None => Code::MissingField.error("the file has several clips, so `clip` must name one").with_hint(hint),
                Some(name) => Code::UndefinedAnimation
                    .error(format!("the file has no clip called `{name}`"))
                    .with_hint(hint)
                    .suggesting(name, names().chain(self.clips.iter().map(BoneClip::short_name))),
            }
        })
    }

    /// Turns all of it about the origin.
    pub(crate) fn turn(&mut self, by: DQuat) {
        let turned = |property: Property, value: DVec4| match property {
            Property::Translation => (by * value.truncate()).extend(0.0),
            Property::Rotation => (by * DQuat::from_vec4(value)).into(),
            Property::Scale => value,
        };
        for channel in self.clips.iter_mut().flat_map(|clip| &mut clip.channels) {
            if self.bones[channel.bone].parent.is_none() {
                channel.values.iter_mut().for_each(|value| *value = turned(channel.property, *value));
            }
        }
        for Bone { rest: [translation, rotation, _], .. } in self.bones.iter_mut().filter(|bone| bone.parent.is_none())
        {
            (*translation, *rotation) =
                (turned(Property::Translation, *translation), turned(Property::Rotation, *rotation));
        }
    }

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

    /// Whether a clip ends as it starts, and if it `may_travel`, perhaps further on. Many loops lack their last frame, so
    /// a bone may be out by what it moves in one.
    pub(crate) fn closes(&self, clip: &BoneClip, may_travel: bool) -> bool {
        const FRAME_MS: f64 = 50.0;
        if let Some(loops) = clip.loops {
            return loops;
        }
        let end = f64::from(clip.period_ms());
        let frame = FRAME_MS.min(end / 10.0);
        let [first, second, nearly, last] = [0.0, frame, end - frame, end].map(|time| self.pose(&clip.channels, time));
        let places = || first.iter().map(|bone| bone.translation);
        let size = places().fold(DVec3::MIN, DVec3::max).distance(places().fold(DVec3::MAX, DVec3::min));
        let moved = || clip.channels.iter().filter(|channel| channel.moves(&self.bones)).map(|channel| channel.bone);
        let travel = moved().map(|bone| last[bone].translation - first[bone].translation).filter(|_| may_travel);
        let travel = travel.max_by(|a, b| a.length().total_cmp(&b.length())).unwrap_or_default().with_y(0.0);
        let closes = |bone: usize, slack: DVec2| {
            let gap = |from: &[DAffine3], to: &[DAffine3], travel: DVec3| {
                let turns = (to[bone].matrix3 - from[bone].matrix3).abs().to_cols_array();
                let slide = (to[bone].translation - travel).distance(from[bone].translation);
                DVec2::new(turns.into_iter().fold(0.0, f64::max), slide)
            };
            let scale = first[bone].matrix3.x_axis.length().max(last[bone].matrix3.x_axis.length());
            let step = gap(&first, &second, DVec3::ZERO).max(gap(&nearly, &last, DVec3::ZERO));
            let near = DVec2::new(0.03 * scale, 0.01 * size + 1e-9) + step + slack * DVec2::new(scale, size);
            // Bones that only steer others need not travel with the body.
            [travel, DVec3::ZERO].into_iter().any(|travel| gap(&first, &last, travel).cmple(near).all())
        };
        // A few bones may be a little further out, as after careless editing.
        5 * moved().filter(|&bone| !closes(bone, DVec2::ZERO)).count() < moved().count().max(1)
            && moved().all(|bone| closes(bone, DVec2::new(0.4, 0.02)))
    }

    /// Gives each bone that is a speck at rest the greatest scale that a clip gives it, and returns their names. The
    /// clips play as before.
    pub(crate) fn grow_specks(&mut self) -> Vec<String> {
        const SPECK: f64 = 0.25;
        let thinnest = |scale: &DVec4| scale.truncate().abs().min_element();
        let mut greatest = BTreeMap::<usize, DVec4>::new();
        for channel in self.clips.iter().flat_map(|clip| &clip.channels).filter(|own| own.property == Property::Scale) {
            for value in channel.times_ms.iter().map(|&time| channel.at(time)) {
                let known = greatest.entry(channel.bone).or_insert(value);
                *known = if thinnest(&value) > thinnest(known) { value } else { *known };
            }
        }
        let property = Property::Scale;
        greatest.retain(|&bone, scale| thinnest(&self.bones[bone].rest[property as usize]) < SPECK * thinnest(scale));
        for (&bone, &scale) in &greatest {
            let speck = std::mem::replace(&mut self.bones[bone].rest[property as usize], scale);
            for BoneClip { channels, .. } in &mut self.clips {
                // A later channel overrules this one.
                channels.insert(0, Channel::holding(bone, property, speck));
            }
        }
        greatest.into_keys().map(|bone| self.bones[bone].name.clone()).collect()
    }

    /// A bone and those that carry it, from it upward.
    pub(crate) fn lineage(&self, bone: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(bone), |&bone| self.carriers[bone])
    }
}

impl BoneClip {
    /// Blender calls a clip `Armature|Walk`.
    pub(crate) fn short_name(&self) -> &str {
        self.name.rsplit('|').next().unwrap_or_default()
    }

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
            let start = pair[0];
            let length = u64::from(pair[1] - pair[0]);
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

    pub(crate) fn holding(bone: usize, property: Property, value: DVec4) -> Self {
        Self { bone, property, curve: Curve::Step, times_ms: vec![0.0], values: vec![value] }
    }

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
        let from = value(next - 1);
        let to = value(next);
        let length = self.times_ms[next] - self.times_ms[next - 1];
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
