//! The legs of a rig that borrows a clip, and where its feet must go so that the planted ones stay put.

use glam::{DAffine3, DVec3, FloatExt};

use super::Target;
use super::matching::Matching;
use crate::animate::skeleton::Skeleton;
use crate::animate::tree::Tree;
use crate::base::Order;
use crate::geometry::Axis;
use crate::rig::humanoid::Role;
use crate::rig::{JointId, JointKind, PartId};

/// A foot is planted while it is within this share of its leg's length from the ground.
const PLANTED: f64 = 0.03;

pub(super) struct Leg {
    /// The highest part of the leg that is on the ground at rest.
    pub(super) foot: PartId,
    /// The point of it that the joints lead: its pivot, or for a leg that ends in a stump, the middle of its sole.
    pub(super) ankle: DVec3,
    pub(super) is_stump: bool,
    /// Its highest part.
    pub(super) top: PartId,
    /// The hinges that aim it, which are those above its knee.
    pub(super) joints: Vec<JointId>,
    pub(super) knee: Option<Knee>,
    /// The slides that draw it up, if it has no knee.
    pub(super) lifts: Vec<JointId>,
    pub(super) length: f64,
    /// The points of the foot and its toes that can touch the ground, each on its part.
    pub(super) soles: Vec<(PartId, DVec3)>,
    pub(super) hip_bone: usize,
    /// The ankle, and then the other bones near the ground.
    pub(super) foot_bones: Vec<usize>,
    /// The length of the file's leg, in its own units.
    pub(super) source_length: f64,
}

/// Where a foot is at one moment.
#[derive(Clone)]
pub(super) struct Footing {
    pub(super) ankle: DVec3,
    /// Each of the leg's `soles`, from the ankle.
    pub(super) soles: Vec<DVec3>,
    /// How far it is above the ground.
    pub(super) clearance: f64,
}

/// The hinge that sets how far the foot is from the hip.
#[derive(Clone, Copy)]
pub(super) struct Knee {
    pub(super) joint: JointId,
    /// The sign of its bend, if it bends as ours do.
    pub(super) forward: f64,
}

/// Each leg's parts, from the foot up. A boot on the shin may touch the ground too, so the `named` feet come first.
pub(super) fn own_legs(target: &Target, named: &[PartId]) -> Vec<Vec<PartId>> {
    let tree = target.tree;
    let rig = target.tree.rig;
    let is_down = |part: PartId| target.lowest(part, &tree.rest[part]) < target.ground + 1.0;
    let grounded = rig.part_ids().filter(|&part| is_down(part) && !rig.lineage(part).skip(1).any(is_down));
    let foot_of = |part| named.iter().copied().find(|&foot| tree.carries(part, foot) && is_down(foot)).unwrap_or(part);
    let feet: Vec<_> = grounded.map(foot_of).collect();
    let leg = |&foot: &PartId| {
        let is_own = |&part: &PartId| feet.iter().all(|&other| other == foot || !tree.carries(part, other));
        rig.lineage(foot).take_while(is_own).filter(|&part| rig.parts[part].parent.is_some()).collect()
    };
    if feet.len() < 2 { Vec::new() } else { feet.iter().map(leg).collect() }
}

/// `rest` has where the bones are, in our space.
pub(super) fn legs(target: &Target, matching: &Matching, skeleton: &Skeleton, rest: &[DVec3]) -> Vec<Leg> {
    let named = matching.part_roles.iter().filter(|(role, _)| role.0 == Role::Foot).map(|(_, &foot)| foot);
    let leg = |parts: &Vec<PartId>| {
        let matched: Vec<_> = parts.iter().filter_map(|&part| Some((part, matching.bones[part]?))).collect();
        Leg::of(*parts.first()?, &matched, target, (skeleton, rest))
    };
    own_legs(target, &Vec::from_iter(named)).iter().filter_map(leg).collect()
}

impl Leg {
    /// `matched` has the leg's parts that follow a bone, with those bones, from the foot up.
    fn of(
        foot: PartId,
        matched: &[(PartId, usize)],
        target: &Target,
        (skeleton, rest): (&Skeleton, &[DVec3]),
    ) -> Option<Self> {
        let tree = target.tree;
        let rig = target.tree.rig;
        let &(last, last_bone) = matched.first()?;
        let &(top, hip_bone) = matched.last()?;
        let below = (0..rest.len()).filter(|&bone| skeleton.lineage(bone).any(|above| above == last_bone));
        let floor = below.clone().map(|bone| rest[bone].y).fold(f64::INFINITY, f64::min);
        let mut foot_bones: Vec<_> =
            below.filter(|&bone| rest[bone].y - floor <= 0.3 * (rest[hip_bone].y - floor)).collect();
        foot_bones.order_by_key(|&bone| skeleton.lineage(bone).count());
        let is_stump = last == foot && *foot_bones.first()? != last_bone;
        let ankle = if is_stump { target.sole(foot)? } else { rig.parts[foot].pivot };
        let end = tree.rest[foot].transform_point3(ankle);

        let path = |points: Vec<DVec3>| points.windows(2).map(|pair| pair[0].distance(pair[1])).sum::<f64>();
        let length = path([end].into_iter().chain(matched.iter().map(|&(part, _)| target.pivot(part))).collect());
        let theirs =
            skeleton.lineage(*foot_bones.first()?).take_while(|&bone| Some(bone) != skeleton.carriers[hip_bone]);
        let theirs: Vec<_> = theirs.map(|bone| rest[bone]).collect();
        // A leg with a hock, such as a bird's, never stands straight. Its whole length would make ours squat.
        let longest = if theirs.len() > 3 { 1.1 * rest[hip_bone].distance(theirs[0]) } else { f64::INFINITY };
        let source_length = path(theirs).min(longest);

        let mut joints = tree.path(foot, rig.parts[top].parent);
        joints.retain(|&joint| {
            rig.joints[joint].kind == JointKind::Rotation && (is_stump || rig.joints[joint].part != Some(foot))
        });
        let knee = Knee::among(&joints, tree, [target.pivot(top), end]);
        joints.retain(|&joint| {
            knee.is_none_or(|knee| {
                !tree.carries(rig.joints[knee.joint].part.unwrap_or(foot), rig.joints[joint].part.unwrap_or(foot))
            })
        });
        let is_lift = |&joint: &JointId| {
            knee.is_none() && (rig.joints[joint].kind, rig.joints[joint].axis) == (JointKind::Translation, Axis::Y)
        };
        let lifts = tree.joints[top].iter().copied().filter(is_lift).collect();
        let outline =
            |&part: &PartId| target.outlines.get(&part).into_iter().flatten().map(move |&point| (part, point));
        let soles = tree.branch(foot).iter().flat_map(outline).collect();
        let leg = Self {
            foot,
            ankle,
            is_stump,
            top,
            joints,
            knee,
            lifts,
            length,
            soles,
            hip_bone,
            foot_bones,
            source_length,
        };
        (length > 0.5 && source_length > 0.0).then_some(leg)
    }

    /// The foot, turned as `pose` has it. A lifted one has its ankle at `place`, and a planted one is on the ground there.
    pub(super) fn footing(&self, pose: &[DAffine3], place: DVec3, ground: f64, clearance: f64) -> Footing {
        let ankle = pose[self.foot].transform_point3(self.ankle);
        let soles: Vec<_> =
            self.soles.iter().map(|&(part, point)| pose[part].transform_point3(point) - ankle).collect();
        let depth = soles.iter().map(|point| -point.y).fold(f64::NEG_INFINITY, f64::max);
        let mut footing = Footing { ankle: place, soles, clearance };
        footing.ankle.y = place.y.lerp(ground + clearance + depth, self.support(&footing)).max(ground + depth);
        footing
    }

    /// From 1 for a planted foot to 0 for a lifted one.
    pub(super) fn support(&self, footing: &Footing) -> f64 {
        (3.0 - footing.clearance / (PLANTED * self.length)).clamp(0.0, 2.0) / 2.0
    }

    /// For each step from one moment to the next, how far the point that is on the ground moves, if one is.
    pub(super) fn slips(&self, path: &[Footing]) -> Vec<Option<DVec3>> {
        let slip = |pair: &[Footing]| {
            let from = &pair[0];
            let to = &pair[1];
            let height = |&nth: &usize| from.soles[nth].y + to.soles[nth].y;
            let lowest = (0..self.soles.len()).map(|nth| height(&nth)).fold(f64::INFINITY, f64::min);
            let touching: Vec<_> = (0..self.soles.len()).filter(|nth| height(nth) < lowest + 0.2).collect();
            let turned =
                touching.iter().map(|&nth| to.soles[nth] - from.soles[nth]).sum::<DVec3>() / touching.len() as f64;
            (self.support(from) + self.support(to) == 2.0).then(|| (to.ankle - from.ankle + turned).with_y(0.0))
        };
        path.windows(2).map(slip).collect()
    }

    /// Takes the slip out of each stance, on ground that passes at `velocity`, and eases the change in and out while the
    /// foot is lifted. A slide of over `longest` times the leg's length is meant, and stays.
    pub(super) fn plant(&self, path: &mut [Footing], times: &[u32], velocity: DVec3, loops: bool, longest: f64) {
        let slips = self.slips(path);
        let count = slips.len();
        // A loop is gone through from a lifted moment, so that no stance is cut in two.
        let start = slips.iter().position(Option::is_none).filter(|_| loops).unwrap_or(0);
        let steps: Vec<_> = (start..start + count).map(|step| step % count).collect();
        let mut shifts = vec![None; count + 1];
        let mut at = 0;
        for run in steps.chunk_by(|a, b| slips[*a].is_some() == slips[*b].is_some()) {
            let mut drift = vec![DVec3::ZERO];
            for (step, slip) in run.iter().filter_map(|&step| Some((step, slips[step]?))) {
                drift.push(drift[drift.len() - 1] + slip - velocity * f64::from(times[step + 1] - times[step]));
            }
            let [low, high] =
                [DVec3::min, DVec3::max].map(|pick| drift.iter().copied().reduce(pick).unwrap_or_default());
            let is_whole_loop = loops && run.len() == count;
            if drift.len() > 1 && low.distance(high) < longest * self.length {
                let unclosed = if is_whole_loop { drift[count] / count as f64 } else { DVec3::ZERO };
                for (nth, drift) in drift.iter().enumerate() {
                    shifts[at + nth] = Some(low.midpoint(high) - *drift + unclosed * (nth as f64 - count as f64 / 2.0));
                }
            }
            at += run.len();
        }
        let known: Vec<_> = (0..).zip(&shifts).filter_map(|(nth, shift)| Some((nth, (*shift)?))).collect();
        let (Some(&first), Some(&last)) = (known.first(), known.last()) else { return };
        let (before, after) = match loops {
            true => ((last.0 - count as i64, last.1), (first.0 + count as i64, first.1)),
            false => ((-1, first.1), (count as i64 + 1, last.1)),
        };
        let known = [&[before], &known[..], &[after]].concat();
        for (moment, footing) in path.iter_mut().enumerate() {
            let nth = if loops { (moment + count - start) % count } else { moment } as i64;
            let next = known.partition_point(|known| known.0 <= nth).clamp(1, known.len() - 1);
            let from = known[next - 1];
            let to = known[next];
            footing.ankle += from
                .1
                .lerp(to.1, crate::animate::constraint::smooth((nth - from.0) as f64 / (to.0 - from.0).max(1) as f64));
        }
    }
}

impl Knee {
    /// The hinge that is furthest from both ends of a leg at rest, and best turns about x.
    fn among(joints: &[JointId], tree: &Tree, [hip, ankle]: [DVec3; 2]) -> Option<Self> {
        let frames = tree.rig.joint_frames(&tree.rig.rest_values());
        let weighed = joints.iter().filter_map(|&index| {
            let joint = &tree.rig.joints[index];
            let frame = frames[index]?;
            let pivot = frame.transform_point3(joint.pivot);
            let axis = (frame.matrix3 * joint.right_handed_direction()).try_normalize()?;
            let [thigh, shin] = [hip, ankle].map(|end| (end - pivot).reject_from_normalized(axis));
            let lever = thigh.length().min(shin.length());
            let knee = Self { joint: index, forward: -axis.cross(shin).z.signum() };
            (lever > 0.15 * hip.distance(ankle)).then_some((lever * (0.5 + axis.x.abs()), knee))
        });
        weighed.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, knee)| knee)
    }
}
