//! Named poses, and the keys that put them into an animation.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::base::swap_sides;
use crate::rig::{JointDraft, Keyframe};

/// A value for each of some joints, in the model's terms, and whether it is to be added to the joint's rest.
#[derive(Clone, Debug, Default)]
pub struct Pose(IndexMap<String, (f64, bool), FxBuildHasher>);

impl Pose {
    pub fn joint_count(&self) -> usize {
        self.0.len()
    }
}

#[derive(Debug, Default)]
pub struct Poses {
    named: IndexMap<String, Pose, FxBuildHasher>,
    /// The poses used so far, by animation index.
    keyed: FxHashMap<usize, Keyed>,
}

#[derive(Debug, Default)]
struct Keyed {
    joints: IndexSet<String, FxBuildHasher>,
    /// A key at the time of each pose.
    moments: Vec<Keyframe>,
}

impl Poses {
    pub fn define(&mut self, name: &str) {
        self.named.entry(name.into()).or_default();
    }

    pub fn index_of(&self, name: &str) -> Option<usize> {
        self.named.get_index_of(name)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.named.keys().map(String::as_str)
    }

    pub fn set(&mut self, pose: usize, joint: &str, value: f64, is_relative: bool) {
        self.named[pose].0.insert(joint.into(), (value, is_relative));
    }

    pub fn get(&self, pose: usize) -> &Pose {
        &self.named[pose]
    }

    /// The keys, by joint, that show a pose at the time of `key`. Its value is how much of the pose to take.
    ///
    /// If one pose of an animation names a joint, that joint is at rest in the poses that do not name it.
    pub fn keys<'a>(
        &mut self,
        animation: usize,
        pose: &Pose,
        is_mirrored: bool,
        key: Keyframe,
        joint_named: impl Fn(&str) -> Option<&'a JointDraft>,
    ) -> Box<dyn Iterator<Item = (String, Keyframe)>> {
        let rest_of = |joint: &str| joint_named(joint).map_or(0.0, |joint| joint.rest);
        let image = |(name, value): (&String, f64)| match joint_named(name).filter(|_| is_mirrored) {
            Some(joint) => {
                let other = joint_named(&swap_sides(name)).unwrap_or(joint);
                (other.name.clone(), other.rest + joint.mirrored_value(value - joint.rest, other))
            }
            None => (name.clone(), value),
        };
        let values = pose
            .0
            .iter()
            .map(|(name, &(value, is_relative))| (name, if is_relative { value + rest_of(name) } else { value }));
        let values: IndexMap<_, _, FxBuildHasher> = values.map(image).collect();
        let Keyed { joints, moments } = self.keyed.entry(animation).or_default();
        let newcomers = values.keys().filter(|&joint| joints.insert(joint.clone()));
        let newcomers: Vec<_> = newcomers.map(|joint| (joint.clone(), rest_of(joint))).collect();
        let key_now = |joint: &String| {
            let rest = rest_of(joint);
            let value = values.get(joint).map_or(rest, |value| rest + (value - rest) * key.value);
            (joint.clone(), Keyframe { value, ..key.clone() })
        };
        let now: Vec<_> = joints.iter().map(key_now).collect();
        let earlier = if newcomers.is_empty() { Vec::new() } else { moments.clone() };
        moments.push(key);
        // These keys are made lazily, since there may be more than the caller's limit allows.
        let at_rest = newcomers.into_iter().flat_map(move |(joint, value)| {
            earlier.clone().into_iter().map(move |moment| (joint.clone(), Keyframe { value, ..moment }))
        });
        Box::new(at_rest.chain(now))
    }
}
