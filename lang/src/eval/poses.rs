//! Named poses, and keying them.

use ecow::EcoString;
use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap};
use vxs_ir::{Diagnostic, Keyframe};

use super::naming::swap_sides;
use super::{Evaluator, Keying, Outcome, Reference, Reported};

/// A value for each of some joints, in the model's terms.
type Pose = IndexMap<EcoString, f64, FxBuildHasher>;

#[derive(Default)]
pub(super) struct Poses {
    named: IndexMap<EcoString, Pose, FxBuildHasher>,
    /// For each animation, the joints of its poses so far, and a key at the time of each pose.
    keyed: FxHashMap<usize, (IndexSet<EcoString, FxBuildHasher>, Vec<Keyframe>)>,
}

impl Evaluator<'_> {
    pub(crate) fn define_pose(&mut self, name: &EcoString) {
        self.poses.named.entry(name.clone()).or_default();
    }

    pub(crate) fn existing_pose(&mut self, pose: &Reference) -> Outcome<usize> {
        let name = pose.resolve(|name| self.poses.named.contains_key(name));
        match self.poses.named.get_index_of(&name) {
            Some(index) => Ok(index),
            None if self.forgotten.may_include(&pose.text) => Err(Reported),
            None => {
                let error = Diagnostic::error("undefined-pose", format!("there is no pose called `{name}`"))
                    .with_hint("define it first with `define-pose`")
                    .suggesting(&name, self.poses.named.keys().map(EcoString::as_str));
                Err(self.report(error.at(pose.span)))
            }
        }
    }

    pub(crate) fn pose_joint(&mut self, pose: usize, joint: &str, value: f64) {
        self.poses.named[pose].insert(joint.into(), value);
    }

    /// Keys a pose at the time of `key`, whose value is how much of the pose to take. Within one animation, a joint
    /// that one pose names is at rest in each that does not.
    pub(crate) fn add_pose(&mut self, animation: usize, pose: usize, is_mirrored: bool, key: Keyframe) -> Outcome<()> {
        let rest = |this: &Self, joint: &str| this.builder.joint(joint).map_or(0.0, |joint| joint.rest);
        let image = |(name, &value): (&EcoString, &f64)| match self.builder.joint(name).filter(|_| is_mirrored) {
            Some(joint) => {
                let other = self.builder.joint(&swap_sides(name)).unwrap_or(joint);
                (other.name.as_str().into(), other.rest + joint.mirrored_value(value - joint.rest, other))
            }
            None => (name.clone(), value),
        };
        let values: Pose = self.poses.named[pose].iter().map(image).collect();
        let (mut joints, mut moments) = self.poses.keyed.remove(&animation).unwrap_or_default();
        for joint in values.keys().filter(|&joint| joints.insert(joint.clone())) {
            self.spend(30 * moments.len(), key.origin.span)?;
            for earlier in &moments {
                self.add_literal_keys(
                    animation,
                    joint,
                    Keying::Key(Keyframe { value: rest(self, joint), ..earlier.clone() }),
                );
            }
        }
        self.spend(30 * joints.len(), key.origin.span)?;
        for joint in &joints {
            let rest = rest(self, joint);
            let value = values.get(joint).map_or(rest, |value| rest + (value - rest) * key.value);
            self.add_literal_keys(animation, joint, Keying::Key(Keyframe { value, ..key.clone() }));
        }
        moments.push(key);
        self.poses.keyed.insert(animation, (joints, moments));
        Ok(())
    }
}
