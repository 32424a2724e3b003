//! Drivers: animations whose time a game sets from a distance.

use vxs_ir::{Code, DVec3, Diagnostic, DriverDraft, JointDraft};

use super::field::{JointValue, Length, Many, Name, Positive, Radius, Triple, XYZ};
use super::{Run, statement};
use crate::eval::evaluator::{Evaluator, Outcome};
use crate::syntax::Statement;
use vxs_ir::Keying;

statement! {
    /// Turns wheels in a clip that a game plays by distance.
    ///
    /// They turn once in the animation, which is played by the distance travelled.
    pub(super) struct DriveRoll("drive-roll", Cues, Rigs, "drive-roll animation=sweep joints=[hip_l] r=3") {
        /// The animation.
        animation("animation"): Name,
        /// The wheels' joints, which turn about x.
        joints("joints"): Many<Name>,
        /// The wheels' radius. By default it is measured from the first wheel's pivot down.
        radius("r"): Option<Radius>,
    }
}

impl Run for DriveRoll {
    fn run(self, evaluator: &mut Evaluator, statement: &Statement) -> Outcome<()> {
        let (animation, _) = evaluator.existing_animation(&self.animation)?;
        let origin = evaluator.origin(statement);
        let wheels = self.joints.iter().map(|joint| evaluator.existing_joint(joint).map(|joint| joint.name));
        let wheels: Vec<_> = wheels.collect::<Outcome<_>>()?;
        evaluator.spend(wheels.len() * 60, statement.span)?;
        wheels.iter().for_each(|wheel| evaluator.add_literal_keys(animation, wheel, Keying::Clear(origin.clone())));
        let radius = self.radius.map(|radius| radius * scale(evaluator));
        evaluator.builder.drive(animation, DriverDraft::Roll(wheels, radius), origin);
        Ok(())
    }
}

statement! {
    /// Has a game play a walk by distance, so that its feet never slip.
    pub(super) struct DriveStride("drive-stride", Cues, Rigs, "drive-stride animation=sweep distance=12") {
        /// The animation.
        animation("animation"): Name,
        /// The distance that one cycle covers, in voxels. By default it comes from the animation's `add-gait`.
        distance("distance"): Option<Positive>,
    }
}

impl Run for DriveStride {
    fn run(self, evaluator: &mut Evaluator, statement: &Statement) -> Outcome<()> {
        let (animation, _) = evaluator.existing_animation(&self.animation)?;
        let distance =
            self.distance.map(|distance| (distance * scale(evaluator)).clamp(1e-6, vxs_ir::limits::RIG_NUMBER));
        evaluator.builder.drive(animation, DriverDraft::Stride(distance), evaluator.origin(statement));
        Ok(())
    }
}

statement! {
    /// Opens a joint in a clip that a game plays by how near something is.
    ///
    /// Define the animation with `loop=false`. Another call can add a second door.
    pub(super) struct DriveOpen("drive-open", Cues, Rigs, "drive-open animation=open joint=yaw value=90deg near=8 far=24") {
        /// The animation.
        animation("animation"): Name,
        /// The joint, which is shut at its `rest`.
        joint("joint"): Name,
        /// Its value when it is open.
        value("value"): JointValue,
        /// Within this distance it is open.
        near("near"): Radius,
        /// Beyond this distance it is shut.
        far("far"): Radius,
        /// The point that distances are from. By default it is the joint's pivot.
        at("at", XYZ): Option<Triple<Length>>,
    }
}

impl Run for DriveOpen {
    fn check(&self) -> Result<(), Diagnostic> {
        let error = || Code::BadRange.error("`near` is greater than `far`").with_hint("exchange the two");
        if self.near > self.far { Err(error()) } else { Ok(()) }
    }

    fn run(self, evaluator: &mut Evaluator, statement: &Statement) -> Outcome<()> {
        let (animation, _) = evaluator.existing_animation(&self.animation)?;
        let origin = evaluator.origin(statement);
        let JointDraft { pivot, part, .. } = evaluator.existing_joint(&self.joint)?;
        let given = self.at.map(|at| evaluator.transform().point(at.into()));
        let position =
            given.or(pivot).or(evaluator.builder.part(&part).map(|(_, part)| part.pivot)).unwrap_or(DVec3::ZERO);
        let reach = [self.near, self.far].map(|distance| distance * scale(evaluator));
        let (value, span) = self.value;
        evaluator.add_keys(animation, self.joint, Keying::Opening(value.value, origin.clone()), (value.unit, span));
        if let Some(warning) = evaluator.builder.lost_trigger(animation, position) {
            evaluator.report(warning.at(statement.span));
        }
        evaluator.builder.drive(animation, DriverDraft::Open(position, reach), origin);
        Ok(())
    }
}

fn scale(evaluator: &Evaluator) -> f64 {
    evaluator.transform().forward().matrix3.z_axis.length()
}
