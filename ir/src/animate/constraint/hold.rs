//! A constraint in the solver's terms: its joints, its goals, and how strongly it holds at each time.

use glam::{DAffine3, DQuat, DVec3};

use super::{Constraint, ConstraintKind, Place, Window};
use crate::animate::sampling::Moments;
use crate::animate::solve::{Bond, Goal};
use crate::animate::tracks::Tracks;
use crate::animate::tree::Tree;
use crate::base::{Code, Diagnostic, Origin};
use crate::rig::{JointId, JointKind, PartId};

#[derive(Clone)]
pub(crate) struct Hold<'a> {
    /// `None` for the ground under a spring, which is kept to as well as may be, and never reported.
    pub(crate) constraint: Option<&'a Constraint>,
    pub(crate) joints: Vec<JointId>,
    pub(crate) bond: Bond,
    pub(crate) origin: &'a Origin,
    /// Whether the way that it must face is settled, and is not taken from how it begins.
    pub(crate) is_levelled: bool,
}

impl<'a> Hold<'a> {
    pub(crate) fn of(constraint: &'a Constraint, tree: &Tree) -> Result<Self, Diagnostic> {
        let Constraint { kind, place, target, origin, .. } = constraint;
        let own = place.part.unwrap_or_default();
        let other = target.as_ref().and_then(|target| target.part);
        let point = place.position;
        let facing = place.facing;
        let [target, its_facing] = target.as_ref().map_or([point, facing], |target| [target.position, target.facing]);
        let goals = match kind {
            ConstraintKind::Pin => vec![Goal::Meet { point, target }],
            ConstraintKind::AlignedPin => vec![Goal::Meet { point, target }, Goal::Face { facing, target: its_facing }],
            ConstraintKind::Aim => vec![Goal::Aim { point, facing, target }],
            ConstraintKind::Level => vec![Goal::Turn(Goal::turn_of(&tree.rest[own]))],
        };
        let bond = Bond::new(tree.paths_between(own, other), goals);
        let joints = constraint.joints.clone().unwrap_or_else(|| usual_joints(tree, *kind, own, other));
        check_joints(constraint, &joints, &bond, tree).map_err(|error| error.from_origin(origin))?;
        Ok(Self { constraint: Some(constraint), joints, bond, origin, is_levelled: false })
    }

    /// Has a pin that is aligned to a point stand as it was sculpted, whatever tilts it. It keeps its heading.
    pub(crate) fn level(&mut self, tree: &Tree) {
        let Some(part) = self.constraint.filter(|_| self.needs_anchor()).and_then(|own| own.place.part) else { return };
        let tilted = Goal::turn_of(&tree.rest[part]);
        let level = DQuat::from_rotation_arc(tilted * DVec3::Y, DVec3::Y) * tilted;
        // One hinge cannot take out a sideways lean as well.
        let can_roll = self.joints.iter().filter(|joint| tree.joints[part].contains(joint)).count() > 1;
        for goal in &mut self.bond.goals {
            if let Goal::Face { facing, .. } = *goal {
                *goal = if can_roll { Goal::Turn(level) } else { Goal::Face { facing, target: level * facing } };
            }
        }
        self.is_levelled = true;
    }

    pub(crate) fn applies_to(&self, animation: usize) -> bool {
        self.constraint.and_then(|constraint| constraint.animation).is_none_or(|own| own == animation)
    }

    /// Whether some of its target is wherever its place is as it begins.
    pub(super) fn needs_anchor(&self) -> bool {
        self.constraint.is_some_and(|Constraint { kind, target, .. }| match kind {
            ConstraintKind::Pin => target.is_none(),
            ConstraintKind::AlignedPin => target.as_ref().is_none_or(|target| target.part.is_none()),
            ConstraintKind::Aim | ConstraintKind::Level => false,
        })
    }

    /// Fills in that part of its target, given its part's matrix as it begins.
    pub(super) fn anchor(&self, goals: &mut [Goal], matrix: &DAffine3) {
        for goal in goals {
            match goal {
                Goal::Meet { point, target } if self.constraint.is_some_and(|own| own.target.is_none()) => {
                    *target = matrix.transform_point3(*point)
                }
                Goal::Face { facing, target } if !self.is_levelled => {
                    *target = (matrix.matrix3 * *facing).normalize_or(DVec3::Z)
                }
                _ => {}
            }
        }
    }

    pub(super) fn begins_ms(&self) -> u32 {
        self.constraint.map_or(0, |constraint| constraint.window.from_ms)
    }

    /// 1 while it holds, and 0 while it does not.
    pub(super) fn weight(&self, tracks: &Tracks, time_ms: f64) -> f64 {
        let Some([from, to, blend]) = self.window(tracks) else { return 1.0 };
        let weight = |time: f64| match (from - time).max(time - to) {
            _ if from > to => 0.0,
            gap if gap <= 0.0 => 1.0,
            gap => smooth(1.0 - gap / blend),
        };
        let lap = if tracks.loops() { tracks.period().into() } else { 0.0 };
        [time_ms - lap, time_ms, time_ms + lap].map(weight).into_iter().fold(0.0, f64::max)
    }

    pub(super) fn add_moments(&self, tracks: &Tracks, moments: &mut Moments) {
        const IN_A_BLEND: u32 = 8;
        let Some([from, to, blend]) = self.window(tracks) else { return };
        let period = f64::from(tracks.period());
        let wrapped = |time: f64| (if tracks.loops() { time.rem_euclid(period) } else { time }).round() as u32;
        let gaps = (0..=IN_A_BLEND).map(|step| blend * f64::from(step) / f64::from(IN_A_BLEND));
        moments.times.extend(gaps.flat_map(|gap| [from - gap, to + gap]).map(wrapped));
        if blend <= 1.0 {
            let at_seam = |time: u32| if time == 0 && tracks.loops() { tracks.period() } else { time };
            moments.jumps.extend([from, to + 1.0].map(wrapped).map(at_seam));
        }
    }

    /// Its first and last times and its blend, unless it holds all the time. In a loop it may run over the end.
    pub(super) fn window(&self, tracks: &Tracks) -> Option<[f64; 3]> {
        let constraint = self.constraint?;
        let period = tracks.period();
        let Window { from_ms, to_ms, blend_ms } = constraint.window;
        let may_wrap = tracks.loops() && from_ms <= period;
        let to_ms = to_ms.map_or(period, |to| if may_wrap { to } else { to.min(period) });
        (from_ms > 0 || to_ms < period).then(|| [from_ms, to_ms, blend_ms].map(f64::from))
    }
}

/// Eases from 0 to 1.
pub(crate) fn smooth(share: f64) -> f64 {
    let share = share.clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

/// The rotation joints from a part up to, but not including, the first that carries the target or has other children.
/// A level takes only the part's own, if it has any.
fn usual_joints(tree: &Tree, kind: ConstraintKind, own: PartId, target: Option<PartId>) -> Vec<JointId> {
    let shared = target.and_then(|target| tree.shared_ancestor(own, target));
    let rig = tree.rig;
    let turns =
        |part: PartId| tree.joints[part].iter().copied().filter(|&joint| rig.joints[joint].kind == JointKind::Rotation);
    let most = if kind == ConstraintKind::Level && turns(own).next().is_some() { 1 } else { usize::MAX };
    let limb =
        rig.lineage(own).take_while(|&part| Some(part) != shared && (part == own || tree.children[part].len() == 1));
    limb.take(most).flat_map(turns).collect()
}

fn check_joints(constraint: &Constraint, joints: &[JointId], bond: &Bond, tree: &Tree) -> Result<(), Diagnostic> {
    let Constraint { place, target, kind, .. } = constraint;
    let moving_target = target.as_ref().filter(|target| target.part.is_some());
    let ends = moving_target.map_or(place.name.clone(), |target| format!("{} or {}", place.name, target.name));
    for (&id, joint) in joints.iter().map(|id| (id, &tree.rig.joints[*id])) {
        let carries = |end: &Place| joint.part.zip(end.part).is_some_and(|(above, part)| tree.carries(above, part));
        let (fault, hint) = match joint.kind {
            JointKind::Scale => (
                "is a scale".into(),
                "only a turn or a slide can be solved for; for a rope or a ram, slide one part out of another",
            ),
            JointKind::Translation if *kind == ConstraintKind::Level => {
                ("is a slide".into(), "only a turn can level a part")
            }
            _ if carries(place) || moving_target.is_some_and(carries) => continue,
            _ => (format!("cannot move {ends}"), "list only joints of the parts that carry the place or the target"),
        };
        let error = Code::UnsuitableJoint.error(format!("`{}` {fault}", joint.name)).with_hint(hint);
        return Err(error.with_note(joint.origin.span, format!("it moves `{}`", tree.rig.part_name(id))));
    }
    let between: rustc_hash::FxHashSet<_> = bond.joints().collect();
    if !joints.iter().any(|joint| between.contains(joint)) {
        let apart = moving_target.map_or(String::new(), |target| format!(" apart from {}", target.name));
        let which = if constraint.joints.is_some() { "none of these joints" } else { "no joint of its limb" };
        let error = Code::UnsuitableJoint.error(format!("{which} moves {}{apart}", place.name));
        return Err(error.with_hint("define a joint that does, and name it in `joints`"));
    }
    Ok(())
}
