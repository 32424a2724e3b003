//! Joints and keys that were written inside a transform, restated in the model's coordinates.

use glam::{DMat3, DQuat, DVec3};

use super::{JointDraft, JointKind, Keyframe};
use crate::base::{Code, Diagnostic};
use crate::geometry::{Axis, TOLERANCE, Transform, snap};

impl JointDraft {
    /// The joint that moves the transformed part as this one would move the plain part.
    pub fn transformed(mut self, transform: &Transform) -> Result<Self, Diagnostic> {
        if transform.is_identity() {
            return Ok(self);
        }
        let linear = transform.forward().matrix3;
        let frame = without_scale(linear)?;
        let direction = frame * self.tilt.unwrap_or(DMat3::IDENTITY) * self.axis.unit();
        self.axis = Axis::nearest(direction);
        let direction = direction * direction[self.axis.index()].signum();
        self.tilt = (direction.distance(self.axis.unit()) > TOLERANCE)
            .then(|| DMat3::from_quat(DQuat::from_rotation_arc(self.axis.unit(), direction)));

        let factor = self.value_factor(transform);
        let [min, max] = [self.min, self.max].map(|bound| bound.map(|value| scaled(value, factor)));
        (self.min, self.max) = if factor < 0.0 { (max, min) } else { (min, max) };
        self.rest = scaled(self.rest, factor);
        self.pivot = self.pivot.map(|pivot| transform.point(pivot));
        self.offset = (linear * self.offset).map(snap);
        if self.orient != DVec3::ZERO {
            self.orient = Transform::angles(frame * Transform::rotation(self.orient) * frame.transpose());
        }
        Ok(self)
    }

    /// What a value for this joint, written inside a transform, is multiplied by.
    pub fn value_factor(&self, transform: &Transform) -> f64 {
        let direction = self.tilt.unwrap_or(DMat3::IDENTITY) * self.axis.unit();
        let local = transform.inverse().matrix3 * direction;
        let local_axis = Axis::nearest(local);
        let sense = local[local_axis.index()].signum();
        let convention = |axis| if axis == Axis::X { -1.0 } else { 1.0 };
        match self.kind {
            JointKind::Scale | JointKind::Glow => 1.0,
            JointKind::Translation => sense * snap(local.length().recip()),
            JointKind::Rotation => {
                let handedness = transform.forward().matrix3.determinant().signum();
                sense * handedness * convention(local_axis) * convention(self.axis)
            }
        }
    }

    /// The value that moves another joint as this one's mirror image across x.
    pub(crate) fn mirrored_value(&self, value: f64, other: &Self) -> f64 {
        let [own, others] = [self, other].map(|joint| {
            let is_reversed = joint.kind == JointKind::Rotation && joint.axis == Axis::X;
            joint.tilt.unwrap_or(DMat3::IDENTITY) * joint.axis.unit() * if is_reversed { -1.0 } else { 1.0 }
        });
        let image = own * DVec3::new(-1.0, 1.0, 1.0);
        match self.kind {
            JointKind::Scale | JointKind::Glow => value,
            JointKind::Translation => scaled(value, image.dot(others).signum()),
            JointKind::Rotation => scaled(value, -image.dot(others).signum()),
        }
    }
}

impl Keyframe {
    /// The key as it applies to a joint of the model, given that it was written inside a transform.
    pub fn transformed(mut self, transform: &Transform, joint: &JointDraft) -> Self {
        if !transform.is_identity() {
            let factor = joint.value_factor(transform);
            self.value = scaled(self.value, factor);
            for [_, change] in self.out_handle.iter_mut().chain(&mut self.in_handle) {
                *change = scaled(*change, factor);
            }
        }
        self
    }
}

/// Multiplies a value. Adding zero turns −0 into 0.
fn scaled(value: f64, factor: f64) -> f64 {
    value * factor + 0.0
}

fn without_scale(linear: DMat3) -> Result<DMat3, Diagnostic> {
    let [x, y, z] = [linear.x_axis, linear.y_axis, linear.z_axis].map(DVec3::normalize);
    if [x.dot(y), y.dot(z), z.dot(x)].iter().any(|cosine| cosine.abs() > TOLERANCE) {
        return Err(Code::BadTransform
            .error("a joint cannot be defined where space is sheared")
            .with_hint("an uneven `scale` around a `rotate` shears: scale evenly, or scale inside the rotation"));
    }
    Ok(DMat3::from_cols(x, y, z))
}
