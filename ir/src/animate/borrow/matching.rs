//! Which bone each part follows, and how the two skeletons' rests differ.

use std::f64::consts::FRAC_PI_2;

use glam::{DMat3, DQuat, DVec3};
use rustc_hash::FxHashMap;

use super::limbs::{Kinship, match_chains};
use super::{BorrowedClip, Target};
use crate::animate::skeleton::Skeleton;
use crate::base::Diagnostic;
use crate::rig::PartId;
use crate::rig::humanoid::{self, Role, Roles, SIDES, Side};

pub(super) struct Matching {
    /// For each part.
    pub(super) bones: Vec<Option<usize>>,
    /// Takes the file's space to ours, so that both face the same way and have their left on the same side.
    pub(super) view: DMat3,
    pub(super) part_roles: Roles<PartId>,
    bone_roles: Roles,
    /// Whether the legs were matched by where they are, to those of an animal. Two animals rest in their own ways, so
    /// then only the departures from rest carry over.
    pub(super) is_animal: bool,
}

impl Matching {
    pub(super) fn of(borrowed: &BorrowedClip, target: &Target) -> Result<Self, Diagnostic> {
        let skeleton = &*borrowed.skeleton;
        let rig = target.tree.rig;
        let parts = rig.members();
        let bones = skeleton.members();
        let key = |name: &str| {
            let (words, side) = humanoid::words(name);
            (words.concat(), side as u8)
        };
        let is_keyed = |bone: usize| skeleton.clips[borrowed.clip].channels.iter().any(|channel| channel.bone == bone);
        let mut by_name = FxHashMap::default();
        for (bone, (name, _)) in bones.iter().enumerate().filter(|(_, (name, _))| !name.is_empty()) {
            by_name
                .entry(key(name))
                .and_modify(|known| *known = if is_keyed(*known) { *known } else { bone })
                .or_insert(bone);
        }
        let mut found: Vec<_> = parts.iter().map(|(name, _)| by_name.get(&key(name)).copied()).collect();
        let [part_roles, bone_roles] = [&parts, &bones].map(|members| humanoid::roles(members));
        let shared: Vec<_> =
            part_roles.iter().filter_map(|(role, &part)| Some((part, *bone_roles.get(role)?))).collect();
        for &(part, bone) in &shared {
            found.iter_mut().filter(|known| **known == Some(bone)).for_each(|known| *known = None);
            found[part] = Some(bone);
        }
        // A rig that was imported with this skeleton may lack the bones that tell the roles.
        let namesakes: Vec<_> = parts.iter().map(|(name, _)| skeleton.bone(name)).collect();
        if namesakes.iter().all(Option::is_some) {
            found = namesakes;
        }
        let is_mapped = |part: &PartId| borrowed.map.iter().any(|(mapped, _)| mapped == part);
        let is_lame =
            |(parts, _): &(Vec<PartId>, _)| parts.iter().all(|part| found[*part].is_none() && !is_mapped(part));
        let kinship = Kinship::of(skeleton, target).filter(|kinship| kinship.legs.iter().any(is_lame));
        let is_humanoid =
            |kinship: &Kinship| kinship.legs.len() == 2 && bone_roles.contains_key(&(Role::UpperLeg, Side::Left));
        let animal_view = kinship.as_ref().filter(|kinship| !is_humanoid(kinship)).map(|kinship| kinship.view);
        if let Some(kinship) = &kinship {
            if animal_view.is_some() {
                match_chains(&parts, &bones, &mut found);
            }
            kinship.match_legs(target, &mut found);
            if animal_view.is_some() {
                kinship.match_trunk(skeleton, target, &mut found);
            }
        }
        for (part, name) in &borrowed.map {
            found[*part] = borrowed.mapped(name, |name| skeleton.bone(name).or(by_name.get(&key(name)).copied()))?;
        }
        if let Some(view) = animal_view {
            return Ok(Self {
                bones: found,
                view,
                part_roles: Roles::new(),
                bone_roles: Roles::new(),
                is_animal: true,
            });
        }
        // A mapped part takes the role of its bone, so that its limb is turned to that bone's rest too.
        let part_roles = bone_roles
            .iter()
            .filter_map(|(&role, &bone)| Some((role, PartId::new(found.iter().position(|own| *own == Some(bone))?))))
            .collect();
        let view = view(skeleton, target, &part_roles, &bone_roles);
        Ok(Self { bones: found, view, part_roles, bone_roles, is_animal: false })
    }

    /// For each part, the turn that takes it from its own rest to the rest of its bone, as from arms down to a T-pose.
    /// `rest` has where the bones are, in our space.
    pub(super) fn alignments(&self, target: &Target, rest: &[DVec3]) -> Vec<DMat3> {
        let mut turns = vec![DMat3::IDENTITY; self.bones.len()];
        for part in target.tree.rig.parents_first() {
            let role = self.part_roles.iter().find(|(_, own)| **own == part).map(|(role, _)| *role);
            // A foot is flat at rest, however its leg stands.
            let parent = target.tree.rig.parts[part].parent.filter(|_| role.is_none_or(|role| role.0 != Role::Foot));
            turns[part] = parent.map_or(DMat3::IDENTITY, |parent| turns[parent]);
            if let Some((own, [from, to])) = self.segment(part, target) {
                turns[part] = arc(turns[part] * own, rest[to] - rest[from]) * turns[part];
            }
        }
        turns
    }

    /// If a part is a segment of a limb: the way that it points at rest, and the bones at the two ends of that segment.
    /// A limb of one piece spans both of the other's segments.
    pub(super) fn segment(&self, part: PartId, target: &Target) -> Option<(DVec3, [usize; 2])> {
        let Self { part_roles: parts, bone_roles: bones, .. } = self;
        let (&(role, side), _) = parts.iter().find(|(_, own)| **own == part)?;
        let next = |role: Role| role.next_in_limb().map(|next| (next, side));
        let mut end = next(role)?;
        if !parts.contains_key(&end) {
            end = next(end.0).filter(|further| bones.contains_key(further)).unwrap_or(end);
        }
        let tip = parts.get(&end).map(|&end| target.pivot(end)).or_else(|| target.middle(part))?;
        Some((tip - target.pivot(part), [*bones.get(&(role, side))?, *bones.get(&end)?]))
    }

    /// The limbs of the file's humanoid that no part follows.
    pub(super) fn idle_limbs(&self) -> impl Iterator<Item = usize> {
        let limbs = [Role::Head, Role::UpperArm, Role::UpperLeg];
        let is_idle = move |role: &(Role, Side)| limbs.contains(&role.0) && !self.part_roles.contains_key(role);
        self.bone_roles.iter().filter(move |(role, _)| is_idle(role)).map(|(_, &bone)| bone)
    }
}

/// Our models face +z. A humanoid's left is then at +x, but some scripts call the other side `l`, and get a mirror image.
fn view(skeleton: &Skeleton, target: &Target, parts: &Roles<PartId>, bones: &Roles) -> DMat3 {
    let rest = skeleton.rest_pose();
    let (Some(theirs), Some(ours)) =
        (leftward(bones, |bone| rest[bone].translation), leftward(parts, |part| target.pivot(part)))
    else {
        return DMat3::IDENTITY;
    };
    let toes = parts.get(&(Role::Toes, Side::Left)).zip(parts.get(&(Role::Foot, Side::Left)));
    let faces_back = toes.is_some_and(|(&toes, &foot)| target.pivot(toes).z < target.pivot(foot).z);
    let own =
        if ours.x < -0.7 && !faces_back { DMat3::from_diagonal(DVec3::new(-1.0, 1.0, 1.0)) } else { quarter(ours) };
    own * quarter(theirs).transpose()
}

/// The whole quarter turns about y that take +x nearest to a direction.
pub(super) fn quarter(way: DVec3) -> DMat3 {
    DMat3::from_rotation_y((libm::atan2(-way.z, way.x) / FRAC_PI_2).round() * FRAC_PI_2)
}

/// The level direction from a humanoid's right to its left.
fn leftward<Member: Copy>(roles: &Roles<Member>, at: impl Fn(Member) -> DVec3) -> Option<DVec3> {
    let across = |role| {
        let [left, right] = SIDES.map(|side| roles.get(&(role, side)).map(|&member| at(member)));
        (left? - right?).with_y(0.0).try_normalize()
    };
    across(Role::UpperLeg).or(across(Role::UpperArm))
}

/// The least turn that takes one direction to another.
pub(super) fn arc(from: DVec3, to: DVec3) -> DMat3 {
    let ends = from.try_normalize().zip(to.try_normalize());
    ends.map_or(DMat3::IDENTITY, |(from, to)| DMat3::from_quat(DQuat::from_rotation_arc(from, to)))
}
