//! Named poses.

use vxs_ir::{Interp, Keyframe};

use super::field::{JointValues, Millis, Name, OneOf, Ratio};
use super::{Body, Run, statement};
use crate::eval::evaluator::{Evaluator, Outcome, unit_of};
use crate::syntax::Statement;

statement! {
    /// Defines a pose, which starts as the rest pose.
    ///
    /// In a script, a block supplies `pose`.
    pub(super) struct DefinePose("define-pose", GeneratedMotion, Rigs, "define-pose aim") {
        /// Its name.
        name("name"): Name,
    }
}

impl Run for DefinePose {
    const BODY: Body = Body::Optional;

    fn run(self, evaluator: &mut Evaluator, statement: &Statement) -> Outcome<()> {
        let name = self.name.defined();
        evaluator.poses.define(&name);
        evaluator.run_supplying(&["pose"], &name, statement)
    }
}

statement! {
    /// Sets a joint's value in a pose.
    pub(super) struct PoseJoint("pose-joint", GeneratedMotion, Rigs, "pose-joint pose=aim joint=yaw value=30deg") {
        /// The pose.
        pose("pose"): Name,
        /// The joint.
        joint("joint"): Name,
        /// Its value; or for a joint with `axes`, its values about x, y and z.
        value("value"): JointValues,
        /// Whether the value is added to the joint's `rest`.
        is_relative("relative"): bool = false,
    }
}

impl Run for PoseJoint {
    fn run(self, evaluator: &mut Evaluator, statement: &Statement) -> Outcome<()> {
        let pose = evaluator.existing_pose(&self.pose)?;
        for (joint, (value, span), is_optional) in self.value.for_joint(self.joint) {
            if is_optional && !evaluator.has_joint(&joint) {
                continue;
            }
            let joint = evaluator.existing_joint(&joint)?;
            let value = evaluator.accept(value.measure(unit_of(joint.kind)), span)?;
            if !evaluator.is_mirrored_repeat(statement, format_args!("{pose}/{}", joint.name)) {
                evaluator.poses.set(
                    pose,
                    &joint.name,
                    value * joint.value_factor(evaluator.transform()) + 0.0,
                    self.is_relative,
                );
            }
        }
        Ok(())
    }
}

statement! {
    /// Keys a pose, as it is so far, at one time of an animation.
    ///
    /// If one of an animation's poses sets a joint, then its poses that do not set that joint key it at rest.
    pub(super) struct AddPose("add-pose", GeneratedMotion, Rigs, "add-pose animation=sweep pose=aim t-ms=500 mirror=true") {
        /// The animation.
        animation("animation"): Name,
        /// The pose.
        pose("pose"): Name,
        /// The time.
        time_ms("t-ms"): Millis,
        /// Whether to key its mirror image across x, with the `l` and `r` joints exchanged.
        is_mirrored("mirror"): bool = false,
        /// How strongly to apply the pose: 0 gives the rest pose, and 1 the whole pose.
        weight("weight"): Ratio = 1.0,
        /// The shape of the curves that leave these keys.
        interp("interp"): OneOf<Interp> = "catmull-rom",
    }
}

impl Run for AddPose {
    fn run(self, evaluator: &mut Evaluator, statement: &Statement) -> Outcome<()> {
        let (animation, _) = evaluator.existing_animation(&self.animation)?;
        let pose = evaluator.existing_pose(&self.pose)?;
        let key = Keyframe::new(self.time_ms, self.weight, self.interp, evaluator.origin(statement));
        evaluator.add_pose(animation, pose, self.is_mirrored, key)
    }
}
