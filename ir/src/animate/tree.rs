//! A rig's parts as a tree, for finding which joints move what.

use std::ops::Range;

use glam::DAffine3;

use crate::rig::{JointId, JointKind, PartId, Rig};

pub(crate) struct Tree<'a> {
    pub(crate) rig: &'a Rig,
    /// For each part, its joints in order.
    pub(crate) joints: Vec<Vec<JointId>>,
    pub(crate) children: Vec<Vec<PartId>>,
    /// Each part's matrix at rest.
    pub(crate) rest: Vec<DAffine3>,
    /// The parts, depth first.
    order: Vec<PartId>,
    /// For each part, where it and its descendants are in `order`.
    branches: Vec<Range<usize>>,
    /// For each part, whether a joint scales it.
    is_scaled: Vec<bool>,
}

impl<'a> Tree<'a> {
    pub(crate) fn of(rig: &'a Rig) -> Self {
        let count = rig.parts.len();
        let order = rig.parents_first();
        let joints = rig.joints_by_part();
        let mut children = vec![Vec::new(); count];
        let mut branches = vec![0..0; count];
        let mut is_scaled = vec![false; count];
        for (place, &part) in order.iter().enumerate() {
            let parent = rig.parts[part].parent;
            parent.into_iter().for_each(|parent| children[parent].push(part));
            branches[part] = place..place + 1;
            is_scaled[part] = parent.is_some_and(|parent| is_scaled[parent])
                || joints[part].iter().any(|&joint| rig.joints[joint].kind == JointKind::Scale);
        }
        for &part in order.iter().rev() {
            branches[part].end = children[part].last().map_or(branches[part].end, |&last| branches[last].end);
        }
        Self { rig, joints, children, rest: rig.rest_pose(), order, branches, is_scaled }
    }

    /// Whether `above` is a part or one of its ancestors.
    pub(crate) fn carries(&self, above: PartId, part: PartId) -> bool {
        self.branches[above].contains(&self.branches[part].start)
    }

    /// A part's place among all, when they are listed depth first.
    pub(crate) fn rank(&self, part: PartId) -> usize {
        self.branches[part].start
    }

    /// A part and its descendants, parents first.
    pub(crate) fn branch(&self, top: PartId) -> &[PartId] {
        &self.order[self.branches[top].clone()]
    }

    /// The lowest part that carries both.
    pub(crate) fn shared_ancestor(&self, a: PartId, b: PartId) -> Option<PartId> {
        self.rig.lineage(a).find(|&above| self.carries(above, b))
    }

    /// The joints that move a part, from the top down, leaving out those that also move `below`.
    pub(crate) fn path(&self, part: PartId, below: Option<PartId>) -> Vec<JointId> {
        let parts: Vec<_> = self.rig.lineage(part).take_while(|&part| Some(part) != below).collect();
        parts.iter().rev().flat_map(|&part| &self.joints[part]).copied().collect()
    }

    /// The paths to a part and to another, or to the model's space. Joints that move both alike are left out.
    pub(crate) fn paths_between(&self, own: PartId, other: Option<PartId>) -> [Vec<JointId>; 2] {
        // Below a scale, a voxel is no longer a voxel long.
        let shared = other.and_then(|other| self.shared_ancestor(own, other)).filter(|&part| !self.is_scaled[part]);
        [self.path(own, shared), other.map(|other| self.path(other, shared)).unwrap_or_default()]
    }
}
