//! One branch of a rig, as a rig of its own.

use super::{Flip, JointId, PartId, Rig};

impl Rig {
    /// A part and its ancestors, from it upward.
    #[doc(hidden)]
    pub fn lineage(&self, part: PartId) -> impl Iterator<Item = PartId> {
        std::iter::successors(Some(part), |&part| self.parts[part].parent)
    }

    /// A part and its descendants, in the order of definition.
    #[doc(hidden)]
    pub fn branch(&self, top: PartId) -> Vec<PartId> {
        let mut is_within = vec![false; self.parts.len()];
        for part in self.parents_first() {
            is_within[part] = part == top || self.parts[part].parent.is_some_and(|parent| is_within[parent]);
        }
        self.part_ids().filter(|&part| is_within[part]).collect()
    }

    /// The rig of some parts, given in rising order, with whatever they carry and the animations that move them.
    pub(crate) fn excerpt(&self, parts: &[PartId]) -> Self {
        let new_part = |old: PartId| parts.binary_search(&old).ok().map(PartId::new);
        let joints: Vec<_> =
            self.joint_ids().filter(|&joint| self.joints[joint].part.and_then(new_part).is_some()).collect();
        let new_joint = |old: JointId| joints.binary_search(&old).ok().map(JointId::new);
        let frames: Vec<_> =
            (0..self.frames.len()).filter(|&frame| new_part(self.frames[frame].part).is_some()).collect();
        let mut rig = Self { dangling: Default::default(), ..self.clone() };
        rig.parts = parts.iter().map(|&part| self.parts[part].clone()).collect();
        for part in &mut rig.parts {
            part.parent = part.parent.and_then(new_part);
            part.piece = part.piece.and_then(|piece| Some(super::Piece { of: new_part(piece.of)?, ..piece }));
        }
        rig.joints.retain_mut(|joint| joint.part.and_then(new_part).map(|part| joint.part = Some(part)).is_some());
        rig.sockets.retain_mut(|socket| new_part(socket.part).map(|part| socket.part = part).is_some());
        rig.items.retain_mut(|item| new_part(item.part).map(|part| item.part = part).is_some());
        rig.frames.retain_mut(|frame| new_part(frame.part).map(|part| frame.part = part).is_some());
        let renumber = |flip: &Flip| {
            let frame = flip.frame.and_then(|frame| frames.binary_search(&frame).ok());
            Some(Flip { part: new_part(flip.part)?, frame, ..*flip })
        };
        rig.animations.retain_mut(|animation| {
            animation.tracks.retain_mut(|track| new_joint(track.joint).map(|joint| track.joint = joint).is_some());
            animation.flips = animation.flips.iter().filter_map(renumber).collect();
            animation
                .events
                .retain(|event| event.part.as_ref().is_none_or(|name| rig.parts.iter().any(|part| part.name == *name)));
            (animation.requirement, animation.travel, animation.feet) = (None, None, Vec::new());
            animation.is_lively = false;
            animation.released.clear();
            animation.dangling.clear();
            animation.has_keys()
        });
        rig
    }
}
