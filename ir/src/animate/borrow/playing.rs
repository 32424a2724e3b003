//! Finds the joints' values at each moment of a borrowed clip.

use glam::{DMat3, DVec3};

use super::bones::Bones;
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
        let rest = Bones::of(borrowed, &matching.view, None);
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
        let ankle = |leg: &Leg| tree.rest[leg.foot].transform_point3(leg.ankle);
        let scale = match legs.is_empty() {
            false if matching.is_animal => {
                legs.iter().map(|leg| target.pivot(leg.top).distance(ankle(leg))).sum::<f64>()
                    / legs
                        .iter()
                        .map(|leg| rest.places[leg.hip_bone].distance(rest.places[leg.foot_bones[0]]))
                        .sum::<f64>()
            }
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
            let ours = target.pivot(leg.top).y - ankle(leg).y;
            (rest.places[leg.hip_bone].y - rest.places[leg.foot_bones[0]].y) * scale - ours
        };
        let rise = legs.iter().filter(|_| !matching.is_animal).map(rise).sum::<f64>() / legs.len().max(1) as f64;
        let alignments = matching.alignments(target, &rest.places);
        Self { borrowed, target, matching, loops, rest, alignments, legs, scale, followers, rise }
    }

    /// Each joint's value at each time, and how the model travels.
    pub(super) fn poses(&self, times: &[u32]) -> (Vec<Vec<f64>>, Option<Travel>) {
        let at = |&time: &u32| Bones::of(self.borrowed, &self.matching.view, Some(time.into()));
        let mut moments: Vec<_> = times.iter().map(at).collect();
        let period = f64::from(self.borrowed.period_ms());
        let is_in_place = self.borrowed.is_in_place.unwrap_or(self.loops);
        let root = self.followers[0].bone;
        let travel = (moments[moments.len() - 1].places[root] - moments[0].places[root]).with_y(0.0);
        for (bones, &time) in moments.iter_mut().zip(times).filter(|_| is_in_place) {
            bones.places.iter_mut().for_each(|place| *place -= travel * f64::from(time) / period);
        }
        let closes = self.loops && (is_in_place || travel.length() * self.scale < 0.5);
        if closes {
            Bones::close(&mut moments, times);
        }
        let mut puppet = Puppet::at_rest(self.target.tree);
        let mut follow = |bones: &Bones| {
            self.follow(&mut puppet, bones);
            if self.matching.is_animal {
                self.carry_trunk(&mut puppet, bones);
            }
            puppet.clone()
        };
        let mut puppets: Vec<_> = moments.iter().map(&mut follow).collect();
        let path = |leg: &Leg| {
            Vec::from_iter(puppets.iter().zip(&moments).map(|(puppet, bones)| self.footing(leg, puppet, bones)))
        };
        let mut paths: Vec<_> = self.legs.iter().map(path).collect();
        let taken_out = if is_in_place { -travel * self.scale / period } else { DVec3::ZERO };
        let is_stride = closes && taken_out.length() * period < 0.5;
        let ground = if is_stride { self.ground_velocity(&paths, times) } else { taken_out };
        // In many an animal's walk, the front feet and the hind ones disagree widely about the speed.
        let longest = if self.matching.is_animal && ground != DVec3::ZERO { 2.0 } else { 0.5 };
        self.legs.iter().zip(&mut paths).for_each(|(leg, path)| leg.plant(path, times, ground, closes, longest));
        let side = |leg: &Leg| {
            /// A knee that is bent by less than this on average, in radians, does not show which way it bends.
            const STRAIGHT: f64 = 0.05;
            let mean = puppets.iter().filter_map(|puppet| puppet.knee(leg)).map(|bend| bend.angle).sum::<f64>()
                / times.len() as f64;
            let resting = Puppet::at_rest(self.target.tree).knee(leg).map(|bend| bend.angle);
            let mean = resting.filter(|angle| self.matching.is_animal && angle.abs() > STRAIGHT).unwrap_or(mean);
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

    /// Tilts and slides the root so that the tops of the legs move as the file's do, wherever its spine is jointed.
    fn carry_trunk(&self, puppet: &mut Puppet, bones: &Bones) {
        let Some(first) = self.legs.first() else { return };
        let is_root = |own: &&Follower| own.above.is_none() && self.target.tree.carries(own.part, first.top);
        let Some(root) = self.followers.iter().find(is_root) else { return };
        let middle = |at: &dyn Fn(&Leg) -> DVec3| self.legs.iter().map(at).sum::<DVec3>() / self.legs.len() as f64;
        let resting = |leg: &Leg| self.target.pivot(leg.top);
        let centre = middle(&resting);
        // It points from the hind legs to the front ones.
        let chord = |at: &dyn Fn(&Leg) -> DVec3| middle(&|leg| (at(leg) - middle(at)) * (resting(leg) - centre).z);
        let posed = |puppet: &Puppet, leg: &Leg| {
            puppet.matrix(leg.top).transform_point3(self.target.tree.rig.parts[leg.top].pivot)
        };
        let theirs = |leg: &Leg| bones.places[leg.hip_bone];
        let theirs_at_rest = |leg: &Leg| self.rest.places[leg.hip_bone];
        if self.legs.len() > 2 {
            let wanted = arc(chord(&theirs_at_rest), chord(&theirs)) * chord(&resting);
            let tilt = arc(chord(&|leg| posed(puppet, leg)), wanted);
            let carries_leg = |own: &&Follower| {
                self.legs.iter().any(|leg| self.target.tree.carries(own.part, leg.top) && own.part != leg.top)
            };
            for own in &self.followers {
                let attitude = self.attitude(own, bones);
                let turn = if carries_leg(&own) { tilt * attitude.turn } else { attitude.turn };
                puppet.turn(own.part, &Attitude { turn, ..attitude });
            }
        }
        let missing =
            centre + (middle(&theirs) - middle(&theirs_at_rest)) * self.scale - middle(&|leg| posed(puppet, leg));
        let goal = puppet.matrix(root.part).transform_point3(self.anchor(root).1) + missing;
        puppet.reach(&root.slides, self.anchor(root), goal, 0.0);
    }

    fn anchor(&self, own: &Follower) -> (PartId, DVec3) {
        (own.part, self.target.tree.rig.parts[own.part].pivot)
    }

    fn footing(&self, leg: &Leg, puppet: &Puppet, bones: &Bones) -> Footing {
        // An animal's toes often drag as its paw swings, so only its ankle tells whether it is planted.
        let bearing = if self.matching.is_animal { &leg.foot_bones[..1] } else { &leg.foot_bones };
        let heights = bearing.iter().map(|&bone| bones.places[bone].y - self.rest.places[bone].y);
        let clearance = (heights.fold(f64::INFINITY, f64::min) * self.scale).max(0.0);
        let (ours, theirs) = match self.matching.is_animal {
            true => (self.target.tree.rest[leg.foot].transform_point3(leg.ankle), leg.foot_bones[0]),
            false => (self.target.pivot(leg.top), leg.hip_bone),
        };
        let place =
            ours + (bones.places[leg.foot_bones[0]] - self.rest.places[theirs]) * self.scale + DVec3::Y * self.rise;
        leg.footing(&self.target.tree.rig.pose(&puppet.values), place, self.target.ground, clearance)
    }

    /// How fast the ground passes under a clip that walks on the spot: the median of its planted feet's speeds. For
    /// an animal it is the mean of each leg's, which asks least of both pairs.
    fn ground_velocity(&self, paths: &[Vec<Footing>], times: &[u32]) -> DVec3 {
        let of_leg = |(leg, path): (&Leg, &Vec<Footing>)| {
            let steps = leg.slips(path).into_iter().zip(times.windows(2));
            Vec::from_iter(steps.filter_map(|(slip, ends)| Some(slip? / f64::from(ends[1] - ends[0]))))
        };
        let speeds: Vec<_> = self.legs.iter().zip(paths).map(of_leg).filter(|speeds| !speeds.is_empty()).collect();
        let median = |speeds: &Vec<DVec3>| {
            let along = |axis: usize| {
                let mut parts: Vec<_> = speeds.iter().map(|speed| speed[axis]).collect();
                parts.sort_by(f64::total_cmp);
                parts.get(parts.len() / 2).copied().unwrap_or(0.0)
            };
            DVec3::new(along(0), 0.0, along(2))
        };
        let velocity = match self.matching.is_animal {
            true => speeds.iter().map(median).sum::<DVec3>() / speeds.len().max(1) as f64,
            false => median(&speeds.concat()),
        };
        let length = self.legs.first().map_or(0.0, |leg| leg.length);
        let is_walk = velocity.length() * f64::from(self.borrowed.period_ms()) > 0.25 * length;
        // A sway to the side is no part of a walk's heading.
        let across = velocity.abs().cmplt(DVec3::splat(0.1 * velocity.length()));
        if is_walk { DVec3::select(across, DVec3::ZERO, velocity) } else { DVec3::ZERO }
    }

    /// Bends the legs to their footings, each with the sign of its knee's bend. The roots give way where a planted foot
    /// cannot get there, and rise where the trunk would be in the ground.
    fn stand(&self, puppet: &mut Puppet, bones: &Bones, footings: &[(&Footing, f64)]) {
        const ROUNDS: usize = 4;
        let shift = |puppet: &mut Puppet, by: DVec3| {
            let roots = self.followers.iter().filter(|own| own.above.is_none());
            let goals = roots.map(|own| (own, puppet.matrix(own.part).transform_point3(self.anchor(own).1) + by));
            Vec::from_iter(goals)
                .into_iter()
                .for_each(|(own, goal)| _ = puppet.reach(&own.slides, self.anchor(own), goal, 0.0));
        };
        let named = self.matching.part_roles.iter().filter(|(role, _)| role.0 < Role::Collar).map(|(_, &part)| part);
        let above_legs = self.legs.iter().filter_map(|leg| self.target.tree.rig.parts[leg.top].parent);
        let trunk = || named.clone().chain(above_legs.clone().filter(|_| self.matching.is_animal));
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
