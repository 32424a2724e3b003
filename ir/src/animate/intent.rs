//! Turns all that a script has asked of its motion into keys, once the script has ended.
//!
//! In each animation the order is: other animations laid over it, jolts, gaits, springs, and then constraints. Each of
//! those is solved over what the ones before have made.

use std::collections::{BTreeMap, BTreeSet};

use super::constraint::{self, Constraint, Hold, Unmet};
use super::gait::{self, Plan};
use super::jolt::{self, Jolt, Jolts};
use super::life::{Air, Wind, acts_in};
use super::memo::{self, Memo};
use super::overlay::{ClipSource, Overlay};
use super::spring::{Outlines, Spring};
use super::tracks::Tracks;
use super::tree::Tree;
use crate::base::{Budget, Code, Diagnostic, Order, Origin, WorkLimit};
use crate::rig::{Animation, JointId, Keyframe, Playback, Rig, Source};

/// A step is about the cost of one joint's matrix.
const ONE_ANIMATION: WorkLimit = WorkLimit {
    most: 25_000_000,
    message: "an animation takes too much work to solve",
    hint: "list fewer joints, or make the animation shorter",
};
const ALL_ANIMATIONS: WorkLimit = WorkLimit {
    most: 250_000_000,
    message: "the animations take too much work to solve",
    hint: "list fewer joints, or give each constraint and spring the `animation` that needs it",
};

#[derive(Debug, Default)]
pub(crate) struct Intent {
    pub(crate) overlays: Vec<Overlay>,
    pub(crate) gaits: Vec<Plan>,
    pub(crate) jolts: Jolts,
    pub(crate) springs: Vec<Spring>,
    pub(crate) winds: Vec<Wind>,
    pub(crate) constraints: Vec<Constraint>,
    /// Of the parts that springs carry; or if a clip is borrowed, of them all.
    pub(crate) outlines: Outlines,
    /// Each joint's mirror image, with the sign that its values take there.
    pub(crate) images: Vec<(JointId, f64)>,
}

#[derive(Default)]
pub(crate) struct Solved {
    pub(crate) unmet: Vec<Unmet>,
    /// The errors of gaits, each of which leaves the other animations to be solved.
    pub(crate) refusals: Vec<Diagnostic>,
    pub(crate) warnings: Vec<Diagnostic>,
    pub(crate) memo: Memo,
}

struct Asked<'a, 'b> {
    gaits: Vec<&'a Plan>,
    /// Each with the joints that it has.
    springs: Vec<(&'a Spring, Vec<JointId>)>,
    holds: Vec<&'b Hold<'a>>,
    air: Air,
}

impl Intent {
    /// The joints that its springs and constraints may key. This checks that they suit those constraints.
    pub(crate) fn solved_joints(&self, rig: &Rig) -> Result<BTreeSet<JointId>, Diagnostic> {
        let sprung = self.springs.iter().flat_map(|spring| spring.joints.iter().copied());
        if self.constraints.is_empty() && self.jolts.is_empty() {
            return Ok(sprung.collect());
        }
        let tree = Tree::of(rig);
        Ok(holds(&self.constraints, &tree, &mut Budget::new(&ONE_ANIMATION))?
            .into_iter()
            .flat_map(|hold| hold.joints)
            .chain(sprung)
            .chain(self.jolts.joints(&tree, &self.outlines))
            .collect())
    }

    /// With a `memo`, animations that it has are not solved again, and the result has a new one.
    pub(crate) fn solve(
        &self,
        rig: &Rig,
        animations: &mut [Animation],
        memo: Option<&Memo>,
    ) -> Result<Solved, Diagnostic> {
        let mut solved = Solved::default();
        let has_keys = !(self.overlays.is_empty() && self.gaits.is_empty() && self.jolts.is_empty());
        if !has_keys && self.springs.is_empty() && self.constraints.is_empty() {
            return Ok(solved);
        }
        let tree = Tree::of(rig);
        let holds = holds(&self.constraints, &tree, &mut Budget::new(&ONE_ANIMATION))?;
        let memo = memo.map(|memo| (memo, memo::hash_of_rig(rig, &self.outlines)));
        let mut total = Budget::new(&ALL_ANIMATIONS);
        let mut gait_budget = Budget::new(&gait::WORK);
        let mut sources = BTreeMap::new();
        let mut cheapest = u64::MAX;
        for (done, index) in self.sources_first(animations)?.into_iter().enumerate() {
            let mut budget = Budget::new(&ONE_ANIMATION);
            let mut tracks = Tracks::new(rig, animations[index].clone());
            for overlay in self.overlays.iter().filter(|overlay| overlay.animation == index) {
                budget.bill(overlay.origin.clone());
                let keyed = match &overlay.source {
                    ClipSource::Own(source) => overlay.key(&sources[source], &mut tracks, &self.images, &mut budget),
                    ClipSource::Borrowed(borrowed) => {
                        let is_busy = |joint: JointId| {
                            !tracks.keys(joint).is_empty()
                                || overlay.joints.as_ref().is_some_and(|joints| !joints.contains(&joint))
                                || self.springs.iter().any(|spring| spring.joints.contains(&joint))
                                || holds.iter().any(|hold| hold.joints.contains(&joint))
                        };
                        let played = borrowed.play((&tree, &self.outlines), is_busy, &overlay.origin, &mut budget);
                        played.and_then(|(source, warning)| {
                            solved.warnings.extend(warning);
                            overlay.key(&source, &mut tracks, &self.images, &mut budget)
                        })
                    }
                };
                keyed.map_err(|error| error.from_origin(&overlay.origin))?;
            }
            let asked = self.asked_of(index, &tracks.animation, &tree, &holds);
            tracks.animation.released = asked.holds.iter().filter_map(|hold| hold.constraint?.released()).collect();
            let is_source = self.overlays.iter().any(|overlay| overlay.own_source() == Some(index));
            for plan in &asked.gaits {
                plan.add_cues(&tree, &mut tracks, &mut gait_budget)
                    .map_err(|error| error.from_origin(&plan.request.origin))?;
            }
            let mut unsolved = Vec::new();
            let on_legs = self.key_jolts((index, &asked), &tree, &mut tracks, &mut unsolved, &mut budget)?;
            let memo = memo
                .filter(|_| !is_source && on_legs.is_empty())
                .and_then(|(memo, rig)| Some((memo, memo::hash(rig, &asked.describe()?, &tracks))));
            let spent_before = budget.spent();
            let mut is_met = true;
            if let Some(steps) = memo.and_then(|(memo, hash)| memo.recall(hash, &mut tracks)) {
                budget.spend(steps)?;
            } else {
                solved.refusals.extend(asked.key_gaits(&tree, &mut tracks).err());
                unsolved.extend(
                    asked.general_joints().filter(|_| is_source).map(|joint| (joint, tracks.keys(joint).to_vec())),
                );
                let is_refused = !solved.refusals.is_empty();
                let unmet = if is_refused {
                    Vec::new()
                } else {
                    asked.key_the_rest((&tree, &self.outlines), &on_legs, &mut tracks, &mut budget)?
                };
                is_met = unmet.is_empty() && !is_refused;
                solved.unmet.extend(unmet.into_iter().map(|unmet| Unmet { animation: Some(index), ..unmet }));
            }
            // Only keys are remembered, so whatever gives a warning is solved every time.
            if let Some((_, hash)) = memo.filter(|_| is_met) {
                solved.memo.keep(hash, &tracks, budget.spent() - spent_before);
            }
            cheapest = cheapest.min(budget.spent());
            total.absorb(budget)?;
            // If the others cost even half as much as the cheapest so far, there is no use in going on.
            if total.spent() > ONE_ANIMATION.most / 2 {
                total.expect(cheapest / 2 * (animations.len() - done - 1) as u64 * u64::from(self.has_general()))?;
            }
            if is_source {
                // What holds in every animation will be solved in the new one too, and must not count twice.
                let source = sources.entry(index).or_insert(tracks.clone());
                unsolved.into_iter().rev().for_each(|(joint, keys)| source.set(joint, keys));
            }
            animations[index] = tracks.animation;
        }
        Ok(solved)
    }

    /// Adds the jolts, and returns those that must wait for a gait's keys. `unsolved` gets the keys that general ones change.
    fn key_jolts<'a>(
        &'a self,
        (index, asked): (usize, &Asked),
        tree: &Tree<'a>,
        tracks: &mut Tracks<'a>,
        unsolved: &mut Vec<(JointId, Vec<Keyframe>)>,
        budget: &mut Budget,
    ) -> Result<Vec<Jolt<'a>>, Diagnostic> {
        if self.jolts.is_empty() || tracks.animation.period_ms == 0 {
            return Ok(Vec::new());
        }
        let walked =
            BTreeSet::from_iter(asked.gaits.iter().flat_map(|plan| plan.legs.iter().flatten().chain(&plan.body)));
        let (on_legs, mut jolts): (Vec<_>, Vec<_>) =
            self.jolts.steady(index, tracks.period()).into_iter().partition(|jolt| walked.contains(&jolt.joint));
        let mut holds = Vec::<Hold>::new();
        for impulse in self.jolts.impulses.iter().filter(|impulse| acts_in(impulse.animation, index)) {
            budget.bill(impulse.origin.clone());
            budget.spend(20 * (tree.rig.joints.len() * (1 + tracks.animation.events.len())) as u64)?;
            let kicks = impulse.jolts((tree, &self.outlines), tracks);
            // A gait, a pin or an earlier impulse may keep a foot already.
            let is_free = |hold: &Hold| {
                let mut kept = asked.holds.iter().copied().chain(&holds).flat_map(|other| &other.joints);
                !hold.joints.iter().any(|joint| walked.contains(joint))
                    && !kept.any(|joint| hold.joints.contains(joint))
            };
            let feet = (!kicks.is_empty()).then(|| impulse.holds((tree, &self.outlines), tracks)).into_iter().flatten();
            let feet = Vec::from_iter(feet.filter(is_free));
            let legs = feet.iter().flat_map(|hold| &hold.joints).filter(|_| impulse.animation.is_none());
            unsolved.extend(legs.map(|&joint| (joint, tracks.keys(joint).to_vec())));
            holds.extend(feet);
            jolts.extend(kicks.into_iter().filter(|kick| !walked.contains(&kick.joint)));
        }
        let general = jolts.iter().filter(|jolt| jolt.is_general);
        unsolved.extend(general.map(|jolt| (jolt.joint, tracks.keys(jolt.joint).to_vec())));
        jolt::add(&jolts, tracks, budget)?;
        tracks.source = Source::Spring;
        constraint::solve(&Vec::from_iter(&holds), tracks, budget)?;
        Ok(on_legs)
    }

    /// The animations' indices, each after those that it is built from.
    fn sources_first(&self, animations: &[Animation]) -> Result<Vec<usize>, Diagnostic> {
        let mut waits_for = vec![0; animations.len()];
        let mut users = vec![Vec::new(); animations.len()];
        for (overlay, source) in self.overlays.iter().filter_map(|overlay| Some((overlay, overlay.own_source()?))) {
            waits_for[overlay.animation] += 1;
            users[source].push(overlay.animation);
        }
        let mut order = Vec::from_iter((0..animations.len()).filter(|&index| waits_for[index] == 0));
        let mut done = 0;
        while let Some(&source) = order.get(done) {
            for &user in &users[source] {
                waits_for[user] -= 1;
                order.extend((waits_for[user] == 0).then_some(user));
            }
            done += 1;
        }
        // Going from one that waits to what it waits for ends in the ring.
        let waits = |overlay: &&Overlay| overlay.own_source().is_some_and(|source| waits_for[source] > 0);
        let waiting = |animation: usize| self.overlays.iter().filter(waits).rfind(|own| own.animation == animation);
        let first = self.overlays.iter().rfind(waits);
        let Some(overlay) =
            std::iter::successors(first, |last| waiting(last.own_source()?)).nth(animations.len() - order.len())
        else {
            return Ok(order);
        };
        let error =
            Code::ClipCycle.error(format!("`{}` would be built from itself", animations[overlay.animation].name));
        Err(error.with_hint("build it in a new animation").from_origin(&overlay.origin))
    }

    fn asked_of<'a, 'b>(&'a self, index: usize, clip: &Animation, tree: &Tree, holds: &'b [Hold<'a>]) -> Asked<'a, 'b> {
        let is_defined = clip.is_defined;
        // A later spring takes over a joint from an earlier one, and the animation's own from a general one.
        let mut springs = Vec::new();
        let mut taken = BTreeSet::new();
        for animation in [Some(index), None].into_iter().filter(|_| is_defined) {
            for spring in self.springs.iter().rev().filter(|spring| spring.animation == animation) {
                springs.push((
                    spring,
                    spring.joints.iter().copied().filter(|&joint| taken.insert(joint)).collect::<Vec<_>>(),
                ));
            }
        }
        springs.retain(|(_, joints)| !joints.is_empty());
        springs.order_by_key(|(_, joints)| {
            joints.iter().filter_map(|&joint| Some((tree.rank(tree.rig.joints[joint].part?), joint))).min()
        });
        let gaits = self.gaits.iter().filter(|plan| plan.request.animation == index).collect();
        let holds = holds.iter().filter(|hold| is_defined && hold.applies_to(index)).collect();
        Asked { gaits, springs, holds, air: Air::of(&self.winds, index, clip) }
    }

    /// Whether a spring or a constraint acts in every animation.
    fn has_general(&self) -> bool {
        self.springs.iter().any(|spring| spring.animation.is_none())
            || self.constraints.iter().any(|constraint| constraint.animation.is_none())
    }
}

impl<'a> Asked<'a, '_> {
    /// All of it as text, without the places of its statements. `None` if nothing is asked.
    fn describe(&self) -> Option<String> {
        let mut text = String::new();
        for plan in &self.gaits {
            let mut plan = Plan::clone(plan);
            plan.request.origin = Origin::default();
            text += &format!("{plan:?}");
        }
        for (spring, joints) in &self.springs {
            text += &format!(
                "{:?}{:?}",
                Spring { joints: joints.clone(), origin: Origin::default(), ..**spring },
                self.air
            );
        }
        for (hold, constraint) in self.holds.iter().filter_map(|hold| Some((hold, hold.constraint?))) {
            text += &format!("{:?}{:?}", hold.joints, Constraint { origin: Origin::default(), ..constraint.clone() });
        }
        Some(text).filter(|text| !text.is_empty())
    }

    fn key_gaits(&self, tree: &Tree<'a>, tracks: &mut Tracks<'a>) -> Result<(), Diagnostic> {
        self.gaits
            .iter()
            .try_for_each(|plan| plan.key(tree, tracks, true).map_err(|error| error.from_origin(&plan.request.origin)))
    }

    fn key_the_rest(
        &self,
        (tree, outlines): (&Tree<'a>, &Outlines),
        jolts: &[Jolt],
        tracks: &mut Tracks<'a>,
        budget: &mut Budget,
    ) -> Result<Vec<Unmet>, Diagnostic> {
        tracks.changed.clear();
        jolt::add(jolts, tracks, budget)?;
        tracks.source = Source::Spring;
        for (spring, joints) in &self.springs {
            budget.bill(spring.origin.clone());
            spring
                .key(joints, (tree, outlines, &self.air), tracks, budget)
                .map_err(|error| error.from_origin(&spring.origin))?;
        }
        tracks.source = Source::Constraint;
        let unmet = constraint::solve(&self.holds, tracks, budget)?;
        // The legs must follow a body that has been moved since, unless they have been taken over.
        for plan in &self.gaits {
            let is_changed = |joint: &JointId| tracks.changed.contains(joint);
            let has_moved = plan.request.feet.iter().any(|&foot| tree.path(foot, None).iter().any(is_changed));
            if has_moved && !plan.legs.iter().flatten().any(is_changed) {
                plan.legs.iter().flatten().for_each(|&joint| tracks.set(joint, Vec::new()));
                plan.key(tree, tracks, false).map_err(|error| error.from_origin(&plan.request.origin))?;
            }
        }
        Ok(unmet)
    }

    /// The joints of the springs and constraints that hold in every animation.
    fn general_joints(&self) -> impl Iterator<Item = JointId> {
        let sprung =
            self.springs.iter().filter(|(spring, _)| spring.animation.is_none()).flat_map(|(_, joints)| joints);
        let general = self.holds.iter().filter(|hold| hold.constraint.is_some_and(|own| own.animation.is_none()));
        sprung.chain(general.flat_map(|hold| &hold.joints)).copied()
    }
}

fn holds<'a>(constraints: &'a [Constraint], tree: &Tree, budget: &mut Budget) -> Result<Vec<Hold<'a>>, Diagnostic> {
    let hold = |constraint: &'a Constraint| {
        let hold = Hold::of(constraint, tree)?;
        budget.bill(constraint.origin.clone());
        budget.spend(10 * hold.bond.joints().count() as u64).map(|()| hold)
    };
    constraints.iter().map(hold).collect()
}

type JointValues = Vec<(JointId, f64)>;

/// The values at which some constraints hold in a rig at rest, for each joint that must change; and what cannot hold.
pub(crate) fn solve_rests(rig: &Rig, constraints: &[Constraint]) -> Result<(JointValues, Vec<Unmet>), Diagnostic> {
    let tree = Tree::of(rig);
    let mut budget = Budget::new(&ONE_ANIMATION);
    let mut tracks =
        Tracks::new(rig, Animation::new("", Playback { looping: false, auto_play: false }, Origin::default()));
    let mut holds = holds(constraints, &tree, &mut budget)?;
    holds.iter_mut().for_each(|hold| hold.level(&tree));
    let unmet = constraint::solve(&Vec::from_iter(&holds), &mut tracks, &mut budget)?;
    Ok((tracks.changed.iter().map(|&joint| (joint, tracks.value(joint, 0.0))).collect(), unmet))
}
