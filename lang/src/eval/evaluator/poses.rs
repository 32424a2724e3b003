//! Resolving the names of poses, and turning poses into keys.

use vxs_ir::{Code, Keyframe, Keying};

use super::{Evaluator, Outcome, Reference, Reported};

/// What one key of a pose costs in steps of evaluation.
const KEY_STEPS: usize = 30;

impl Evaluator<'_> {
    pub(crate) fn existing_pose(&mut self, pose: &Reference) -> Outcome<usize> {
        let name = pose.resolve(|name| self.poses.index_of(name).is_some());
        match self.poses.index_of(&name) {
            Some(index) => Ok(index),
            None if self.forgotten.may_include(&pose.text) => Err(Reported),
            None => {
                let error = Code::UndefinedPose
                    .error(format!("there is no pose called `{name}`"))
                    .with_hint("define it first with `define-pose`")
                    .suggesting(&name, self.poses.names());
                Err(self.report(error.at(pose.span)))
            }
        }
    }

    pub(crate) fn add_pose(&mut self, animation: usize, pose: usize, is_mirrored: bool, key: Keyframe) -> Outcome<()> {
        let span = key.origin.span;
        for (joint, key) in self.poses.keys(animation, pose, is_mirrored, key, |name| self.builder.joint(name)) {
            self.spend(KEY_STEPS, span)?;
            self.add_literal_keys(animation, &joint, Keying::Key(key));
        }
        Ok(())
    }
}
