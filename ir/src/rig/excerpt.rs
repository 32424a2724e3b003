//! One branch of a rig, as a rig of its own.

use super::{Flip, Link, Rig};

impl Rig {
    /// A part and its ancestors, from it upward.
    #[doc(hidden)]
    pub fn lineage(&self, part: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(part), |&part| self.parts[part].parent_index())
    }

    /// The indices of a part and its descendants, in the order of definition.
    pub(crate) fn branch(&self, top: usize) -> Vec<usize> {
        let mut is_within = vec![false; self.parts.len()];
        for part in self.parents_first() {
            is_within[part] = part == top || self.parts[part].parent_index().is_some_and(|parent| is_within[parent]);
        }
        (0..self.parts.len()).filter(|&part| is_within[part]).collect()
    }

    /// The rig of some parts, given in rising order, with whatever they carry and the animations that move them.
    pub(crate) fn excerpt(&self, parts: &[usize]) -> Self {
        let new_part = |old: usize| parts.binary_search(&old).ok();
        let relink = |link: &Link, kept: &[usize]| Some(Link::to(&link.name, kept.binary_search(&link.index?).ok()?));
        let joints: Vec<_> =
            (0..self.joints.len()).filter(|&joint| relink(&self.joints[joint].part, parts).is_some()).collect();
        let frames: Vec<_> =
            (0..self.frames.len()).filter(|&frame| new_part(self.frames[frame].part).is_some()).collect();
        let mut rig = self.clone();
        rig.parts = parts.iter().map(|&part| self.parts[part].clone()).collect();
        rig.parts.iter_mut().for_each(|part| part.parent = part.parent.as_ref().and_then(|link| relink(link, parts)));
        rig.joints.retain_mut(|joint| relink(&joint.part, parts).map(|link| joint.part = link).is_some());
        rig.sockets.retain_mut(|socket| new_part(socket.part).map(|part| socket.part = part).is_some());
        rig.items.retain_mut(|item| new_part(item.part).map(|part| item.part = part).is_some());
        rig.frames.retain_mut(|frame| new_part(frame.part).map(|part| frame.part = part).is_some());
        let renumber = |flip: &Flip| {
            let frame = flip.frame.and_then(|frame| frames.binary_search(&frame).ok());
            Some(Flip { part: new_part(flip.part)?, frame, ..*flip })
        };
        rig.animations.retain_mut(|animation| {
            animation.tracks.retain_mut(|track| relink(&track.joint, &joints).map(|link| track.joint = link).is_some());
            animation.flips = animation.flips.iter().filter_map(renumber).collect();
            animation
                .events
                .retain(|event| event.part.as_ref().is_none_or(|name| rig.parts.iter().any(|part| part.name == *name)));
            (animation.requirement, animation.travel, animation.feet) = (None, None, Vec::new());
            animation.released.clear();
            animation.has_keys()
        });
        rig
    }
}
