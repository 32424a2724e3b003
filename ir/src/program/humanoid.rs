//! Finds a humanoid's bones among a model's parts, and adds those that it does without.

use std::borrow::Cow;

use super::model::Model;
use crate::base::unused_name;
use crate::rig::humanoid::{self, ARM, Bone, LEG, Role, SIDES, Side, TRUNK};
use crate::rig::{Part, PartId, Rig};

/// The part that stands for each bone, if any does. A pair has what the script calls the left first.
pub struct HumanParts {
    pub trunk: [(Bone, Option<PartId>); 5],
    pub arms: [[(Bone, Option<PartId>); 3]; 2],
    pub legs: [[(Bone, Option<PartId>); 3]; 2],
}

impl HumanParts {
    pub fn of(rig: &Rig) -> Self {
        let mut roles = humanoid::roles(&rig.members());
        // A trunk of one piece above the hips is a spine, since a chest may be left out and a spine may not.
        if !roles.contains_key(&(Role::Spine, Side::Middle))
            && let Some(chest) = roles.remove(&(Role::Chest, Side::Middle))
        {
            roles.insert((Role::Spine, Side::Middle), chest);
        }
        let find = |bone: Bone, side: Side| (bone, roles.get(&(bone.role, side)).copied().map(PartId::new));
        let [arms, legs] = [ARM, LEG].map(|limb| SIDES.map(|side| limb.map(|bone| find(bone, side))));
        Self { trunk: TRUNK.map(|bone| find(bone, Side::Middle)), arms, legs }
    }
}

#[doc(hidden)]
impl Model {
    /// The same model with an empty part for a spine, and for each lower bone of a limb, where it lacks those.
    pub fn with_human_bones(&self) -> Cow<'_, Self> {
        let HumanParts { trunk: [(_, hips), (_, spine), (_, chest), (_, neck), (_, head)], arms, legs } =
            HumanParts::of(self.rig());
        let mut rig = self.rig().clone();
        let mut taken = rig.parts.iter().map(|part| part.name.to_lowercase()).collect();
        let mut add = |rig: &mut Rig, name: &str, parent: PartId, pivot| {
            let part = Part::new(&unused_name(name, &mut taken), rig.parts[parent].origin.clone());
            rig.parts.push(Part { parent: Some(parent), pivot, ..part });
            PartId::new(rig.parts.len() - 1)
        };
        for (limb, side) in arms.iter().chain(&legs).zip(["l", "r"].iter().cycle()) {
            let [(_, Some(upper)), (middle, lower), (last, end)] = *limb else { continue };
            let from = lower.unwrap_or(upper);
            let Some(bounds) = self.grids[from].bounds() else { continue };
            let start = rig.parts[from].pivot;
            let way = (bounds.middle() - start).normalize_or_zero();
            let reach = bounds.corners().into_iter().map(|corner| (corner - start).dot(way)).fold(0.0, f64::max);
            let tip = end.map_or(start + way * reach, |end| rig.parts[end].pivot);
            let lower =
                lower.unwrap_or_else(|| add(&mut rig, &format!("{}_{side}", middle.part), upper, start.midpoint(tip)));
            match end {
                None => _ = add(&mut rig, &format!("{}_{side}", last.part), lower, tip),
                Some(end) if rig.parts[end].parent == Some(upper) && from == upper => {
                    rig.parts[end].parent = Some(lower)
                }
                Some(_) => {}
            }
        }
        if let (Some(hips), None, None, Some(top)) = (hips, spine, chest, neck.or(head)) {
            let pivot = rig.parts[hips].pivot.midpoint(rig.parts[top].pivot);
            let spine = add(&mut rig, "spine", hips, pivot);
            for part in arms.iter().filter_map(|arm| arm[0].1).chain([top]) {
                let branch = rig.lineage(part).find(|&above| rig.parts[above].parent == Some(hips));
                branch
                    .filter(|&branch| branch != spine)
                    .into_iter()
                    .for_each(|branch| rig.parts[branch].parent = Some(spine));
            }
        }
        if rig.parts.len() == self.grids.len() {
            return Cow::Borrowed(self);
        }
        let mut grids = self.grids.clone();
        grids.resize_with(rig.parts.len(), Default::default);
        let program = super::Program { sculpted: self.program.sculpted, ..self.program.bare(rig) };
        Cow::Owned(Self { program, grids, frames: self.frames.clone() })
    }
}
