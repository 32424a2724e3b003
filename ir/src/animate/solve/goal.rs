//! What the solver can be asked for. Every error is in voxels, so that goals of any kind can be weighed together.

use glam::{DAffine3, DMat3, DQuat, DVec3};

/// Half a degree counts as much as a tenth of a voxel.
pub(crate) const VOXELS_PER_RADIAN: f64 = 0.1 / 0.5f64.to_radians();

/// Something that one part must do. `target` is on the other part of its bond. Both are given unposed.
#[derive(Clone, Debug)]
pub(crate) enum Goal {
    Meet {
        point: DVec3,
        target: DVec3,
    },
    /// Like `Meet`, for the underside of a sole's four corners.
    Stand {
        sole: [DVec3; 4],
        target: DVec3,
    },
    Face {
        facing: DVec3,
        target: DVec3,
    },
    Aim {
        point: DVec3,
        facing: DVec3,
        target: DVec3,
    },
    /// The part is turned by this much.
    Turn(DQuat),
    /// A direction stays square to a normal. The normal's length is the goal's weight.
    Square {
        direction: DVec3,
        normal: DVec3,
    },
    /// None of some points is below a height.
    Above {
        points: Vec<DVec3>,
        floor: f64,
    },
}

#[derive(Clone, Copy, Default)]
pub(super) struct Measure {
    /// What is wanted, less what is. A goal of one row has it in x.
    pub(super) error: DVec3,
    pub(super) point: DVec3,
    pub(super) facing: DVec3,
    pub(super) target: DVec3,
}

/// How one joint moves whatever it carries, for each unit of its value.
#[derive(Clone, Copy)]
pub(super) struct Twist {
    pub(super) pivot: DVec3,
    /// Zero for a slide.
    pub(super) spin: DVec3,
    /// Zero for a turn.
    pub(super) slide: DVec3,
}

impl Twist {
    fn moves(&self, point: DVec3) -> DVec3 {
        self.spin.cross(point - self.pivot) + self.slide
    }
}

impl Goal {
    pub(super) fn rows(&self) -> usize {
        if matches!(self, Self::Square { .. } | Self::Above { .. }) { 1 } else { 3 }
    }

    /// Whether it is about which way the part is turned, and not about where it is.
    pub(crate) fn is_angular(&self) -> bool {
        !matches!(self, Self::Meet { .. } | Self::Stand { .. } | Self::Above { .. })
    }

    /// The angle that an error stands for, if the goal is one that a constraint keeps in degrees.
    pub(crate) fn angle_of(&self, error: DVec3) -> Option<f64> {
        let length = error.length() / VOXELS_PER_RADIAN;
        match self {
            Self::Turn(_) => Some(length),
            Self::Face { .. } | Self::Aim { .. } => Some(2.0 * libm::asin((length / 2.0).min(1.0))),
            _ => None,
        }
    }

    pub(super) fn measure(&self, [own, other]: &[DAffine3; 2]) -> Measure {
        let turned = |matrix: &DAffine3, direction: &DVec3| (matrix.matrix3 * *direction).normalize_or_zero();
        let meeting = |point: DVec3, target: &DVec3| {
            let target = other.transform_point3(*target);
            Measure { error: target - point, point, target, facing: DVec3::ZERO }
        };
        let none = Measure::default();
        match self {
            Self::Meet { point, target } => meeting(own.transform_point3(*point), target),
            Self::Stand { sole, target } => meeting(underside(sole, own), target),
            Self::Face { facing, target } => {
                let facing = turned(own, facing);
                let target = turned(other, target);
                Measure { error: (target - facing) * VOXELS_PER_RADIAN, facing, target, ..none }
            }
            Self::Aim { point, facing, target } => {
                let line = meeting(own.transform_point3(*point), target);
                let facing = turned(own, facing);
                Measure { error: (line.error.normalize_or(facing) - facing) * VOXELS_PER_RADIAN, facing, ..line }
            }
            Self::Turn(wanted) => {
                let left = *wanted * Self::turn_of(own).inverse();
                let angle = 2.0 * libm::atan2(left.xyz().length(), left.w.abs()) * left.w.signum();
                Measure { error: left.xyz().normalize_or_zero() * angle * VOXELS_PER_RADIAN, ..none }
            }
            Self::Square { direction, normal } => {
                let facing = turned(own, direction);
                Measure { error: DVec3::X * -facing.dot(*normal), facing, target: *normal, ..none }
            }
            Self::Above { points, floor } => {
                let posed = points.iter().map(|&point| own.transform_point3(point));
                let point = posed.min_by(|a, b| a.y.total_cmp(&b.y)).unwrap_or(DVec3::Y * floor);
                Measure { error: DVec3::X * (floor - point.y).max(0.0), point, ..none }
            }
        }
    }

    /// How much of the error a joint takes away, for each unit of its value. It carries the own part or the other.
    pub(super) fn derivative(&self, measure: &Measure, twist: &Twist, is_own: bool) -> DVec3 {
        let Measure { point, facing, target, error } = *measure;
        let closing = || if is_own { twist.moves(point) } else { -twist.moves(target) };
        let turning = || if is_own { twist.spin.cross(facing) } else { DVec3::ZERO };
        match self {
            Self::Meet { .. } | Self::Stand { .. } => closing(),
            Self::Face { .. } => twist.spin.cross(if is_own { facing } else { -target }) * VOXELS_PER_RADIAN,
            Self::Aim { .. } => {
                let (line, distance) = (target - point).normalize_and_length();
                (turning() + closing().reject_from_normalized(line) / distance.max(1e-3)) * VOXELS_PER_RADIAN
            }
            Self::Turn(_) => twist.spin * VOXELS_PER_RADIAN,
            Self::Square { .. } => DVec3::X * turning().dot(target),
            Self::Above { .. } => DVec3::X * if error.x > 0.0 { closing().y } else { 0.0 },
        }
    }

    /// For an angular goal, the direction about which the part must still turn.
    pub(super) fn axis_left(&self, measure: &Measure) -> DVec3 {
        match self {
            Self::Turn(_) => measure.error,
            Self::Square { .. } => measure.facing.cross(measure.target).normalize_or_zero() * measure.error.x,
            _ => measure.facing.cross(measure.error),
        }
    }

    /// The rotation of a matrix, without its scale.
    pub(crate) fn turn_of(matrix: &DAffine3) -> DQuat {
        let z = matrix.matrix3.z_axis.normalize_or(DVec3::Z);
        let x = matrix.matrix3.y_axis.cross(z).normalize_or(z.any_orthonormal_vector());
        DQuat::from_mat3(&DMat3::from_cols(x, z.cross(x), z))
    }
}

/// The point below the middle of a sole that is level with its lowest corner.
pub(crate) fn underside(sole: &[DVec3; 4], matrix: &DAffine3) -> DVec3 {
    let corners = sole.map(|corner| matrix.transform_point3(corner));
    (corners.iter().sum::<DVec3>() / 4.0).with_y(corners.iter().map(|corner| corner.y).fold(f64::INFINITY, f64::min))
}
