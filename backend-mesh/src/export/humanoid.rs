//! Finds the humanoid in a rig, and puts it in a T-pose.

use glam::{DAffine3, DMat3, DQuat, DVec3};
use vxs_ir::humanoid::{Bone, LEG};
use vxs_ir::{Code, Diagnostic, HumanParts, Model, PartId, Rig};

use super::engine::BoneNames;

pub(super) struct Humanoid {
    pub(super) hips: PartId,
    pub(super) head: PartId,
    /// Each part, its bone, and for a limb whether it is truly on the left.
    bones: Vec<(PartId, Bone, Option<bool>)>,
    /// Each part's matrix in the T-pose.
    pub(super) t_pose: Vec<DAffine3>,
}

/// Whether an engine should take a model for a humanoid. A rider on a horse, or a figure with stiff limbs, is none.
pub(super) fn is_figure(model: &Model) -> bool {
    let HumanParts { trunk: [(_, hips), (_, spine), _, _, (_, head)], arms, legs } = HumanParts::of(model.rig());
    let mut limbs = arms.iter().flat_map(|arm| &arm[..2]).chain(legs.as_flattened());
    let carried =
        |hips: PartId| model.rig().branch(hips).into_iter().map(|part| model.grids()[part].count()).sum::<u64>();
    spine.and(head).and(hips).is_some_and(|hips| 2 * carried(hips) >= model.count())
        && limbs.all(|(_, part)| part.is_some())
}

impl Humanoid {
    /// Fails with what the rig lacks. If `is_strict`, each bone must hang from the very one that VRM gives it.
    pub(super) fn of(rig: &Rig, is_strict: bool) -> Result<Self, Diagnostic> {
        let lacks = |what: String| {
            let names = "hips, spine, chest, neck and head; and with _l and _r, upper_arm, lower_arm, hand, upper_leg, lower_leg and foot";
            Code::MissingPart
                .error(format!("this is no humanoid: {what}"))
                .with_hint(format!("its parts are {names}. The names of Mixamo, Unreal and Blender work too"))
        };
        let found = HumanParts::of(rig);
        let needed = |(bone, part): (Bone, Option<PartId>), side: &str| {
            part.ok_or_else(|| lacks(format!("it has no part `{}{side}`", bone.part)))
        };
        let [hips, spine, (_, chest), _, head] = found.trunk;
        let [hips, spine, head] = [needed(hips, "")?, needed(spine, "")?, needed(head, "")?];
        let mut bones: Vec<_> = found.trunk.into_iter().filter_map(|(bone, part)| Some((part?, bone, None))).collect();
        let mut links: Vec<_> = bones.windows(2).map(|pair| [pair[0].0, pair[1].0]).filter(|_| is_strict).collect();
        let rest = rig.rest_pose();
        let place = |part: PartId| rest[part].transform_point3(rig.parts[part].pivot);
        // Some scripts call the side at −x `l`, though a figure that faces +z has its left at +x.
        let is_crossed = place(needed(found.legs[0][0], "_l")?).x < place(needed(found.legs[1][0], "_r")?).x;
        let mut aims = vec![None; rig.parts.len()];
        for (nth, (side, is_left)) in [("_l", !is_crossed), ("_r", is_crossed)].into_iter().enumerate() {
            let shoulders = if is_strict { chest.unwrap_or(spine) } else { hips };
            let outward = if is_left { DVec3::X } else { DVec3::NEG_X };
            for (limb, top, way) in [(found.arms[nth], shoulders, outward), (found.legs[nth], hips, DVec3::NEG_Y)] {
                let [upper, lower, end] = limb.map(|bone| needed(bone, side));
                let chain = [top, upper?, lower?, end?];
                links.extend(chain.windows(2).map(|pair| [pair[0], pair[1]]));
                chain[1..].windows(2).for_each(|pair| aims[pair[0]] = Some((place(pair[1]) - place(pair[0]), way)));
                bones.extend(chain[1..].iter().zip(limb).map(|(&part, (bone, _))| (part, bone, Some(is_left))));
            }
        }
        for [parent, child] in links {
            let is_bone = |part: &PartId| *part == parent || is_strict && bones.iter().any(|bone| bone.0 == *part);
            if rig.lineage(child).skip(1).find(is_bone) != Some(parent) {
                let [parent, child] = [parent, child].map(|part| &rig.parts[part].name);
                return Err(lacks(format!("`{child}` does not hang from `{parent}`")));
            }
        }
        let feet: Vec<_> = bones.iter().filter(|bone| bone.1 == LEG[2]).map(|bone| bone.0).collect();
        Ok(Self { hips, head, t_pose: t_pose(rig, &rest, &aims, &feet), bones })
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
