//! Finds the standard humanoid in a rig, and puts it in a T-pose.

use glam::{DAffine3, DMat3, DQuat, DVec3};
use vxs_ir::humanoid::{ARM, Bone, LEG, TRUNK};
use vxs_ir::{Code, Diagnostic, PartId, Rig};

use super::engine::BoneNames;

pub(super) struct Humanoid {
    pub(super) hips: PartId,
    /// Each part's index, its bone, and for a limb whether it is truly on the left.
    bones: Vec<(PartId, Bone, Option<bool>)>,
    /// Each part's matrix in the T-pose.
    pub(super) t_pose: Vec<DAffine3>,
}

impl Humanoid {
    /// Fails with what the rig lacks.
    pub(super) fn of(rig: &Rig) -> Result<Self, Diagnostic> {
        let lacks = |what: String| {
            let names = "hips, spine, chest, neck and head; and with _l and _r, upper_arm, lower_arm, hand, upper_leg, lower_leg and foot";
            Code::MissingPart
                .error(format!("this is no standard humanoid: {what}"))
                .with_hint(format!("its parts are {names}"))
        };
        let find = |name: String| rig.part(&name).ok_or_else(|| lacks(format!("it has no part `{name}`")));
        let trunk = TRUNK.into_iter().filter(|bone| !bone.is_optional() || rig.part(bone.part).is_some());
        let mut bones =
            trunk.map(|bone| Ok((find(bone.part.into())?, bone, None))).collect::<Result<Vec<_>, Diagnostic>>()?;
        let rest = rig.rest_pose();
        let place = |part: PartId| rest[part].transform_point3(rig.parts[part].pivot);
        // Some scripts call the side at −x `l`, though a figure that faces +z has its left at +x.
        let is_crossed = place(find("upper_leg_l".into())?).x < place(find("upper_leg_r".into())?).x;
        let mut aims = vec![None; rig.parts.len()];
        for (side, is_left) in [("l", !is_crossed), ("r", is_crossed)] {
            for (limb, way) in [(ARM, if is_left { DVec3::X } else { DVec3::NEG_X }), (LEG, DVec3::NEG_Y)] {
                let [upper, lower, end] = limb.map(|bone| find(format!("{}_{side}", bone.part)));
                let chain = [bones[0].0, upper?, lower?, end?];
                for pair in chain.windows(2) {
                    let mut above = rig.lineage(pair[1]);
                    if !above.any(|part| part == pair[0]) {
                        let [parent, child] = [0, 1].map(|nth| &rig.parts[pair[nth]].name);
                        return Err(lacks(format!("`{child}` does not hang from `{parent}`")));
                    }
                }
                chain[1..].windows(2).for_each(|pair| aims[pair[0]] = Some((place(pair[1]) - place(pair[0]), way)));
                bones.extend(chain[1..].iter().zip(limb).map(|(&part, bone)| (part, bone, Some(is_left))));
            }
        }
        let feet: Vec<_> = bones.iter().filter(|bone| bone.1 == LEG[2]).map(|bone| bone.0).collect();
        Ok(Self { hips: bones[0].0, t_pose: t_pose(rig, &rest, &aims, &feet), bones })
    }

    /// Each of its parts, with the name that an engine knows it by.
    pub(super) fn names(&self, style: BoneNames) -> impl Iterator<Item = (PartId, String)> {
        self.bones.iter().map(move |&(part, Bone { vrm, unreal, .. }, is_left)| {
            let [word, letter] =
                is_left.map_or(["", ""], |is_left| if is_left { ["Left", "_l"] } else { ["Right", "_r"] });
            let pascal = format!("{word}{vrm}");
            let name = match style {
                BoneNames::Pascal => pascal,
                BoneNames::Vrm => pascal[..1].to_lowercase() + &pascal[1..],
                BoneNames::Mannequin => format!("{unreal}{letter}"),
            };
            (part, name)
        })
    }
}

/// `aims` has, for each segment of a limb, the way that it points at rest and the way that it must point.
fn t_pose(rig: &Rig, rest: &[DAffine3], aims: &[Option<(DVec3, DVec3)>], feet: &[PartId]) -> Vec<DAffine3> {
    let mut moves = vec![DAffine3::IDENTITY; rest.len()];
    for part in rig.parents_first() {
        let carried = rig.parts[part].parent.map_or(DAffine3::IDENTITY, |parent| moves[parent]);
        let turn = match aims[part].and_then(|(from, to)| Some(((carried.matrix3 * from).try_normalize()?, to))) {
            Some((from, to)) => DMat3::from_quat(DQuat::from_rotation_arc(from, to)) * carried.matrix3,
            None if feet.contains(&part) => DMat3::IDENTITY,
            None => carried.matrix3,
        };
        let pivot = rest[part].transform_point3(rig.parts[part].pivot);
        moves[part] = DAffine3::from_mat3_translation(turn, carried.transform_point3(pivot) - turn * pivot);
    }
    // Legs that rest bent are longer when they are straight, so the body rises to keep the feet on the ground.
    let sunk = feet.iter().map(|&foot| moves[foot].translation.y).fold(0.0, f64::min);
    moves
        .iter()
        .zip(rest)
        .map(|(moved, rest)| DAffine3::from_translation(DVec3::NEG_Y * sunk) * *moved * *rest)
        .collect()
}
