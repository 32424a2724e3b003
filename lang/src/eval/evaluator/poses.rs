//! Resolving the names of poses, and keying them.

use vxs_ir::{Code, Keyframe};

use super::keys::Pending;
use super::{Evaluator, Outcome, Reference, Reported};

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
        let pose = self.poses.get(pose).clone();
        self.spend(8 * pose.joint_count(), key.origin.span)?;
        self.keys.push(Pending::Pose(animation, pose, is_mirrored, key));
        Ok(())
    }
}
