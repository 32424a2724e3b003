//! Playing a clip as it is, on a rig that was made from its skeleton.

use glam::{DAffine3, DVec3};

use super::{BorrowedClip, Target};
use crate::animate::replica::Replica;
use crate::animate::tracks::Tracks;
use crate::base::{Budget, Code, Diagnostic};
use crate::rig::{JointKind, PartId};

impl BorrowedClip {
    /// Each part turns, slides and stretches as the bone of its name does, as far as it has the joints.
    pub(super) fn copy(&self, target: &Target, tracks: &mut Tracks, budget: &mut Budget) -> Result<(), Diagnostic> {
        let skeleton = &*self.skeleton;
        let clip = &skeleton.clips[self.clip];
        let rig = target.tree.rig;
        let members = (rig.parts.len() + skeleton.bones.len()) as u64;
        budget.spend(members * (members + 10 * clip.moments(12).len() as u64))?;
        let mut followers = Vec::new();
        // For each part, its children that follow no bone of their own.
        let mut carried = vec![Vec::new(); rig.parts.len()];
        for part in rig.parents_first() {
            let bone = match self.map.iter().rfind(|(mapped, _)| *mapped == part) {
                Some((_, name)) => self.mapped(name, |name| skeleton.bone(name))?,
                None => skeleton.bone(&rig.parts[part].name),
            };
            followers.extend(bone.map(|bone| (part, bone)));
            rig.parts[part].parent.filter(|_| bone.is_none()).into_iter().for_each(|parent| carried[parent].push(part));
        }
        if followers.is_empty() {
            let error = Code::UnmatchedBone.error("no part has the name of a bone of the file");
            return Err(error.with_hint("`retarget=false` is for a rig that was imported from it"));
        }
        let mut replica = Replica::new(skeleton, DAffine3::from_scale(DVec3::splat(self.scale(&followers, target))));
        for &(part, bone) in &followers {
            let parent = rig.lineage(part).skip(1).find_map(|above| followers.iter().position(|own| own.0 == above));
            let outlines = carried[part].iter().chain([&part]).filter_map(|part| target.outlines.get(part));
            let outline = outlines.flatten().map(|&point| point - rig.parts[part].pivot);
            replica.add_limb(bone, parent, &Vec::from_iter(outline));
        }
        let joints = |part: PartId| target.tree.joints[part].iter().map(|&joint| (joint, &rig.joints[joint]));
        for (limb, &(part, _)) in replica.limbs.iter_mut().zip(&followers) {
            let turns =
                joints(part).filter(|(_, joint)| joint.kind == JointKind::Rotation).map(|(_, joint)| joint.axis);
            limb.turn_about(&Vec::from_iter(turns.take(3)));
        }
        for ((limb, keys), &(part, _)) in replica.limbs.iter().zip(replica.keys(clip)).zip(&followers) {
            for (nth, mut keys) in keys.into_iter().enumerate().filter(|(_, keys)| !keys.is_empty()) {
                let wanted = limb.joint(nth, "", false);
                let is_wanted = |axis, is_uniform| if is_uniform { nth % 3 == 0 } else { axis == wanted.axis };
                let found =
                    joints(part).find(|(_, own)| own.kind == wanted.kind && is_wanted(own.axis, own.is_uniform));
                if let Some((joint, _)) = found {
                    keys.iter_mut().for_each(|key| key.origin = tracks.animation.origin.clone());
                    tracks.set(joint, keys);
                }
            }
        }
        Ok(())
    }

    /// Voxels to each of the file's units. The median holds though some pivots have been moved.
    fn scale(&self, followers: &[(PartId, usize)], target: &Target) -> f64 {
        const MOST_COMPARED: usize = 64;
        let rest = self.skeleton.rest_pose();
        let pivot = |part: PartId| target.tree.rig.parts[part].pivot;
        let some = || followers.iter().take(MOST_COMPARED);
        let pairs = some().flat_map(|a| {
            some().map(|b| (pivot(a.0).distance(pivot(b.0)), rest[a.1].translation.distance(rest[b.1].translation)))
        });
        let mut ratios: Vec<_> =
            pairs.filter(|&(ours, theirs)| ours > 2.0 && theirs > 0.0).map(|(ours, theirs)| ours / theirs).collect();
        ratios.sort_by(f64::total_cmp);
        ratios.get(ratios.len() / 2).copied().unwrap_or(self.voxels_per_metre)
    }
}
