//! The room that a limb needs at a joint, in order to fold.

use glam::DVec3;

use crate::analysis::lint::stage::{Stage, between};
use crate::geometry::{Bounds, point};
use crate::rig::{JointId, JointKind, PartId};

/// The space around a joint, in which the parts on its two sides may overlap.
pub(super) struct FoldingRoom {
    /// The joint's part, in whose space it lies.
    pub(super) part: PartId,
    pivot: DVec3,
    axis: DVec3,
    radius: f64,
    /// How far it reaches along the axis, each way.
    length: f64,
}

impl FoldingRoom {
    /// As wide as a limb needs to fold, which depends on how thick it is.
    pub(super) fn around(stage: &Stage, index: JointId) -> Option<Self> {
        let joint = Some(&stage.model.rig().joints[index]).filter(|joint| joint.kind == JointKind::Rotation)?;
        let part = joint.part?;
        let bounds = stage.tree.branch(part).iter().find_map(|&part| stage.bounds[part])?;
        // A pivot that is well clear of its part is no hinge, and excuses nothing.
        let clear = (point(bounds.min) - joint.pivot).max(joint.pivot - point(bounds.end)).max(DVec3::ZERO);
        (clear.reject_from_normalized(joint.direction()).length() <= 2.0 * stage.unit).then_some(())?;
        let axis = joint.direction();
        let size = point(bounds.size());
        let corners = bounds.corners().map(|corner| corner - joint.pivot);
        let thickness =
            (0..3).filter(|&other| axis[other].abs() < 0.8).map(|other| size[other]).fold(f64::INFINITY, f64::min);
        let reach = corners.iter().map(|corner| corner.reject_from_normalized(axis).length()).fold(0.0, f64::max);
        let length = corners.iter().map(|corner| corner.dot(axis).abs()).fold(0.0, f64::max);
        // A limb that is long along the axis only twists, and needs no more room along it than across.
        let radius = (1.5 * thickness).min(0.6 * reach).max(2.0);
        Some(Self {
            part,
            pivot: joint.pivot,
            axis,
            radius,
            length: if length > 1.5 * reach { radius } else { length + 1.0 },
        })
    }

    /// Whether a part is above or below the joint, or beside it at rest. A lance that comes from afar is neither.
    pub(super) fn concerns(&self, stage: &Stage, part: PartId) -> bool {
        let to_room = between(&stage.tree.rest, [part, self.part]);
        let pivot = to_room.inverse().transform_point3(self.pivot);
        let is_beside =
            |bounds: Bounds| self.holds(to_room.transform_point3(pivot.max(point(bounds.min)).min(point(bounds.end))));
        stage.tree.carries(part, self.part)
            || stage.tree.carries(self.part, part)
            || stage.bounds[part].is_some_and(is_beside)
    }

    pub(super) fn holds(&self, at: DVec3) -> bool {
        let offset = at - self.pivot;
        offset.dot(self.axis).abs() <= self.length
            && offset.reject_from_normalized(self.axis).length_squared() <= self.radius * self.radius
    }
}
