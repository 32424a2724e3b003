//! What a humanoid is: its bones, and what we and other programs call them.

use std::collections::BTreeMap;

use super::{PartId, Rig};

/// A bone's or a part's name, and the index of its parent.
pub(crate) type Member<'a> = (&'a str, Option<usize>);

/// A bone of the body. The trunk's come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Role {
    Hips,
    Spine,
    Chest,
    Neck,
    Head,
    Collar,
    UpperArm,
    LowerArm,
    Hand,
    UpperLeg,
    LowerLeg,
    Foot,
    Toes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Side {
    Middle,
    Left,
    Right,
}

/// The member that has each role.
pub(crate) type Roles<Member = usize> = BTreeMap<(Role, Side), Member>;

pub(crate) const SIDES: [Side; 2] = [Side::Left, Side::Right];

/// A bone of the standard humanoid. A limb's names are without their side.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bone {
    pub(crate) role: Role,
    /// The name of its part in a script.
    pub part: &'static str,
    /// Its name in VRM, Godot and Unity.
    pub vrm: &'static str,
    /// Its name in Unreal's mannequin.
    pub unreal: &'static str,
}

/// The trunk, from the hips up.
pub const TRUNK: [Bone; 5] = [
    Bone { role: Role::Hips, part: "hips", vrm: "Hips", unreal: "pelvis" },
    Bone { role: Role::Spine, part: "spine", vrm: "Spine", unreal: "spine_01" },
    Bone { role: Role::Chest, part: "chest", vrm: "Chest", unreal: "spine_02" },
    Bone { role: Role::Neck, part: "neck", vrm: "Neck", unreal: "neck_01" },
    Bone { role: Role::Head, part: "head", vrm: "Head", unreal: "head" },
];
/// An arm, from the top down.
pub const ARM: [Bone; 3] = [
    Bone { role: Role::UpperArm, part: "upper_arm", vrm: "UpperArm", unreal: "upperarm" },
    Bone { role: Role::LowerArm, part: "lower_arm", vrm: "LowerArm", unreal: "lowerarm" },
    Bone { role: Role::Hand, part: "hand", vrm: "Hand", unreal: "hand" },
];
/// A leg, from the top down.
pub const LEG: [Bone; 3] = [
    Bone { role: Role::UpperLeg, part: "upper_leg", vrm: "UpperLeg", unreal: "thigh" },
    Bone { role: Role::LowerLeg, part: "lower_leg", vrm: "LowerLeg", unreal: "calf" },
    Bone { role: Role::Foot, part: "foot", vrm: "Foot", unreal: "foot" },
];

impl Rig {
    pub(crate) fn members(&self) -> Vec<Member<'_>> {
        self.parts.iter().map(|part| (part.name.as_str(), part.parent.map(PartId::index))).collect()
    }
}

impl Role {
    /// The bone that a segment of a limb points at.
    pub(crate) fn next_in_limb(self) -> Option<Self> {
        ARM.windows(2).chain(LEG.windows(2)).find(|pair| pair[0].role == self).map(|pair| pair[1].role)
    }
}

/// What Mixamo, Unreal, Godot, VRM, Blender and Blockbench rigs call each bone.
/// In order of preference: a name that is further down is used only if its role is still free.
const NAMES: [(Role, &[&str]); 14] = [
    (Role::Hips, &["hips", "pelvis", "hip"]),
    (Role::Neck, &["neck"]),
    (Role::Head, &["head"]),
    (Role::UpperArm, &["upperarm", "uparm", "armupper", "arm"]),
    (Role::LowerArm, &["lowerarm", "forearm", "armlower", "elbow", "armbend"]),
    (Role::Hand, &["hand", "wrist", "palm", "fist"]),
    (Role::UpperLeg, &["upperleg", "upleg", "legupper", "thigh"]),
    (Role::LowerLeg, &["lowerleg", "leglower", "calf", "shin", "knee", "legbend"]),
    (Role::Foot, &["foot", "ankle"]),
    (Role::Toes, &["toes", "toe", "toebase", "ball"]),
    (Role::UpperLeg, &["leg", "hip"]),
    // Mixamo's leg is below its up-leg.
    (Role::LowerLeg, &["leg"]),
    (Role::UpperArm, &["shoulder"]),
    (Role::Collar, &["shoulder", "clavicle", "collar"]),
];

/// A name's words in lower case, without the marks that programs add, and its side.
pub(crate) fn words(name: &str) -> (Vec<String>, Side) {
    const MARKS: [&str; 10] = ["mixamorig", "def", "j", "bip", "c", "b", "cc", "base", "jnt", "armature"];
    let mut words = Vec::<String>::new();
    let mut last = ' ';
    for letter in name.rsplit([':', '|']).next().unwrap_or(name).chars() {
        let is_new = !last.is_alphanumeric()
            || last.is_lowercase() && letter.is_uppercase()
            || last.is_numeric() != letter.is_numeric();
        if letter.is_alphanumeric() {
            words.extend(is_new.then(String::new));
            words.last_mut().into_iter().for_each(|word| word.extend(letter.to_lowercase()));
        }
        last = letter;
    }
    let is_mark = |word: &&String| MARKS.contains(&word.as_str()) || word.parse::<u32>().is_ok();
    words.drain(..words.iter().take_while(is_mark).count().min(words.len().saturating_sub(1)));
    let side_of = |word: &String| match word.as_str() {
        "l" | "left" => Some(Side::Left),
        "r" | "right" => Some(Side::Right),
        _ => None,
    };
    let side = words.iter().find_map(side_of).unwrap_or(Side::Middle);
    words.retain(|word| side_of(word).is_none());
    (words, side)
}

/// A name's words as one, without its numbers and its side.
fn stem(name: &str) -> (String, Side) {
    let (words, side) = words(name);
    (words.into_iter().filter(|word| word.parse::<u32>().is_err()).collect(), side)
}

/// Whether a bone only marks the end of another.
pub(crate) fn is_tip(name: &str) -> bool {
    words(name).0.last().is_some_and(|word| word == "leaf" || word == "end")
}

pub(crate) fn is_foot(name: &str) -> bool {
    let (stem, _) = stem(name);
    NAMES.iter().any(|(role, names)| *role == Role::Foot && names.contains(&stem.as_str()))
}

/// The limbs go by name. The trunk goes by where the limbs join it, since no two programs number a spine alike.
pub(crate) fn roles(members: &[Member]) -> Roles {
    let lineage = |member: usize| std::iter::successors(Some(member), |&member| members[member].1);
    let stems: Vec<_> = members.iter().map(|(name, _)| stem(name)).collect();
    let mut roles = Roles::new();
    for (role, names) in NAMES {
        for side in if role < Role::Collar { &[Side::Middle][..] } else { &SIDES } {
            let is_free = |member: &usize| !roles.values().any(|taken| taken == member);
            let named = |name: &&str| {
                let alike = (0..members.len()).filter(|&member| stems[member].0 == *name && stems[member].1 == *side);
                // A limb may be cut into twisting segments, and a mesh may have its bone's name.
                let carried = |member: &usize| members.iter().filter(|other| other.1 == Some(*member)).count().min(1);
                alike.filter(is_free).min_by_key(|member| (1 - carried(member), lineage(*member).count()))
            };
            if let Some(member) = names.iter().find_map(named) {
                roles.entry((role, *side)).or_insert(member);
            }
        }
    }
    let fork = |role: Role| {
        let [left, right] = SIDES.map(|side| roles.get(&(role, side)).copied());
        lineage(left?).find(|&above| right.is_some_and(|right| lineage(right).any(|other| other == above)))
    };
    let named = |wanted: &[&str]| {
        (0..members.len())
            .rfind(|&member| stems[member].1 == Side::Middle && wanted.contains(&stems[member].0.as_str()))
    };
    let hips = roles.get(&(Role::Hips, Side::Middle)).copied().or(fork(Role::UpperLeg));
    let is_above_hips = |member: &usize| hips.is_none_or(|hips| lineage(*member).skip(1).any(|above| above == hips));
    let chest =
        fork(Role::UpperArm).filter(is_above_hips).or(named(&["chest", "upperchest", "torso"]).filter(is_above_hips));
    let spine = chest
        .and_then(|chest| lineage(chest).skip(1).take_while(|&above| hips.is_some_and(|hips| above != hips)).last());
    // Rigify's head is the last of its spine.
    let head =
        named(&["spine"]).filter(|&top| chest.is_some_and(|chest| lineage(top).skip(2).any(|above| above == chest)));
    let head = roles.get(&(Role::Head, Side::Middle)).copied().or(head);
    let neck = head.zip(chest).filter(|&(head, chest)| lineage(head).any(|above| above == chest));
    let neck = neck.and_then(|(head, chest)| lineage(head).skip(1).take_while(|&above| above != chest).last());
    for (role, member) in
        [(Role::Hips, hips), (Role::Chest, chest), (Role::Spine, spine), (Role::Head, head), (Role::Neck, neck)]
    {
        if let Some(member) = member.filter(|member| !roles.values().any(|taken| taken == member)) {
            roles.entry((role, Side::Middle)).or_insert(member);
        }
    }
    roles
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each row has a trunk from the hips up with the chest marked, then a left arm and a left leg from the top down.
    const SKELETONS: [[&str; 3]; 6] = [
        [
            "mixamorig:Hips mixamorig:Spine mixamorig:Spine1 *mixamorig:Spine2 mixamorig:Neck mixamorig:Head",
            "mixamorig:LeftShoulder mixamorig:LeftArm mixamorig:LeftForeArm mixamorig:LeftHand",
            "mixamorig:LeftUpLeg mixamorig:LeftLeg mixamorig:LeftFoot mixamorig:LeftToeBase",
        ],
        [
            "mixamorigHips mixamorigSpine *mixamorigSpine1 mixamorigNeck mixamorigHead",
            "mixamorigLeftShoulder mixamorigLeftArm mixamorigLeftForeArm mixamorigLeftHand",
            "mixamorigLeftUpLeg mixamorigLeftLeg mixamorigLeftFoot mixamorigLeftToeBase",
        ],
        [
            "pelvis spine_01 spine_02 *spine_03 neck_01 head",
            "clavicle_l upperarm_l lowerarm_l hand_l",
            "thigh_l calf_l foot_l ball_l",
        ],
        [
            "Hips Spine Chest *UpperChest Neck Head",
            "LeftShoulder LeftUpperArm LeftLowerArm LeftHand",
            "LeftUpperLeg LeftLowerLeg LeftFoot LeftToes",
        ],
        [
            "J_Bip_C_Hips J_Bip_C_Spine *J_Bip_C_Chest J_Bip_C_Neck J_Bip_C_Head",
            "J_Bip_L_Shoulder J_Bip_L_UpperArm J_Bip_L_LowerArm J_Bip_L_Hand",
            "J_Bip_L_UpperLeg J_Bip_L_LowerLeg J_Bip_L_Foot J_Bip_L_ToeBase",
        ],
        [
            "DEF-spine DEF-spine.001 DEF-spine.002 *DEF-spine.003 DEF-spine.004 DEF-spine.005 DEF-spine.006",
            "DEF-shoulder.L DEF-upper_arm.L DEF-forearm.L DEF-hand.L",
            "DEF-thigh.L DEF-shin.L DEF-foot.L DEF-toe.L",
        ],
    ];

    #[test]
    fn every_program_s_humanoid_gets_the_same_roles() {
        for [trunk, arm, leg] in SKELETONS {
            let chest = trunk.split(' ').position(|name| name.starts_with('*')).unwrap();
            let right = |limb: &str| {
                limb.replace("Left", "Right").replace("_l", "_r").replace("_L_", "_R_").replace(".L", ".R")
            };
            let trunk = trunk.replace('*', "");
            let right_arm = right(arm);
            let right_leg = right(leg);
            let mut members = Vec::<Member>::new();
            for (chain, top) in [
                (&trunk[..], None),
                (arm, Some(chest)),
                (leg, Some(0)),
                (&right_arm, Some(chest)),
                (&right_leg, Some(0)),
            ] {
                for (nth, name) in chain.split(' ').enumerate() {
                    members.push((name, if nth == 0 { top } else { Some(members.len() - 1) }));
                }
            }
            let found = roles(&members);
            let head = members.len() - 17;
            let of = |side| Vec::from_iter(found.iter().filter(|(key, _)| key.1 == side).map(|(_, &member)| member));
            assert_eq!(of(Side::Middle), [0, 1, chest, chest + 1, head], "{trunk}");
            assert_eq!([of(Side::Left), of(Side::Right)].concat(), Vec::from_iter(head + 1..members.len()), "{trunk}");
        }
    }
}
