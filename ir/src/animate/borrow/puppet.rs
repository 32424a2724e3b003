//! A rig whose joints are set, part by part, to come nearest to wanted turns and positions.

use glam::{DAffine3, DMat3, DVec3};

use super::legs::Leg;
use crate::animate::skeleton::rotation_in;
use crate::animate::solve::{Bond, Goal, Linkage, Variable};
use crate::animate::tree::Tree;
use crate::rig::{JointId, JointKind, PartId};

#[derive(Clone)]
pub(super) struct Puppet<'a> {
    tree: &'a Tree<'a>,
    pub(super) values: Vec<f64>,
}

#[derive(Clone, Copy)]
pub(super) struct Attitude {
    pub(super) turn: DMat3,
    /// The unit direction in the part that matters most, if its joints cannot give the whole turn.
    pub(super) along: Option<DVec3>,
}

/// A leg as it is seen along its knee's axis.
pub(super) struct Bend {
    /// It is 0 for a straight leg.
    pub(super) angle: f64,
    hip: DVec3,
    /// The lengths of the thigh and the shin, and how far the ankle is from the hip along the axis.
    sides: [f64; 3],
}

impl<'a> Puppet<'a> {
    pub(super) fn at_rest(tree: &'a Tree<'a>) -> Self {
        Self { tree, values: tree.rig.rest_values() }
    }

    fn through(&self, joints: &[JointId]) -> DAffine3 {
        joints
            .iter()
            .map(|&joint| self.tree.rig.joints[joint].matrix(self.values[joint]))
            .fold(DAffine3::IDENTITY, |above, own| above * own)
    }

    pub(super) fn matrix(&self, part: PartId) -> DAffine3 {
        self.through(&self.tree.path(part, None))
    }

    /// Sets each of a part's own hinges in turn to its best angle, until none changes, which is coordinate descent.
    /// Starting from the last moment's angles keeps the motion continuous where two hinges line up.
    pub(super) fn turn(&mut self, part: PartId, wanted: &Attitude) {
        const MOST_SWEEPS: usize = 40;
        /// How much the other directions count beside the one that matters most.
        const ROLL: f64 = 0.1;
        let rig = self.tree.rig;
        let joints = &self.tree.joints[part];
        let above = rig.parts[part].parent.and_then(|parent| rotation_in(&self.matrix(parent).matrix3));
        let local = above.unwrap_or(DMat3::IDENTITY).transpose() * wanted.turn;
        let hinges = || (0..joints.len()).filter(|&nth| rig.joints[joints[nth]].kind == JointKind::Rotation);
        let along = wanted.along.filter(|_| hinges().count() < 3);
        let weighed = DVec3::AXES.map(|axis| (axis, if along.is_some() { ROLL } else { 1.0 }));
        for _ in 0..MOST_SWEEPS {
            let mut change = 0.0f64;
            for nth in hinges() {
                let joint = &rig.joints[joints[nth]];
                let value = self.values[joints[nth]];
                let [frame, whole] = [&joints[..=nth], joints].map(|joints| self.through(joints).matrix3);
                let axis = (frame * joint.right_handed_direction()).normalize_or_zero();
                let mut sine = 0.0;
                let mut cosine = 0.0;
                for (direction, weight) in weighed.into_iter().chain(along.map(|along| (along, 1.0))) {
                    let [now, then] =
                        [whole, local].map(|turn| (turn * direction).normalize_or_zero().reject_from_normalized(axis));
                    (sine, cosine) = (sine + weight * now.cross(then).dot(axis), cosine + weight * now.dot(then));
                }
                self.values[joints[nth]] = joint.clamp(value + libm::atan2(sine, cosine));
                change = change.max((self.values[joints[nth]] - value).abs());
            }
            if change < 1e-5 {
                break;
            }
        }
    }

    pub(super) fn knee(&self, leg: &Leg) -> Option<Bend> {
        let rig = self.tree.rig;
        let index = leg.knee?.joint;
        let path = self.tree.path(leg.foot, None);
        let joint = &rig.joints[index];
        let frame = self.through(&path[..=path.iter().position(|&own| own == index)?]);
        let pivot = frame.transform_point3(joint.pivot);
        let axis = (frame.matrix3 * joint.right_handed_direction()).try_normalize()?;
        let hip = self.matrix(leg.top).transform_point3(rig.parts[leg.top].pivot);
        let ankle = self.through(&path).transform_point3(leg.ankle);
        let [thigh, shin] = [pivot - hip, ankle - pivot].map(|bone| bone.reject_from_normalized(axis));
        let angle = libm::atan2(thigh.cross(shin).dot(axis), thigh.dot(shin));
        Some(Bend { angle, hip, sides: [thigh.length(), shin.length(), (ankle - hip).dot(axis)] })
    }

    /// Bends a knee to one side, so that the ankle is as far from the hip as a goal is, by the law of cosines.
    /// Solving that by steps would let a straight knee bend either way.
    pub(super) fn fold(&mut self, leg: &Leg, goal: DVec3, side: f64) {
        let (Some(knee), Some(Bend { angle, hip, sides: [thigh, shin, aside] })) = (leg.knee, self.knee(leg)) else {
            return;
        };
        let cosine =
            (goal.distance_squared(hip) - aside * aside - thigh * thigh - shin * shin) / (2.0 * thigh * shin).max(1e-9);
        let value = self.values[knee.joint] + side * libm::acos(cosine.clamp(-0.95, 1.0)) - angle;
        self.values[knee.joint] = self.tree.rig.joints[knee.joint].clamp(value);
    }

    /// Moves some joints as little as it can to take a point of a part to a goal, and returns what is still missing.
    /// A joint whose lever is shorter than `least_lever` hardly moves, so that a straight limb does not spin.
    pub(super) fn reach(
        &mut self,
        joints: &[JointId],
        (part, point): (PartId, DVec3),
        target: DVec3,
        least_lever: f64,
    ) -> DVec3 {
        let missing = target - self.matrix(part).transform_point3(point);
        if joints.is_empty() || missing.length() < 1e-3 {
            return missing;
        }
        let variable = |&joint: &JointId| {
            let variable = Variable::new(self.tree.rig, joint);
            // Steps are short, so a slide's unit must span the way that it has to go.
            Variable { unit: if variable.turns() { 1.0 } else { 4.0 * missing.length().max(1.0) }, ..variable }
        };
        let bond = Bond::new(self.tree.paths_between(part, None), vec![Goal::Meet { point, target }]);
        let Ok(mut linkage) = Linkage::new(self.tree.rig, joints.iter().map(variable).collect(), vec![bond]) else {
            return missing;
        };
        linkage.stiffness = least_lever * least_lever;
        linkage.set_others(|joint| self.values[joint]);
        let mut values: Vec<_> =
            linkage.variables.iter().map(|variable| variable.clamp(self.values[variable.index])).collect();
        linkage.approach(&mut values);
        joints.iter().zip(values).for_each(|(&joint, value)| self.values[joint] = value);
        target - self.matrix(part).transform_point3(point)
    }
}
