//! Gaits: where each foot must be at each moment, and the keys that put it there.

mod body;
mod leg;
mod path;
mod stride;
mod weight;

use glam::{DMat3, DVec3};

use self::leg::{Keeps, Leg};
use self::path::Paths;
use self::stride::Strider;
pub(crate) use self::weight::Weighted;
use super::tracks::Tracks;
use super::tree::Tree;
use crate::base::{Budget, Code, Diagnostic, Origin, WorkLimit};
use crate::geometry::snap;
use crate::rig::{Animation, Event, GaitFoot, JointId, JointKind, PartId, Source, Travel};

/// Joint matrices that the gaits of one model may compute.
pub(super) const WORK: WorkLimit = WorkLimit {
    most: 200_000_000,
    message: "the gaits take too much work to solve",
    hint: "a joint between a foot and the root costs 4,000 steps in each gait: use fewer gaits",
};

crate::choice! {
    pub enum GaitPattern {
        Biped = "biped",
        /// Four feet one by one: a hind foot, and then the front one on that side.
        Walk = "walk",
        /// Diagonal pairs.
        Trot = "trot",
        /// The hind feet, and then the front feet.
        Bound = "bound",
        /// Two alternating sets, for six feet or more.
        Tripod = "tripod",
        /// All the feet together, with the body leaving the ground.
        Hop = "hop",
    }
}

/// A gait, as it is asked for. Lengths are in voxels.
#[derive(Clone, Debug)]
pub struct GaitRequest {
    pub animation: usize,
    pub feet: Vec<PartId>,
    /// By default, what suits the number of feet.
    pub pattern: Option<GaitPattern>,
    /// For each foot, the share of the cycle at which it lands; in place of a pattern.
    pub phases: Option<Vec<f64>>,
    /// The level unit direction that the model faces.
    pub forward: DVec3,
    /// How far a planted foot moves back.
    pub stride: f64,
    /// How high a foot is raised.
    pub lift: f64,
    /// The share of the cycle for which each foot is planted.
    pub duty: f64,
    /// How far the model turns about y in one cycle.
    pub turn: f64,
    /// How far the body rises and falls. By default a little, in proportion to the stride.
    pub bob: Option<f64>,
    /// How far the body is lowered. By default just enough.
    pub crouch: Option<f64>,
    pub origin: Origin,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct GaitStyle {
    /// The angle about y from the way that the model faces to the way that it goes.
    pub direction: f64,
    /// How far a heel rises before its foot leaves the ground.
    pub roll: f64,
    /// Whether the body rides as high as the legs allow, in place of bobbing.
    pub straightens: bool,
    /// How heavy it looks, from 0 to 1 or a little more.
    pub weight: f64,
}

#[derive(Clone, Debug)]
pub(crate) struct Plan {
    pub(crate) request: GaitRequest,
    pub(crate) style: GaitStyle,
    /// The feet that its events name. The request has any pad that one of them stands on.
    pub(crate) named_feet: Vec<PartId>,
    pub(crate) legs: Vec<Vec<JointId>>,
    /// The joint that lifts the body.
    pub(crate) body: Option<JointId>,
    /// Four corners for each foot, unposed. They are known once the script has ended.
    pub(crate) soles: Vec<[DVec3; 4]>,
    /// The feet that are lifted by a slide, for want of a knee.
    pub(crate) stiff_feet: Vec<PartId>,
    pub(crate) weighted: Weighted,
}

impl Plan {
    /// Whether it has a motion of its own for the body. If not, it leaves the body's keys as they are.
    pub(crate) fn moves_body(&self) -> bool {
        self.bob() != 0.0 || self.style.straightens || self.request.pattern == Some(GaitPattern::Hop)
    }

    fn bob(&self) -> f64 {
        let GaitRequest { bob, lift, stride, pattern, .. } = self.request;
        bob.unwrap_or(if pattern == Some(GaitPattern::Hop) { lift / 2.0 } else { stride.abs() / 16.0 })
    }

    fn direction(&self) -> DVec3 {
        if self.style.direction == 0.0 {
            return self.request.forward;
        }
        (DMat3::from_rotation_y(self.style.direction) * self.request.forward).map(snap)
    }

    fn legs<'a>(&self, tree: &Tree<'a>) -> Result<Vec<Leg<'a>>, Diagnostic> {
        let legs = self.request.feet.iter().zip(&self.legs).zip(&self.soles);
        legs.map(|((&foot, joints), &sole)| Leg::new(tree, foot, joints, sole, self.request.forward)).collect()
    }

    /// Each leg that hangs from its hip and has no knee to lift its foot with, and the part at its hip.
    pub(crate) fn legs_without_knees(&self, tree: &Tree, animation: &Animation) -> Vec<(usize, PartId)> {
        let legs = self.legs(tree).unwrap_or_default();
        let mut may_have_knees = false;
        let hip = |(index, leg): (usize, &Leg)| {
            let hinges = leg.hinges();
            let sole = leg.sole.iter().sum::<DVec3>() / 4.0;
            let (hip, below) = hinges.split_first()?;
            let reach = hip.pivot - sole;
            let slides = self.legs[index].iter().any(|&joint| tree.rig.joints[joint].kind != JointKind::Rotation);
            let is_stiff = below.len() < 2 && below.iter().all(|ankle| ankle.pivot.y - sole.y < 0.35 * reach.y);
            // What looks like an ankle may be a low knee, unless what is below it is longer than it is tall.
            may_have_knees |= below.iter().any(|ankle| ankle.pivot.y - sole.y >= leg.sole_length());
            (is_stiff && !slides && reach.with_y(0.0).length() < reach.y).then_some((index, hip.part?))
        };
        let stiff: Vec<_> = legs.iter().enumerate().filter(|_| self.request.lift > 0.125).filter_map(hip).collect();
        let manages =
            || animation.period_ms < 16 || self.key(tree, &mut Tracks::new(tree.rig, animation.clone()), true).is_ok();
        if !stiff.is_empty() && may_have_knees && manages() { Vec::new() } else { stiff }
    }

    /// Adds the events, the travel and the feet, and counts the work that the keys will take.
    pub(super) fn add_cues(&self, tree: &Tree, tracks: &mut Tracks, budget: &mut Budget) -> Result<(), Diagnostic> {
        let request = &self.request;
        let animation = &mut tracks.animation;
        if animation.period_ms < 16 {
            let error = Code::BadGait.error(format!("`{}` is too short for a gait", animation.name));
            return Err(error.with_hint("define it with a `period-ms` of 16 or more"));
        }
        // An upper bound on the work: it assumes every crouch trial, the densest keys and every iteration.
        let steps = request.feet.iter().map(|&foot| 4000 * tree.path(foot, None).len() as u64).sum::<u64>();
        budget.bill(request.origin.clone());
        budget.spend(steps + (tree.rig.joints.len() + tree.rig.parts.len()) as u64)?;
        let paths = Paths::new(self, &self.legs(tree)?, animation.period_ms)?;
        for ((&part, &named), phase) in request.feet.iter().zip(&self.named_feet).zip(&paths.phases) {
            let footfall = Event {
                time_ms: paths.time_at(*phase),
                name: "footfall".into(),
                part: Some(tree.rig.parts[named].name.clone()),
            };
            animation.events.extend((request.lift > 0.0).then_some(footfall));
            animation
                .feet
                .push(GaitFoot { part, is_meant_to_tilt: self.style.roll != 0.0 || self.stiff_feet.contains(&part) });
        }
        animation.events.sort();
        if request.stride != 0.0 || request.turn != 0.0 {
            let cycles = 1000.0 / paths.period;
            let direction = self.direction();
            animation.travel = Some(Travel {
                ground_speed: request.stride / request.duty * cycles,
                turn_rate: request.turn * cycles,
                direction,
            });
        }
        Ok(())
    }

    /// Keys the legs, and with `keys_body` the body too.
    pub(super) fn key<'a>(&self, tree: &Tree<'a>, tracks: &mut Tracks<'a>, keys_body: bool) -> Result<(), Diagnostic> {
        if !keys_body || self.style.weight == 0.0 {
            return self.key_strides(tree, tracks, keys_body);
        }
        let legs = self.legs(tree)?;
        let paths = Paths::new(self, &legs, tracks.animation.period_ms)?;
        let swaying = |sway: f64| {
            let mut swayed = tracks.clone();
            super::jolt::add(&weight::jolts(&paths, &legs, tree.rig, sway), &mut swayed, &mut Budget::new(&WORK))?;
            self.key_strides(tree, &mut swayed, true).map(|()| swayed)
        };
        *tracks = swaying(1.0).or_else(|_| swaying(0.5)).or_else(|_| swaying(0.0))?;
        Ok(())
    }

    fn key_strides<'a>(&self, tree: &Tree<'a>, tracks: &mut Tracks<'a>, keys_body: bool) -> Result<(), Diagnostic> {
        tracks.source = Source::Gait;
        let legs = self.legs(tree)?;
        let paths = Paths::new(self, &legs, tracks.animation.period_ms)?;
        let mut refusal = None;
        for mut legs in self.attempts(legs, tree)? {
            let joint = self.body.filter(|_| keys_body);
            let lowers_own_keys = joint.is_some_and(|joint| {
                !self.moves_body() && !tracks.keys(joint).is_empty() && !tracks.changed.contains(&joint)
            });
            let body = joint.map(|joint| {
                (
                    joint,
                    if lowers_own_keys {
                        tracks.keys(joint).to_vec()
                    } else {
                        body::keys(&paths, &mut legs, tracks, joint)
                    },
                )
            });
            let solved = Strider { paths: &paths, legs, plain: tracks, body, lowers_own_keys }.solve();
            match solved {
                Ok(solved) => {
                    *tracks = solved;
                    tracks.changed.extend(joint);
                    return Ok(());
                }
                Err(miss) => refusal = Some(miss),
            }
        }
        refusal.map_or(Ok(()), Err)
    }

    /// The legs, ready to solve: first keeping all that they can of their feet, and then less, which reaches further.
    fn attempts<'a>(&self, legs: Vec<Leg<'a>>, tree: &Tree) -> Result<Vec<Vec<Leg<'a>>>, Diagnostic> {
        let rests = tree.rig.rest_values();
        let rolls = self.style.roll != 0.0;
        if let Some(leg) = legs.iter().find(|leg| rolls && !leg.has_ankle(true)) {
            let error = Code::BadGait.error(format!("`{}` has no ankle to roll with", tree.rig.parts[leg.foot].name));
            return Err(error.with_hint("give its leg a hip, a knee and an ankle about x, or leave out `roll`"));
        }
        let prepared = |may_be_above: bool| {
            let mut legs = legs.clone();
            for leg in &mut legs {
                leg.prepare(Keeps { level: leg.has_ankle(may_be_above), heading: false }, &rests);
            }
            legs
        };
        let level = prepared(true);
        let mut headed = level.clone();
        headed.iter_mut().for_each(|leg| leg.keeps.heading = leg.can_keep_heading(&rests));
        let has_high_ankle = !rolls && legs.iter().any(|leg| leg.has_ankle(true) != leg.has_ankle(false));
        let mut attempts = vec![headed, level];
        attempts.extend(has_high_ankle.then(|| prepared(false)));
        attempts.dedup_by(|a, b| a.iter().map(|leg| leg.keeps).eq(b.iter().map(|leg| leg.keeps)));
        Ok(attempts)
    }
}
