//! Matches two bodies by where their legs are, when their names do not match.

use std::collections::BTreeMap;

use glam::{DMat3, DVec3};

use super::Target;
use super::legs::own_legs;
use crate::animate::skeleton::Skeleton;
use crate::base::Order;
use crate::rig::PartId;
use crate::rig::humanoid::{self, Member, Side};

/// A rig and a skeleton with as many legs on each side.
pub(super) struct Kinship {
    /// Turns the skeleton to face +z.
    pub(super) view: DMat3,
    /// Each leg's parts and bones, from the foot up.
    pub(super) legs: Vec<(Vec<PartId>, Vec<usize>)>,
    /// Where the bones are, once they are turned.
    rest: Vec<DVec3>,
    floor: f64,
}

impl Kinship {
    pub(super) fn of(skeleton: &Skeleton, target: &Target) -> Option<Self> {
        let members = Some(skeleton.members()).filter(|members| members.len() <= Skeleton::MOST_BODY_BONES)?;
        let rest: Vec<_> = skeleton.rest_pose().iter().map(|matrix| matrix.translation).collect();
        let view = facing(&members, &rest);
        let rest: Vec<_> = rest.into_iter().map(|place| view * place).collect();
        let theirs = in_order(leg_bones(skeleton, &members, &rest), |&bone| rest[bone]);
        let ours = in_order(own_legs(target, &[]), |&part| target.pivot(part));
        let floor = theirs.iter().flatten().map(|leg| rest[leg[0]].y).fold(0.0, f64::min);
        let is_alike = (0..2).all(|side| !ours[side].is_empty() && ours[side].len() == theirs[side].len());
        let legs = ours.into_iter().flatten().zip(theirs.into_iter().flatten()).collect();
        is_alike.then_some(Self { view, legs, rest, floor })
    }

    /// Gives each part of a leg the bone that is as far up its own leg.
    pub(super) fn match_legs(&self, target: &Target, found: &mut [Option<usize>]) {
        for (parts, bones) in &self.legs {
            let top = self.hip(bones);
            let ours = |part: PartId| {
                (target.pivot(part).y - target.ground) / (target.pivot(parts[parts.len() - 1]).y - target.ground)
            };
            let theirs = |bone: usize| (self.rest[bone].y - self.floor) / (self.rest[bones[top]].y - self.floor);
            let mut below = top + 1;
            for (lower_parts, &part) in parts.iter().enumerate().rev() {
                let miss = |nth: &usize| (theirs(bones[*nth]) - ours(part)).abs();
                let Some(nth) =
                    (lower_parts.min(below.saturating_sub(1))..below).rev().min_by(|a, b| miss(a).total_cmp(&miss(b)))
                else {
                    break;
                };
                (found[part], below) = (Some(bones[nth]), nth);
            }
        }
    }

    /// Gives each part of the trunk the bone that is as far from the hind legs to the front ones.
    pub(super) fn match_trunk(&self, skeleton: &Skeleton, target: &Target, found: &mut [Option<usize>]) {
        let rig = target.tree.rig;
        let parts = trunk(self.legs.iter().map(|(parts, _)| rig.lineage(parts[0]).skip(parts.len()).collect()));
        let mut bones =
            trunk(self.legs.iter().map(|(_, bones)| skeleton.lineage(bones[0]).skip(bones.len()).collect()));
        bones.order_by(|&a, &b| self.rest[a].z.total_cmp(&self.rest[b].z));
        let ours = span(self.legs.iter().map(|(parts, _)| target.pivot(parts[parts.len() - 1]).z));
        let theirs = span(self.legs.iter().map(|(_, bones)| self.rest[bones[self.hip(bones)]].z));
        for part in parts {
            let share = (target.middle(part).unwrap_or(target.pivot(part)).z - ours[0]) / (ours[1] - ours[0]).max(1e-9);
            let place = theirs[0] + share.clamp(0.0, 1.0) * (theirs[1] - theirs[0]);
            found[part] = bones.iter().rfind(|&&bone| self.rest[bone].z <= place).or(bones.first()).copied();
        }
    }

    /// The place in a leg of the bone that it swings from. Those above that only reach out from the spine.
    fn hip(&self, bones: &[usize]) -> usize {
        let falls = |nth: &usize| {
            let segment = self.rest[bones[*nth]] - self.rest[bones[nth - 1]];
            segment.y > 0.6 * segment.length()
        };
        (1..bones.len()).rfind(falls).unwrap_or(bones.len() - 1)
    }
}

/// Spreads each chain of parts, such as a tail, over the chain of bones with the same first word.
pub(super) fn match_chains(parts: &[Member], bones: &[Member], found: &mut [Option<usize>]) {
    let chains = |members: &[Member]| {
        let mut chains = BTreeMap::<(String, Side), Vec<usize>>::new();
        for (member, (name, _)) in members.iter().enumerate() {
            let (words, side) = humanoid::words(name);
            if let Some(first) = words.first().filter(|_| !humanoid::is_tip(name)) {
                chains.entry((first.clone(), side)).or_default().push(member);
            }
        }
        chains
    };
    let theirs = chains(bones);
    for (word, parts) in chains(parts) {
        for (nth, (&part, bones)) in parts.iter().zip(theirs.get(&word).into_iter().cycle()).enumerate() {
            found[part] = Some(bones[(2 * nth + 1) * bones.len() / (2 * parts.len())]);
        }
    }
}

/// The quarter turns that bring a skeleton's left to +x, or if it names no sides, its head to +z.
fn facing(members: &[Member], rest: &[DVec3]) -> DMat3 {
    let middle = |is_counted: &dyn Fn(&[String], Side) -> bool| {
        let counted = members.iter().zip(rest).filter(|((name, _), _)| {
            let (words, side) = humanoid::words(name);
            is_counted(&words, side)
        });
        let (sum, count) = counted.fold((DVec3::ZERO, 0.0), |(sum, count), (_, place)| (sum + place, count + 1.0));
        sum / count
    };
    let leftward = middle(&|_, side| side == Side::Left) - middle(&|_, side| side == Side::Right);
    let forward = middle(&|words, _| words.iter().any(|word| word == "head")) - middle(&|words, _| !words.is_empty());
    let level = |way: DVec3| way.with_y(0.0).try_normalize();
    level(leftward)
        .or(level(DVec3::Y.cross(forward)))
        .map_or(DMat3::IDENTITY, |way| super::matching::quarter(way).transpose())
}

/// Each chain of bones that goes from near the floor up to where the two sides of the body meet.
fn leg_bones(skeleton: &Skeleton, members: &[Member], rest: &[DVec3]) -> Vec<Vec<usize>> {
    let named = || (0..rest.len()).filter(|&bone| !members[bone].0.is_empty());
    let [left, right] = span(named().map(|bone| rest[bone].x));
    let [floor, top] = span(named().map(|bone| rest[bone].y));
    let aside = |bone: usize| rest[bone].x - left.midpoint(right);
    let is_low =
        |&bone: &usize| rest[bone].y - floor < 0.2 * (top - floor) && aside(bone).abs() > 0.05 * (right - left);
    let mut toes: Vec<_> = named().filter(is_low).collect();
    let mut sides_below = vec![[false; 2]; rest.len()];
    for &toe in &toes {
        skeleton.lineage(toe).for_each(|above| sides_below[above][usize::from(aside(toe) > 0.0)] = true);
    }
    // The longest chain stands for its leg.
    toes.order_by_key(|&toe| std::cmp::Reverse(skeleton.lineage(toe).count()));
    let mut legs = BTreeMap::new();
    for toe in toes {
        let chain: Vec<_> = skeleton.lineage(toe).take_while(|&above| sides_below[above] != [true; 2]).collect();
        let height = chain.iter().map(|&bone| rest[bone].y - floor).fold(0.0, f64::max);
        if let Some(&hip) =
            chain.last().filter(|_| height > 0.1 * (top - floor) && height > 2.5 * (rest[toe].y - floor))
        {
            legs.entry(hip).or_insert(chain);
        }
    }
    // A tail that trails to one side has no twin.
    let is_left = |hip: &usize| aside(legs[hip][0]) > 0.0;
    let twin = |hip: &usize| {
        let image = rest[*hip].with_x(rest[*hip].x - 2.0 * aside(*hip));
        let others = legs.keys().filter(|other| is_left(other) != is_left(hip));
        others.min_by(|a, b| rest[**a].distance(image).total_cmp(&rest[**b].distance(image)))
    };
    legs.iter().filter(|(hip, _)| twin(hip).and_then(twin) == Some(hip)).map(|(_, chain)| chain.clone()).collect()
}

/// The legs of each side, from the back to the front.
fn in_order<Member>(mut legs: Vec<Vec<Member>>, at: impl Fn(&Member) -> DVec3) -> [Vec<Vec<Member>>; 2] {
    legs.retain(|leg| !leg.is_empty());
    legs.order_by(|a, b| at(&a[0]).z.total_cmp(&at(&b[0]).z));
    let [right, left] = span(legs.iter().map(|leg| at(&leg[0]).x));
    legs.into_iter().partition(|leg| at(&leg[0]).x > left.midpoint(right)).into()
}

/// Given what is above each leg, all that lies between the legs.
fn trunk<Member: Copy + PartialEq>(lineages: impl Iterator<Item = Vec<Member>>) -> Vec<Member> {
    let lineages: Vec<_> = lineages.collect();
    let is_shared = |member: &Member| lineages.iter().all(|lineage| lineage.contains(member));
    let fork = lineages.iter().flatten().copied().find(is_shared);
    lineages.iter().flatten().copied().filter(|member| !is_shared(member)).chain(fork).collect()
}

fn span(numbers: impl Iterator<Item = f64>) -> [f64; 2] {
    numbers.fold([f64::INFINITY, f64::NEG_INFINITY], |[low, high], number| [low.min(number), high.max(number)])
}
