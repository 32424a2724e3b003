//! Drivers: animations that a game plays by distance or nearness, and not by the clock.

use std::f64::consts::TAU;

use glam::DVec3;

use crate::base::{Code, Diagnostic, Origin};
use crate::geometry::Bounds;
use crate::rig::{Driver, Interp, JointId, JointKind, Keyframe, PartId, Rig, Travel};

#[derive(Clone, Debug)]
pub enum DriverDraft {
    /// Turns these joints once a cycle. The wheel's radius is given, or else measured from the first joint's part.
    Roll(Vec<String>, Option<f64>),
    /// Plays one cycle over this distance, or by default over the distance that the gait covers.
    Stride(Option<f64>),
    /// Plays by nearness to a point, between a near and a far distance.
    Open(DVec3, [f64; 2]),
}

impl DriverDraft {
    /// Works out what was left out, and keys any wheels. `bounds_of` gives the box around a part's voxels.
    pub(crate) fn settle(
        self,
        rig: &mut Rig,
        animation: usize,
        origin: &Origin,
        mut bounds_of: impl FnMut(PartId) -> Result<Option<Bounds>, Diagnostic>,
    ) -> Result<Driver, Diagnostic> {
        let animation = &mut rig.animations[animation];
        let seconds = f64::from(animation.period_ms.max(1)) / 1000.0;
        let (driver, distance) = match self {
            Self::Open(position, [near, far]) => return Ok(Driver::Open { position, near, far }),
            Self::Stride(distance) => {
                let covered =
                    animation.travel.map(|travel| travel.ground_speed * seconds).filter(|covered| *covered != 0.0);
                let distance = distance.or(covered).ok_or_else(|| {
                    Code::MissingField
                        .error(format!("it is not known how far `{}` walks", animation.name))
                        .with_hint("give `distance`, or solve it with `add-gait`")
                })?;
                (Driver::Stride(distance), distance)
            }
            Self::Roll(wheels, mut radius) => {
                for index in wheels
                    .iter()
                    .filter_map(|name| rig.joints.iter().position(|joint| joint.name == *name))
                    .map(JointId::new)
                {
                    let joint = &rig.joints[index];
                    let sense = joint.right_handed_direction().x;
                    if joint.kind != JointKind::Rotation || sense.abs() < 0.5 {
                        let error = Code::UnsuitableJoint.error(format!("`{}` cannot roll forward", joint.name));
                        return Err(error
                            .with_hint("a wheel turns about x")
                            .with_note(joint.origin.span, "the joint is defined here"));
                    }
                    if let (None, Some(part)) = (radius, joint.part) {
                        radius = bounds_of(part)?.map(|bounds| joint.pivot.y - bounds.min[1] as f64);
                    }
                    let key = |time, turns: f64| {
                        Keyframe::new(time, joint.rest + turns * TAU * sense.signum(), Interp::Linear, origin.clone())
                    };
                    animation.merge_keys(index, vec![key(0, 0.0), key(animation.period_ms, 1.0)]);
                }
                let radius = radius.filter(|radius| *radius > 0.0).ok_or_else(|| {
                    Code::MissingField.error("the wheel has no voxels below its pivot to measure").with_hint("give `r`")
                })?;
                (Driver::Roll(TAU * radius), TAU * radius)
            }
        };
        animation.travel.get_or_insert(Travel {
            ground_speed: distance / seconds,
            turn_rate: 0.0,
            direction: DVec3::Z,
        });
        Ok(driver)
    }
}
