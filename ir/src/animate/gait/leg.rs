//! One leg of a gait, as a linkage whose sole must stand somewhere, level and on its heading.
//!
//! Every moment is solved from the same starting bend, so the result has no history and a loop closes exactly.

use std::f64::consts::PI;

use glam::{DMat3, DVec3};

use crate::animate::solve::{Bond, Cause, Goal, Linkage, Variable, underside};
use crate::animate::tree::Tree;
use crate::base::Diagnostic;
use crate::rig::{Joint, JointId, JointKind, PartId};

/// How many voxels of distance one radian of tilt or twist counts as.
const LEVELLING: f64 = 8.0;

#[derive(Clone)]
pub(super) struct Leg<'a> {
    pub(super) foot: PartId,
    /// The middle of the sole at rest.
    pub(super) home: DVec3,
    pub(super) sole: [DVec3; 4],
    pub(super) keeps: Keeps,
    linkage: Linkage<'a>,
    /// The way that the model faces.
    forward: DVec3,
    /// The foot's own directions that are upright and forward at rest.
    axes: [DVec3; 2],
    /// Values of the solved joints to start from.
    bend: Vec<f64>,
}

/// What a leg keeps of its foot besides its place.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Keeps {
    pub(super) level: bool,
    pub(super) heading: bool,
}

pub(super) struct Foothold {
    /// For the underside of the sole.
    pub(super) point: DVec3,
    /// How far the foot is turned about y, and how far its toe is raised.
    pub(super) yaw: f64,
    pub(super) pitch: f64,
    pub(super) is_planted: bool,
}

#[derive(Clone)]
pub(super) struct Stance {
    pub(super) values: Vec<f64>,
    pub(super) reached: DVec3,
    pub(super) shortfall: DVec3,
    pub(super) corners: [DVec3; 4],
}

impl<'a> Leg<'a> {
    pub(super) fn new(
        tree: &Tree<'a>,
        foot: PartId,
        joints: &[JointId],
        sole: [DVec3; 4],
        forward: DVec3,
    ) -> Result<Self, Diagnostic> {
        let rig = tree.rig;
        let rest = &tree.rest[foot];
        let paths = tree.paths_between(foot, None);
        let variable = |&index: &JointId| {
            let mut variable = Variable::new(rig, index);
            if variable.turns() {
                variable.range = [-PI, PI].map(|half| variable.clamp(variable.joint.rest + half));
            }
            variable
        };
        let solved =
            paths[0].iter().filter(|joint| joints.contains(joint) && rig.joints[**joint].kind != JointKind::Scale);
        let variables = solved.map(variable).collect();
        let square = Goal::Square { direction: DVec3::Y, normal: DVec3::ZERO };
        let bond =
            Bond::new(paths, vec![Goal::Stand { sole, target: DVec3::ZERO }, square.clone(), square.clone(), square]);
        Ok(Self {
            foot,
            home: underside(&sole, rest),
            sole,
            keeps: Keeps { level: false, heading: false },
            linkage: Linkage::new(rig, variables, vec![bond])?,
            forward,
            axes: [DVec3::Y, forward].map(|axis| rest.inverse().transform_vector3(axis)),
            bend: Vec::new(),
        })
    }

    /// The solved joints' indices in the rig, in the order of a stance.
    pub(super) fn solved_joints(&self) -> Vec<JointId> {
        self.linkage.variables.iter().map(|variable| variable.index).collect()
    }

    /// The joints above the solved ones.
    pub(super) fn other_joints(&self) -> impl Iterator<Item = JointId> {
        let solved = self.solved_joints();
        self.linkage.bonds[0].joints().filter(move |joint| !solved.contains(joint))
    }

    pub(super) fn height(&self) -> f64 {
        self.joints().map(|joint| joint.pivot.y - self.sole[0].y).fold(1.0, f64::max)
    }

    pub(super) fn sole_length(&self) -> f64 {
        let along = self.sole.map(|corner| corner.dot(self.axes[1]));
        along.into_iter().fold(f64::MIN, f64::max) - along.into_iter().fold(f64::MAX, f64::min)
    }

    fn joints(&self) -> impl Iterator<Item = &'a Joint> {
        self.linkage.variables.iter().map(|variable| variable.joint)
    }

    /// The joints that swing it back and forth, from the top down.
    pub(super) fn hinges(&self) -> Vec<&'a Joint> {
        self.joints().filter(|joint| self.swing(joint).abs() > 0.7).collect()
    }

    /// How far raising a joint's value swings the leg forward.
    fn swing(&self, joint: &Joint) -> f64 {
        if joint.kind == JointKind::Rotation {
            joint.right_handed_direction().dot(self.forward.cross(DVec3::Y))
        } else {
            0.0
        }
    }

    /// Whether the foot can be kept level. Placing it takes two joints in one plane, and levelling it takes a third.
    /// That one must be on the foot itself, unless `may_be_above`.
    pub(super) fn has_ankle(&self, may_be_above: bool) -> bool {
        let turns = |joint: &&Joint| joint.kind == JointKind::Rotation;
        let is_ankle =
            |joint: &&Joint| joint.part == Some(self.foot) || may_be_above && joint.direction().y.abs() < 0.5;
        self.joints().filter(turns).filter(is_ankle).any(|ankle| {
            self.joints().filter(|joint| !turns(joint) || joint.direction().dot(ankle.direction()).abs() > 0.9).count()
                >= 3
        })
    }

    /// Sets what it keeps, and finds the bend to start solving from by lifting the foot a little. A straight leg could
    /// fold either way, so it starts with its knee forward, unless only the other way works.
    pub(super) fn prepare(&mut self, keeps: Keeps, rests: &[f64]) {
        self.keeps = keeps;
        let hinges = self.hinges();
        let end = hinges.get(2).map_or(self.sole.iter().sum::<DVec3>() / 4.0, |ankle| ankle.pivot);
        let sculpted = match hinges[..] {
            [hip, knee, ..] => (knee.pivot - hip.pivot).reject_from(end - hip.pivot).dot(self.forward),
            _ => 0.0,
        };
        let first = if sculpted < -0.3 { -1.0 } else { 1.0 };
        let [preferred, other] = [first, -first].map(|way| {
            let fold = |joint: &Joint| {
                let nth = hinges.iter().position(|hinge| std::ptr::eq(*hinge, joint));
                joint.clamp(
                    joint.rest
                        + way * self.swing(joint) * nth.and_then(|nth| [0.3, -0.6, 0.3].get(nth)).unwrap_or(&0.0),
                )
            };
            self.bend = self.joints().map(fold).collect();
            self.reach(|joint| rests[joint], &Foothold::at(self.home + DVec3::Y * self.height() / 8.0))
        });
        self.bend = if preferred.shortfall.length() <= other.shortfall.length() + 0.02 {
            preferred.values
        } else {
            other.values
        };
    }

    /// Whether it has a joint to spare for the foot's heading, which we find by trying to turn the foot both ways.
    pub(super) fn can_keep_heading(&self, rests: &[f64]) -> bool {
        let mut trial = Self { keeps: Keeps { heading: true, ..self.keeps }, ..self.clone() };
        let point = self.home + (DVec3::Y / 8.0 + self.forward / 5.0) * self.height();
        self.joints().count() > 2
            && [0.15, -0.15].into_iter().all(|yaw| {
                trial.aim(|joint| rests[joint], &Foothold { yaw, ..Foothold::at(point) });
                trial.linkage.approach(&mut self.bend.clone()) < 0.02 * 0.02
            })
    }

    /// The stance that brings the sole nearest to a foothold, given the values of the other joints.
    pub(super) fn reach(&mut self, value_of: impl Fn(JointId) -> f64, foothold: &Foothold) -> Stance {
        let mut values = self.bend.clone();
        self.aim(value_of, foothold);
        self.linkage.approach(&mut values);
        self.stance(values)
    }

    /// The stance with these values of the solved joints.
    pub(super) fn place(&mut self, value_of: impl Fn(JointId) -> f64, foothold: &Foothold, values: Vec<f64>) -> Stance {
        self.aim(value_of, foothold);
        self.linkage.measure(&values);
        self.stance(values)
    }

    pub(super) fn cause(&mut self, value_of: impl Fn(JointId) -> f64, foothold: &Foothold, stance: &Stance) -> Cause {
        self.aim(value_of, foothold);
        self.linkage.cause(0, &stance.values)
    }

    fn stance(&self, values: Vec<f64>) -> Stance {
        let bond = &self.linkage.bonds[0];
        let corners = self.sole.map(|corner| bond.ends[0].transform_point3(corner));
        Stance { values, reached: underside(&self.sole, &bond.ends[0]), shortfall: bond.error(0), corners }
    }

    fn aim(&mut self, value_of: impl Fn(JointId) -> f64, &Foothold { point, yaw, pitch, .. }: &Foothold) {
        let ahead = DMat3::from_rotation_y(yaw) * self.forward;
        let side = DVec3::Y.cross(ahead);
        let (sine, cosine) = libm::sincos(pitch);
        let [up, forward] = self.axes;
        let square = |direction, normal: DVec3| Goal::Square { direction, normal: normal * LEVELLING };
        let bond = &mut self.linkage.bonds[0];
        let Keeps { level, heading } = self.keeps;
        bond.goals.clone_from_slice(&[
            Goal::Stand { sole: self.sole, target: point },
            square(up, side),
            square(up, ahead * cosine + DVec3::Y * sine),
            square(forward, side),
        ]);
        bond.slack.copy_from_slice(&[true, level, level, heading].map(|is_kept| is_kept.then_some(DVec3::ZERO)));
        self.linkage.set_others(value_of);
    }
}

impl Foothold {
    pub(super) fn at(point: DVec3) -> Self {
        Self { point, yaw: 0.0, pitch: 0.0, is_planted: false }
    }
}
