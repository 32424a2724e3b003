//! From joint values to a matrix for each part.

use std::f64::consts::{PI, TAU};

use glam::{DAffine3, DMat3, DVec3};

use super::{Animation, Joint, JointKind, PartId, Rig};
use crate::base::limits;
use crate::geometry::{Transform, turn};

impl Rig {
    /// Each part's world matrix with every joint at `rest`.
    pub fn rest_pose(&self) -> Vec<DAffine3> {
        self.pose(&self.rest_values())
    }

    /// Each part's world matrix at a time of an animation.
    pub fn pose_at(&self, animation: &Animation, time_ms: f64) -> Vec<DAffine3> {
        self.pose(&self.values_at(animation, time_ms))
    }

    /// Each joint's `rest`.
    pub fn rest_values(&self) -> Vec<f64> {
        self.joints.iter().map(|joint| joint.rest).collect()
    }

    /// Each joint's value at a time of an animation, before its range is applied.
    pub fn values_at(&self, animation: &Animation, time_ms: f64) -> Vec<f64> {
        let mut values = self.rest_values();
        for track in &animation.tracks {
            values[track.joint] = animation.sample(track, time_ms);
        }
        values
    }

    /// Each part's world matrix, given a value for each joint.
    pub fn pose(&self, values: &[f64]) -> Vec<DAffine3> {
        let mut matrices = vec![DAffine3::IDENTITY; self.parts.len()];
        for (joint, &value) in self.joints.iter().zip(values) {
            if let Some(part) = joint.part {
                matrices[part] *= joint.matrix(value);
            }
        }
        for part in self.parents_first() {
            if let Some(parent) = self.parts[part].parent {
                matrices[part] = matrices[parent] * matrices[part];
            }
        }
        matrices
    }

    /// Interpolates between two sets of joint values. A joint that can make whole turns goes the short way round.
    pub fn blend(&self, from: &[f64], to: &[f64], share: f64) -> Vec<f64> {
        let blend = |(joint, (&from, &to)): (&Joint, (&f64, &f64))| {
            let [from, to] = [from, to].map(|value| joint.clamp(value));
            if joint.kind != JointKind::Rotation || joint.max - joint.min < TAU || (to - from).abs() <= PI {
                return from + (to - from) * share;
            }
            let way = (to - from + PI).rem_euclid(TAU) - PI;
            joint.min + (from + way * share - joint.min).rem_euclid(TAU)
        };
        self.joints.iter().zip(from.iter().zip(to)).map(blend).collect()
    }

    /// For each joint that has a part, the world matrix that its pivot and direction are given in.
    #[doc(hidden)]
    pub fn joint_frames(&self, values: &[f64]) -> Vec<Option<DAffine3>> {
        let pose = self.pose(values);
        let mut so_far: Vec<_> =
            self.parts.iter().map(|part| part.parent.map_or(DAffine3::IDENTITY, |parent| pose[parent])).collect();
        let frame = |(joint, &value): (&Joint, &f64)| {
            let matrix = &mut so_far[joint.part?];
            *matrix *= joint.matrix(value);
            Some(*matrix)
        };
        self.joints.iter().zip(values).map(frame).collect()
    }

    /// The parts, depth first, so that each comes right after its parent or a sibling's subtree.
    pub fn parents_first(&self) -> Vec<PartId> {
        let mut children = vec![Vec::new(); self.parts.len()];
        let mut waiting = Vec::new();
        for part in self.part_ids().rev() {
            self.parts[part].parent.map_or(&mut waiting, |parent| &mut children[parent]).push(part);
        }
        let mut order = Vec::with_capacity(self.parts.len());
        while let Some(part) = waiting.pop() {
            order.push(part);
            waiting.append(&mut children[part]);
        }
        order
    }
}

impl Joint {
    /// A value held to the joint's range.
    pub fn clamp(&self, value: f64) -> f64 {
        value.max(self.min).min(self.max)
    }

    /// The unit direction that it turns about or slides along, before its mount.
    pub fn direction(&self) -> DVec3 {
        self.tilt.unwrap_or(DMat3::IDENTITY) * self.axis.unit()
    }

    /// The same direction, reversed if need be so that a rotation's value grows right-handed about it.
    #[doc(hidden)]
    pub fn right_handed_direction(&self) -> DVec3 {
        self.direction()
            * if self.kind == JointKind::Rotation && self.axis == crate::geometry::Axis::X { -1.0 } else { 1.0 }
    }

    /// The factors of a scale along one axis or all. They are never quite 0, so that every pose can be inverted.
    #[doc(hidden)]
    pub fn factors(axis: Option<crate::geometry::Axis>, value: f64) -> DVec3 {
        let factor = value.clamp(1.0 / limits::JOINT_SCALE, limits::JOINT_SCALE);
        axis.map_or(DVec3::splat(factor), |axis| 1.0 + axis.unit() * (factor - 1.0))
    }

    /// Its mount, followed by its motion at a value.
    pub fn matrix(&self, value: f64) -> DAffine3 {
        self.unclamped_matrix(self.clamp(value))
    }

    pub(crate) fn unclamped_matrix(&self, value: f64) -> DAffine3 {
        let driven = match self.kind {
            JointKind::Translation => DAffine3::from_translation(self.direction() * value),
            JointKind::Glow => DAffine3::IDENTITY,
            kind => {
                let upright = if kind == JointKind::Scale {
                    DMat3::from_diagonal(Self::factors((!self.is_uniform).then_some(self.axis), value))
                } else {
                    turn(self.axis, value)
                };
                self.about_pivot(self.tilt.map_or(upright, |tilt| tilt * upright * tilt.transpose()))
            }
        };
        if self.offset == DVec3::ZERO && self.orient == DVec3::ZERO { driven } else { self.mount() * driven }
    }

    /// Its fixed move and turn.
    #[doc(hidden)]
    pub fn mount(&self) -> DAffine3 {
        DAffine3::from_translation(self.offset) * self.about_pivot(Transform::rotation(self.orient))
    }

    fn about_pivot(&self, rotation: DMat3) -> DAffine3 {
        DAffine3::from_mat3_translation(rotation, self.pivot - rotation * self.pivot)
    }
}
