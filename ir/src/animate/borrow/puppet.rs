//! A rig whose joints are set, part by part, to come nearest to wanted turns and positions.

use glam::{DAffine3, DMat3, DVec3};

use super::legs::Leg;
use crate::animate::skeleton::rotation_in;
use crate::animate::tree::Tree;
use crate::rig::JointKind;

#[derive(Clone)]
pub(super) struct Puppet<'a> {
    tree: &'a Tree<'a>,
    pub(super) values: Vec<f64>,
}

/// A way that a part should be turned.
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

    fn through(&self, joints: &[usize]) -> DAffine3 {
        joints
            .iter()
            .map(|&joint| self.tree.rig.joints[joint].matrix(self.values[joint]))
            .fold(DAffine3::IDENTITY, |above, own| above * own)
    }

    pub(super) fn matrix(&self, part: usize) -> DAffine3 {
        self.through(&self.tree.path(part, None))
    }

    /// Sets each of a part's own hinges in turn to its best angle, until none changes. Starting from the last moment's
    /// angles keeps the motion continuous where two hinges line up.
    pub(super) fn turn(&mut self, part: usize, wanted: &Attitude) {
        const MOST_SWEEPS: usize = 40;
        /// How much the other directions count beside the one that matters most.
        const ROLL: f64 = 0.1;
        let (rig, joints) = (self.tree.rig, &self.tree.joints[part]);
        let above = rig.parts[part].parent_index().and_then(|parent| rotation_in(&self.matrix(parent).matrix3));
        let local = above.unwrap_or(DMat3::IDENTITY).transpose() * wanted.turn;
        let hinges = || (0..joints.len()).filter(|&nth| rig.joints[joints[nth]].kind == JointKind::Rotation);
        let along = wanted.along.filter(|_| hinges().count() < 3);
        let weighed = DVec3::AXES.map(|axis| (axis, if along.is_some() { ROLL } else { 1.0 }));
        for _ in 0..MOST_SWEEPS {
            let mut change = 0.0f64;
            for nth in hinges() {
                let (joint, value) = (&rig.joints[joints[nth]], self.values[joints[nth]]);
                let [frame, whole] = [&joints[..=nth], joints].map(|joints| self.through(joints).matrix3);
                let axis = (frame * joint.right_handed_direction()).normalize_or_zero();
                let (mut sine, mut cosine) = (0.0, 0.0);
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
        let (rig, index, path) = (self.tree.rig, leg.knee?.joint, self.tree.path(leg.foot, None));
        let (joint, frame) = (&rig.joints[index], self.through(&path[..=path.iter().position(|&own| own == index)?]));
        let (pivot, axis) =
            (frame.transform_point3(joint.pivot), (frame.matrix3 * joint.right_handed_direction()).try_normalize()?);
        let (hip, ankle) = (
            self.matrix(leg.top).transform_point3(rig.parts[leg.top].pivot),
            self.through(&path).transform_point3(leg.ankle),
        );
        let [thigh, shin] = [pivot - hip, ankle - pivot].map(|bone| bone.reject_from_normalized(axis));
        let angle = libm::atan2(thigh.cross(shin).dot(axis), thigh.dot(shin));
        Some(Bend { angle, hip, sides: [thigh.length(), shin.length(), (ankle - hip).dot(axis)] })
    }

    /// Bends a knee to one side, so that the ankle is as far from the hip as a goal is. Solving that by steps would let a
    /// straight knee bend either way.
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
    /// `damping` is in voxels; hinges need some, so that a straight limb does not thrash.
    pub(super) fn reach(
        &mut self,
        joints: &[usize],
        (part, point): (usize, DVec3),
        goal: DVec3,
        damping: f64,
    ) -> DVec3 {
        const MOST_STEPS: usize = 12;
        let (path, mut missing) = (self.tree.path(part, None), DVec3::ZERO);
        for step in 0..=MOST_STEPS {
            let (mut frame, mut moving) = (DAffine3::IDENTITY, Vec::with_capacity(joints.len()));
            for &index in &path {
                let joint = &self.tree.rig.joints[index];
                frame *= joint.matrix(self.values[index]);
                moving.extend(joints.contains(&index).then_some((index, joint, frame)));
            }
            let at = frame.transform_point3(point);
            missing = goal - at;
            if missing.length() < 1e-3 || step == MOST_STEPS || moving.is_empty() {
                break;
            }
            let effect = |&(index, joint, frame): &(usize, &crate::rig::Joint, DAffine3)| {
                let axis = frame.matrix3 * joint.right_handed_direction();
                let effect = match joint.kind {
                    JointKind::Rotation => axis.normalize_or_zero().cross(at - frame.transform_point3(joint.pivot)),
                    _ => axis,
                };
                let is_stopped =
                    joint.clamp(self.values[index] + 1e-9f64.copysign(effect.dot(missing))) == self.values[index];
                if is_stopped { DVec3::ZERO } else { effect }
            };
            let effects: Vec<_> = moving.iter().map(effect).collect();
            let square = |effect: &DVec3| DMat3::from_cols(*effect * effect.x, *effect * effect.y, *effect * effect.z);
            let ease = DMat3::IDENTITY * (damping * (damping + 20.0 * missing.length()) + 1e-6);
            let pull = effects.iter().map(square).fold(ease, |sum, own| sum + own).inverse() * missing;
            for (&(index, joint, _), effect) in moving.iter().zip(effects).filter(|_| pull.is_finite()) {
                self.values[index] = joint.clamp(self.values[index] + effect.dot(pull));
            }
        }
        missing
    }
}
