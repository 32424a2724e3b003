//! The joints that a heavy gait needs, which are added where the rig lacks them.

use glam::DVec3;

use super::Builder;
use crate::animate::{GaitRequest, Weighted};
use crate::base::Diagnostic;
use crate::geometry::Axis;
use crate::rig::{JointDraft, JointId, JointKind, PartId};

impl Builder {
    /// `legs` are the parts of each leg, from its foot up.
    pub(super) fn add_weight(&mut self, request: &GaitRequest, legs: &[&[PartId]]) -> Result<Weighted, Diagnostic> {
        let origin = &request.origin;
        let forward = Axis::nearest(request.forward);
        let sideways = Axis::nearest(DVec3::Y.cross(request.forward));
        let Some(root) = self.lineage(request.feet[0]).last() else { return Ok(Weighted::default()) };
        // A leg that only swings forward could not stay under a body that sways. A splayed one has such joints already.
        for leg in legs {
            let (Some(&foot), Some(&hip)) = (leg.first(), leg.last()) else { continue };
            if leg.iter().all(|&part| self.free_joint(part, JointKind::Rotation, forward).is_none()) {
                for part in if foot == hip { vec![hip] } else { vec![hip, foot] } {
                    self.joint_about(part, (JointKind::Rotation, forward, "splay"), origin)?;
                }
            }
        }
        let sway = self.joint_about(root, (JointKind::Translation, sideways, "sway"), origin)?;
        let roll = self.joint_about(root, (JointKind::Rotation, forward, "roll"), origin)?;
        let hips = Vec::from_iter(legs.iter().filter_map(|leg| leg.last().copied()));
        if self.joints[roll].origin == *origin {
            let pivots = hips.iter().map(|&hip| self.pivot_of(hip));
            self.joints[roll].pivot = Some(pivots.sum::<DVec3>() / hips.len().max(1) as f64);
        }
        let carriers = Vec::from_iter(hips.iter().flat_map(|&hip| self.lineage(hip)));
        let is_carried = |&part: &PartId| {
            !carriers.contains(&part)
                && self.lineage(part).nth(1).is_some_and(|parent| carriers.contains(&parent) && !hips.contains(&parent))
        };
        let mut upper_body = Vec::new();
        for part in Vec::from_iter(self.parts.ids().filter(is_carried)) {
            // A trunk is given the joints to follow with. An arm, a tail or a pack follows with those that it has.
            let is_trunk =
                self.parts.ids().filter(|&other| self.lineage(other).skip(1).any(|above| above == part)).count() > 2
                    && self.pivot_of(part).y >= self.pivot_of(hips[0]).y
                    && (self.pivot_of(part) - self.joints[roll].pivot.unwrap_or(self.pivot_of(root)))[sideways.index()]
                        .abs()
                        < 1.0;
            for (axis, word) in [(forward, "roll"), (sideways, "nod")] {
                let added =
                    is_trunk.then(|| self.joint_about(part, (JointKind::Rotation, axis, word), origin)).transpose()?;
                upper_body.extend(added.or(self.free_joint(part, JointKind::Rotation, axis)));
            }
        }
        Ok(Weighted { body: vec![sway, roll], upper_body })
    }

    fn free_joint(&self, part: PartId, kind: JointKind, axis: Axis) -> Option<JointId> {
        let suits = |joint: &JointDraft| {
            (&joint.part, joint.kind, joint.axis) == (&self.parts[part].part.name, kind, axis)
                && (joint.min.is_none() || joint.min != joint.max)
        };
        self.joints.values().position(suits).map(JointId::new)
    }

    /// Where a part turns.
    fn pivot_of(&self, part: PartId) -> DVec3 {
        let own = &self.parts[part].part;
        let mut turns =
            self.joints.values().filter(|joint| joint.part == own.name && joint.kind == JointKind::Rotation);
        turns.next().and_then(|joint| joint.pivot).unwrap_or(own.pivot)
    }

    fn joint_about(
        &mut self,
        part: PartId,
        wanted: (JointKind, Axis, &str),
        origin: &crate::base::Origin,
    ) -> Result<JointId, Diagnostic> {
        if let Some(joint) = self.free_joint(part, wanted.0, wanted.1) {
            return Ok(joint);
        }
        let pivot = self.pivot_of(part);
        let joint = self.add_own_joint(self.parts[part].part.name.clone(), wanted, origin)?;
        self.joints[joint].pivot = Some(pivot);
        Ok(joint)
    }
}
