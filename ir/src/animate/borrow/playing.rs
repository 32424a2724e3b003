//! Finds the joints' values at each moment of a borrowed clip.

use glam::{DMat3, DVec3};

use super::legs::{Footing, Leg, legs};
use super::matching::{Matching, arc};
use super::puppet::{Attitude, Puppet};
use super::{BorrowedClip, Target};
use crate::animate::skeleton::rotation_in;
use crate::animate::tidy;
use crate::rig::humanoid::Role;
use crate::rig::{GaitFoot, JointId, JointKind, PartId, Travel};

pub(super) struct Playing<'a> {
    borrowed: &'a BorrowedClip,
    target: &'a Target<'a>,
    matching: &'a Matching,
    loops: bool,
    rest: Bones,
    alignments: Vec<DMat3>,
    legs: Vec<Leg>,
    /// Voxels to each of the file's units.
    scale: f64,
    /// The parts that follow a bone, parents first.
    followers: Vec<Follower>,
    /// How far the roots must rise for the legs to stand as straight as the file's do at rest.
    rise: f64,
}

/// Where the bones are and how they are turned, in our space and the file's units.
struct Bones {
    places: Vec<DVec3>,
    turns: Vec<DMat3>,
}

struct Follower {
    part: PartId,
    bone: usize,
    /// The nearest part above it that follows a bone, and that bone.
    above: Option<(PartId, usize)>,
    /// The joints between the two that slide.
    slides: Vec<JointId>,
}

impl<'a> Playing<'a> {
    pub(super) fn new(borrowed: &'a BorrowedClip, target: &'a Target<'a>, matching: &'a Matching, loops: bool) -> Self {
        let tree = target.tree;
        let rig = target.tree.rig;
        let rest = Bones::of(borrowed, matching, None);
        let followed = |part: PartId| Some((part, matching.bones[part]?));
        let follower = |(part, bone): (PartId, usize)| {
            let above = rig.lineage(part).skip(1).find_map(followed);
            let mut slides = tree.path(part, above.map(|(part, _)| part));
            // A slide that carries other voxels too would pull those about.
            let is_own = |owner: PartId| {
                rig.lineage(part)
                    .skip(1)
                    .take_while(|&between| tree.carries(owner, between))
                    .all(|between| target.middle(between).is_none())
            };
            slides.retain(|&joint| {
                rig.joints[joint].kind == JointKind::Translation && rig.joints[joint].part.is_some_and(is_own)
            });
            Follower { part, bone, above, slides }
        };
        let followers: Vec<_> = rig.parents_first().into_iter().filter_map(followed).map(follower).collect();
        let legs = legs(target, matching, &borrowed.skeleton, &rest.places);
        let spread = |points: Vec<DVec3>| {
            let middle = points.iter().sum::<DVec3>() / points.len() as f64;
            points.iter().map(|point| point.distance(middle)).sum::<f64>()
        };
        let scale = match legs.is_empty() {
            false => {
                legs.iter().map(|leg| leg.length).sum::<f64>() / legs.iter().map(|leg| leg.source_length).sum::<f64>()
            }
            true => {
                spread(followers.iter().map(|own| target.pivot(own.part)).collect())
                    / spread(followers.iter().map(|own| rest.places[own.bone]).collect())
            }
        };
        let scale = if (1e-9..1e9).contains(&scale) { scale } else { 0.0 };
        let rise = |leg: &Leg| {
            let ours = target.pivot(leg.top).y - tree.rest[leg.foot].transform_point3(leg.ankle).y;
            (rest.places[leg.hip_bone].y - rest.places[leg.foot_bones[0]].y) * scale - ours
        };
        let rise = legs.iter().map(rise).sum::<f64>() / legs.len().max(1) as f64;
        let alignments = matching.alignments(target, &rest.places);
        Self { borrowed, target, matching, loops, rest, alignments, legs, scale, followers, rise }
    }

    /// Each joint's value at each time, and how the model travels.
    pub(super) fn poses(&self, times: &[u32]) -> (Vec<Vec<f64>>, Option<Travel>) {
        let mut moments = Vec::from_iter(times.iter().map(|&time| Bones::of(self.borrowed, self.matching, Some(time))));
        let period = f64::from(self.borrowed.period_ms());
        let is_in_place = self.borrowed.is_in_place.unwrap_or(self.loops);
        let root = self.followers[0].bone;
        let travel = (moments[moments.len() - 1].places[root] - moments[0].places[root]).with_y(0.0);
        for (bones, &time) in moments.iter_mut().zip(times).filter(|_| is_in_place) {
            bones.places.iter_mut().for_each(|place| *place -= travel * f64::from(time) / period);
        }
        let mut puppet = Puppet::at_rest(self.target.tree);
        let mut follow = |bones: &Bones| {
            self.follow(&mut puppet, bones);
            puppet.clone()
        };
        let mut puppets: Vec<_> = moments.iter().map(&mut follow).collect();
        let path = |leg: &Leg| {
            Vec::from_iter(puppets.iter().zip(&moments).map(|(puppet, bones)| self.footing(leg, puppet, bones)))
        };
        let mut paths: Vec<_> = self.legs.iter().map(path).collect();
        let taken_out = if is_in_place { -travel * self.scale / period } else { DVec3::ZERO };
        let is_stride =
            self.loops && taken_out.length() * period < 0.5 && (is_in_place || travel.length() * self.scale < 0.5);
        let ground = if is_stride { self.ground_velocity(&paths, times) } else { taken_out };
        let closes = self.loops && (is_in_place || is_stride);
        self.legs.iter().zip(&mut paths).for_each(|(leg, path)| leg.plant(path, times, ground, closes));
        let side = |leg: &Leg| {
            /// A knee that is bent by less than this on average, in radians, does not show which way it bends.
            const STRAIGHT: f64 = 0.05;
            let mean = puppets.iter().filter_map(|puppet| puppet.knee(leg)).map(|bend| bend.angle).sum::<f64>()
                / times.len() as f64;
            if mean.abs() > STRAIGHT { mean.signum() } else { leg.knee.map_or(1.0, |knee| knee.forward) }
        };
        let sides: Vec<_> = self.legs.iter().map(side).collect();
        for (moment, (puppet, bones)) in puppets.iter_mut().zip(&moments).enumerate() {
            self.stand(
                puppet,
                bones,
                &Vec::from_iter(paths.iter().zip(&sides).map(|(path, &side)| (&path[moment], side))),
            );
        }
        let (direction, speed) = (-ground).normalize_and_length();
        let direction = if direction.z > 0.995 { DVec3::Z } else { direction.map(tidy) };
        let travel =
            (speed * period >= 0.5).then(|| Travel { ground_speed: tidy(1000.0 * speed), direction, turn_rate: 0.0 });
        (puppets.into_iter().map(|puppet| puppet.values).collect(), travel)
    }

    /// The highest part of each leg that swings, but can neither bend nor be drawn up.
    pub(super) fn stiff_legs(&self) -> Vec<PartId> {
        let is_stiff = |leg: &&Leg| leg.knee.is_none() && leg.lifts.is_empty() && !leg.joints.is_empty();
        self.legs.iter().filter(is_stiff).map(|leg| leg.top).collect()
    }

    /// A borrowed foot rolls as its animator meant it to.
    pub(super) fn feet(&self) -> Vec<GaitFoot> {
        self.legs.iter().map(|leg| GaitFoot { part: leg.foot, is_meant_to_tilt: true }).collect()
    }

    fn attitude(&self, own: &Follower, bones: &Bones) -> Attitude {
        let rest = rotation_in(&self.target.tree.rest[own.part].matrix3).unwrap_or(DMat3::IDENTITY);
        let turn = bones.turns[own.bone] * self.rest.turns[own.bone].transpose() * self.alignments[own.part];
        match self.matching.segment(own.part, self.target) {
            Some((way, [from, to])) => {
                let turn = arc(turn * way, bones.places[to] - bones.places[from]) * turn;
                Attitude { turn: turn * rest, along: (rest.transpose() * way).try_normalize() }
            }
            None => Attitude { turn: turn * rest, along: None },
        }
    }

    /// Turns and slides each part as its bone does.
    fn follow(&self, puppet: &mut Puppet, bones: &Bones) {
        for own in &self.followers {
            puppet.turn(own.part, &self.attitude(own, bones));
            let pivot = self.target.pivot(own.part);
            let place = bones.places[own.bone];
            let goal = match own.above {
                _ if own.slides.is_empty() => continue,
                None => pivot + (place - self.rest.places[own.bone]) * self.scale + DVec3::Y * self.rise,
                Some((part, bone)) => {
                    let turn = bones.turns[bone] * self.rest.turns[bone].transpose();
                    let carried = bones.places[bone] + turn * (self.rest.places[own.bone] - self.rest.places[bone]);
                    (puppet.matrix(part) * self.target.tree.rest[part].inverse()).transform_point3(pivot)
                        + (place - carried) * self.scale
                }
            };
            puppet.reach(&own.slides, self.anchor(own), goal, 0.0);
        }
    }

    fn anchor(&self, own: &Follower) -> (PartId, DVec3) {
        (own.part, self.target.tree.rig.parts[own.part].pivot)
    }

    fn footing(&self, leg: &Leg, puppet: &Puppet, bones: &Bones) -> Footing {
        let heights = leg.foot_bones.iter().map(|&bone| bones.places[bone].y - self.rest.places[bone].y);
        let clearance = (heights.fold(f64::INFINITY, f64::min) * self.scale).max(0.0);
        let place = self.target.pivot(leg.top)
            + (bones.places[leg.foot_bones[0]] - self.rest.places[leg.hip_bone]) * self.scale;
        let place = place + DVec3::Y * self.rise;
        leg.footing(&self.target.tree.rig.pose(&puppet.values), place, self.target.ground, clearance)
    }

    /// How fast the ground passes under a clip that walks on the spot: the median of its planted feet's speeds.
    fn ground_velocity(&self, paths: &[Vec<Footing>], times: &[u32]) -> DVec3 {
        let of_leg = |(leg, path): (&Leg, &Vec<Footing>)| {
            let steps = leg.slips(path).into_iter().zip(times.windows(2));
            Vec::from_iter(steps.filter_map(|(slip, ends)| Some(slip? / f64::from(ends[1] - ends[0]))))
        };
        let speeds: Vec<_> = self.legs.iter().zip(paths).flat_map(of_leg).collect();
        let median = |axis: usize| {
            let mut parts: Vec<_> = speeds.iter().map(|speed| speed[axis]).collect();
            parts.sort_by(f64::total_cmp);
            parts.get(parts.len() / 2).copied().unwrap_or(0.0)
        };
        let velocity = DVec3::new(median(0), 0.0, median(2));
        let length = self.legs.first().map_or(0.0, |leg| leg.length);
        let is_walk = velocity.length() * f64::from(self.borrowed.period_ms()) > 0.25 * length;
        // A sway to the side is no part of a walk's heading.
        let across = velocity.abs().cmplt(DVec3::splat(0.1 * velocity.length()));
        if is_walk { DVec3::select(across, DVec3::ZERO, velocity) } else { DVec3::ZERO }
    }

    /// Bends the legs to their footings, each with the sign of its knee's bend. The roots give way where a planted foot cannot get there, and rise where the
    /// trunk would be in the ground.
    fn stand(&self, puppet: &mut Puppet, bones: &Bones, footings: &[(&Footing, f64)]) {
        const ROUNDS: usize = 4;
        let shift = |puppet: &mut Puppet, by: DVec3| {
            let roots = self.followers.iter().filter(|own| own.above.is_none());
            let goals = roots.map(|own| (own, puppet.matrix(own.part).transform_point3(self.anchor(own).1) + by));
            Vec::from_iter(goals)
                .into_iter()
                .for_each(|(own, goal)| _ = puppet.reach(&own.slides, self.anchor(own), goal, 0.0));
        };
        let trunk = || self.matching.part_roles.iter().filter(|(role, _)| role.0 < Role::Collar).map(|(_, &part)| part);
        for round in 0..=ROUNDS {
            let lowest =
                trunk().map(|part| self.target.lowest(part, &puppet.matrix(part))).fold(f64::INFINITY, f64::min);
            if lowest < self.target.ground {
                shift(puppet, DVec3::Y * (self.target.ground - lowest));
            }
            let mut missing = DVec3::ZERO;
            let mut support = 0.0;
            for (leg, &(footing, side)) in self.legs.iter().zip(footings) {
                puppet.fold(leg, footing.ankle, side);
                leg.lifts.iter().for_each(|&lift| puppet.values[lift] = self.target.tree.rig.joints[lift].rest);
                let miss = puppet.reach(&leg.joints, (leg.foot, leg.ankle), footing.ankle, 0.1 * leg.length);
                if !leg.lifts.is_empty() {
                    // It is drawn up only to clear the ground, since the rest of it goes into the body.
                    let matrix = puppet.matrix(leg.foot);
                    let wanted = self.target.ground + footing.clearance.min(0.1 * leg.length);
                    let rise = (wanted - self.target.lowest(leg.foot, &matrix)).max(0.0) * (1.0 - leg.support(footing));
                    let goal = matrix.transform_point3(leg.ankle) + DVec3::Y * rise;
                    puppet.reach(&leg.lifts, (leg.foot, leg.ankle), goal, 0.0);
                }
                let foot = self.followers.iter().filter(|own| {
                    self.target.tree.carries(leg.foot, own.part) && !(leg.is_stump && own.part == leg.foot)
                });
                foot.for_each(|own| puppet.turn(own.part, &self.attitude(own, bones)));
                (missing, support) = (missing + miss * leg.support(footing), support + leg.support(footing));
            }
            if round < ROUNDS {
                shift(puppet, missing / support.max(1.0));
            }
        }
    }
}

impl Bones {
    /// At a time of the clip, or else at rest.
    fn of(borrowed: &BorrowedClip, Matching { view, .. }: &Matching, time_ms: Option<u32>) -> Self {
        let channels = &borrowed.skeleton.clips[borrowed.clip].channels;
        let pose =
            time_ms.map_or_else(|| borrowed.skeleton.rest_pose(), |time| borrowed.skeleton.pose(channels, time.into()));
        let turns =
            pose.iter().map(|bone| *view * rotation_in(&bone.matrix3).unwrap_or(DMat3::IDENTITY) * view.transpose());
        let places = pose
            .iter()
            .map(|bone| Some(*view * bone.translation).filter(|place| place.length() < 1e12).unwrap_or_default());
        Self { turns: turns.collect(), places: places.collect() }
    }
}
