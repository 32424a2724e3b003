//! The room that a limb needs at a joint, in order to fold.

use glam::{DAffine3, DVec3};

use crate::analysis::lint::stage::{Stage, between};
use crate::geometry::{Bounds, point};
use crate::rig::{JointId, JointKind, PartId};

/// The space around a joint, in which the parts on its two sides may overlap.
pub(super) struct FoldingRoom {
    /// The joint's part, in whose space it lies.
    part: PartId,
    pivot: DVec3,
    axis: DVec3,
    radius: f64,
    /// How far it reaches along the axis, each way.
    length: f64,
    /// Whether the joint is at an end of its part, as an elbow is and the pin of scissors is not.
    pub(super) is_at_end: bool,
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
        let along = (size * (DVec3::ONE - axis.abs())).max_position();
        Some(Self {
            is_at_end: (joint.pivot - bounds.middle())[along].abs() > size[along] / 5.0,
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
        let is_beside = |bounds: Bounds| {
            self.holds(to_room.transform_point3(pivot.max(point(bounds.min)).min(point(bounds.end))), 0.0)
        };
        stage.tree.carries(part, self.part)
            || stage.tree.carries(self.part, part)
            || stage.bounds[part].is_some_and(is_beside)
    }

    /// Tells whether it excuses a cell of the first of two parts for being in the other. What hangs from the joint
    /// beyond the next link, as a sword does from a waist, must have been here at rest.
    pub(super) fn posed(&self, stage: &Stage, pose: &[DAffine3], parts: [PartId; 2]) -> impl Fn(DVec3) -> bool {
        const SLACK: f64 = 1.5;
        let to_room = between(pose, [parts[0], self.part]);
        let as_at_rest = parts.map(|part| {
            let is_far = stage.model.rig().lineage(part).skip(2).any(|above| above == self.part);
            is_far.then(|| between(&stage.tree.rest, [part, self.part]) * between(pose, [parts[0], part]))
        });
        move |cell| {
            self.holds(to_room.transform_point3(cell), 0.0)
                && as_at_rest.iter().flatten().all(|to_room| self.holds(to_room.transform_point3(cell), SLACK))
        }
    }

    fn holds(&self, at: DVec3, slack: f64) -> bool {
        let offset = at - self.pivot;
        offset.dot(self.axis).abs() <= self.length + slack
            && offset.reject_from_normalized(self.axis).length() <= self.radius + slack
    }
}
