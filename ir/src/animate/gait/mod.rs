//! Solves a gait: where each foot must be at each moment, and the keys that put it there.

mod leg;

use std::f64::consts::PI;

use glam::{DMat3, DVec3};

use self::leg::{Leg, Stance};
use super::keys::tidy;
use super::wave::Wave;
use crate::base::{Code, Diagnostic, Origin, limits};
use crate::rig::{Animation, Event, Interp, Keyframe, Rig, Travel};

/// Joint matrices that the gaits of one model may compute.
pub(crate) const MOST_STEPS: u64 = 200_000_000;
/// How far a planted foot may miss its place, in voxels.
const MOST_MISS: f64 = 0.1;
/// How far a foot may stray between two keys, in voxels.
const MOST_STRAY: f64 = 0.04;
/// The body sinks by at most this share of the legs' height to bring the ground within reach.
const MOST_CROUCH: f64 = 0.3;
/// The number of depths that are tried, up to that one.
const CROUCH_TRIALS: u32 = 12;

crate::choice! {
    /// An order of footfalls.
    #[non_exhaustive]
    pub enum GaitPattern {
        /// Two feet in turn.
        Biped = "biped",
        /// Four feet one by one: a hind foot, and then the front one on that side.
        Walk = "walk",
        /// Diagonal pairs.
        Trot = "trot",
        /// The hind feet, and then the front feet.
        Bound = "bound",
        /// Two alternating sets, for six feet or more.
        Tripod = "tripod",
    }
}

/// A gait, as it is asked for. Lengths are in voxels.
#[derive(Clone, Debug)]
pub struct GaitRequest {
    /// The index of its animation.
    pub animation: usize,
    /// The indices of the feet's parts.
    pub feet: Vec<usize>,
    /// By default, what suits the number of feet.
    pub pattern: Option<GaitPattern>,
    /// For each foot, the share of the cycle at which it lands; in place of a pattern.
    pub phases: Option<Vec<f64>>,
    /// The level unit direction of travel.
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
    /// The statement.
    pub origin: Origin,
}

/// A gait with the joints that it keys.
#[derive(Debug)]
pub(crate) struct Plan {
    pub(crate) request: GaitRequest,
    pub(crate) legs: Vec<Vec<usize>>,
    pub(crate) bob: Option<usize>,
}

struct Solver<'a> {
    plan: &'a Plan,
    rig: &'a Rig,
    legs: Vec<Leg<'a>>,
    phases: Vec<f64>,
    /// The point that the model turns about.
    centre: DVec3,
    period: f64,
}

/// A foot that is not where it should be.
struct Miss {
    leg: usize,
    time_ms: u32,
    is_planted: bool,
    stance: Stance,
}

impl Plan {
    /// Adds the keys, the events and the travel. Each sole is four corners, unposed.
    pub(crate) fn solve(&self, rig: &mut Rig, soles: &[[DVec3; 4]], allowance: &mut u64) -> Result<(), Diagnostic> {
        let animation = &rig.animations[self.request.animation];
        if animation.period_ms < 16 {
            let error = Code::BadGait.error(format!("`{}` is too short for a gait", animation.name));
            return Err(error.with_hint("define it with a `period-ms` of 16 or more"));
        }
        let rest = rig.rest_pose();
        let legs: Vec<_> = self
            .request
            .feet
            .iter()
            .zip(&self.legs)
            .zip(soles)
            .map(|((&foot, joints), sole)| Leg::new(rig, foot, joints, *sole, &rest[foot], self.request.forward))
            .collect();
        // An upper bound on the work: it assumes every crouch trial, the densest keys and every iteration.
        let steps = legs.iter().map(|leg| 4000 * leg.joint_count() as u64).sum::<u64>()
            + rig.joints.len() as u64
            + rig.parts.len() as u64;
        *allowance = allowance.checked_sub(steps).ok_or_else(|| {
            limits::exceeded("the gaits take too much work to solve", format!("{} steps", limits::grouped(MOST_STEPS)))
        })?;
        let centre = legs.iter().map(|leg| leg.home).sum::<DVec3>() / legs.len() as f64;
        let phases = self.phases(&legs, centre)?;
        let solved =
            Solver { plan: self, rig, legs, phases, centre, period: animation.period_ms.into() }.solve(animation)?;
        rig.animations[self.request.animation] = solved;
        Ok(())
    }

    /// Each foot's phase. A pattern goes by where the feet stand, not by the order that they are named in.
    fn phases(&self, legs: &[Leg], centre: DVec3) -> Result<Vec<f64>, Diagnostic> {
        let (count, forward) = (legs.len(), self.request.forward);
        let usual = [GaitPattern::Biped, GaitPattern::Walk, GaitPattern::Tripod][(count.max(2) / 2 - 1).min(2)];
        let pattern = self.request.pattern.unwrap_or(usual);
        let (suits, wanted) = match (&self.request.phases, pattern) {
            (Some(phases), _) if phases.len() == count => return Ok(phases.clone()),
            (Some(phases), _) => (false, format!("{} phases need as many feet", phases.len())),
            (None, GaitPattern::Biped) => (count == 2, "`biped` needs 2 feet".into()),
            (None, GaitPattern::Tripod) => (count >= 6, "`tripod` needs 6 feet or more".into()),
            (None, _) => (count == 4, format!("`{pattern}` needs 4 feet")),
        };
        if !suits {
            let error = Code::BadGait.error(format!("{wanted}, but there are {count}"));
            return Err(error.with_hint("choose another `pattern`, or give `phases`, one for each foot"));
        }
        let is_right = |leg: &Leg| (leg.home - centre).dot(DVec3::Y.cross(forward)) < 0.0;
        let phase = |leg: &Leg| {
            let is_behind =
                |other: &&Leg| is_right(other) == is_right(leg) && (leg.home - other.home).dot(forward) > 0.0;
            let (side, row) = (f64::from(u8::from(is_right(leg))), legs.iter().filter(is_behind).count() as f64);
            match pattern {
                GaitPattern::Walk => side / 2.0 + row / 4.0,
                GaitPattern::Bound => row / 2.0,
                _ => (side + row) / 2.0 % 1.0,
            }
        };
        Ok(legs.iter().map(phase).collect())
    }
}

impl Solver<'_> {
    fn solve(&self, plain: &Animation) -> Result<Animation, Diagnostic> {
        const RETRIES: u32 = 3;
        if let Some(crouch) = self.plan.request.crouch {
            return self.solve_at(plain, crouch);
        }
        // The least crouch is found from a few moments, so a foot can still miss between them.
        let least = self.least_crouch(plain);
        let mut deeper = (1..=RETRIES)
            .map(|retry| least + f64::from(retry) * self.crouch_step())
            .filter(|&crouch| crouch < self.crouch_step() * (f64::from(CROUCH_TRIALS) + 0.5));
        self.solve_at(plain, least)
            .or_else(|miss| deeper.find_map(|crouch| self.solve_at(plain, crouch).ok()).ok_or(miss))
    }

    fn crouch_step(&self) -> f64 {
        MOST_CROUCH * self.legs.iter().map(Leg::height).fold(f64::INFINITY, f64::min) / f64::from(CROUCH_TRIALS)
    }

    fn solve_at(&self, plain: &Animation, crouch: f64) -> Result<Animation, Diagnostic> {
        let request = &self.plan.request;
        let mut animation = self.with_body(plain, crouch);
        let keyed: Vec<_> = (0..self.legs.len()).map(|leg| self.stances(&animation, leg)).collect();
        let misses = keyed
            .iter()
            .enumerate()
            .flat_map(|(leg, stances)| stances.iter().map(move |(time, stance)| self.miss(leg, *time, stance.clone())));
        if let Some(worst) =
            misses.filter(|miss| self.excess(miss) > MOST_MISS).max_by(|a, b| self.excess(a).total_cmp(&self.excess(b)))
        {
            return Err(self.explain(&worst, &animation));
        }
        for ((leg, stances), phase) in self.legs.iter().zip(keyed).zip(&self.phases) {
            for (place, joint) in leg.solved_joints() {
                let keys = stances.iter().map(|(time, stance)| {
                    let value = self.rig.joints[joint].clamp(tidy(stance.values[place]));
                    Keyframe::new(*time, value, Interp::Linear, request.origin.clone())
                });
                let mut keys: Vec<_> = keys.collect();
                if keys.iter().all(|key| (key.value - keys[0].value).abs() < 1e-5) {
                    keys.truncate(1);
                }
                animation.merge_keys(joint, &self.rig.joints[joint].name, keys);
            }
            if request.lift > 0.0 {
                let part = Some(self.rig.parts[leg.foot].name.clone());
                animation.events.push(Event { time_ms: self.time_at(*phase), name: "footfall".into(), part });
            }
        }
        animation.events.sort();
        if request.stride != 0.0 || request.turn != 0.0 {
            let cycles = 1000.0 / self.period;
            animation.travel =
                Some(Travel { ground_speed: request.stride / request.duty * cycles, turn_rate: request.turn * cycles });
        }
        Ok(animation)
    }

    /// The animation with the body lowered and bobbing. A walk is lowest as a foot lands, and a run at mid-stance.
    fn with_body(&self, plain: &Animation, crouch: f64) -> Animation {
        let (mut animation, request) = (plain.clone(), &self.plan.request);
        if let Some(index) = self.plan.bob {
            let (joint, amplitude) =
                (&self.rig.joints[index], request.bob.unwrap_or(request.stride.abs() / 16.0) / 2.0);
            let is_paired =
                self.phases.iter().any(|phase| ((phase - self.phases[0]).rem_euclid(1.0) - 0.5).abs() < 0.01);
            let cycles = if is_paired && request.pattern != Some(GaitPattern::Bound) { 2 } else { 1 };
            let lowest_at =
                self.phases[0] + if request.duty < 0.5 { request.duty / 2.0 } else { (request.duty - 0.5) / 2.0 };
            let wave = Wave {
                middle: joint.rest - crouch - amplitude,
                amplitude,
                cycles,
                delay: lowest_at * f64::from(cycles) + 0.25,
            };
            // Linear keys never overshoot, so the curve stays within a joint range that is fitted to the keys.
            let line = |key: Keyframe| Keyframe::new(key.time_ms, joint.clamp(key.value), Interp::Linear, key.origin);
            let mut keys: Vec<_> = wave.keys(animation.period_ms, &request.origin).into_iter().map(line).collect();
            keys.truncate(if amplitude == 0.0 { 1 } else { usize::MAX });
            animation.merge_keys(index, &joint.name, keys);
        }
        animation
    }

    /// The least crouch that brings every foot within reach, plus one trial step so that no knee snaps straight.
    fn least_crouch(&self, plain: &Animation) -> f64 {
        let step = self.crouch_step();
        let mut best = (f64::INFINITY, 0.0);
        for trial in 0..=CROUCH_TRIALS {
            let (crouch, reached) = (step * f64::from(trial), best.0 < MOST_MISS / 4.0);
            let animation = self.with_body(plain, crouch);
            let misses =
                (0..self.legs.len()).flat_map(|leg| self.first_times(leg).into_iter().map(move |time| (leg, time)));
            let worst = misses
                .map(|(leg, time)| self.excess(&self.miss(leg, time, self.stance(&animation, leg, time))))
                .fold(0.0, f64::max);
            if worst < best.0.max(MOST_MISS / 4.0) {
                best = (worst, crouch);
            }
            if reached || (trial == 0 && worst < MOST_MISS / 4.0) {
                break;
            }
        }
        best.1
    }

    fn time_at(&self, share: f64) -> u32 {
        ((share.rem_euclid(1.0) * self.period).round() % self.period) as u32
    }

    /// Evenly spaced times from 0 to the period, and those when a foot lands and leaves.
    fn first_times(&self, leg: usize) -> Vec<u32> {
        let turns = [0.0, self.plan.request.duty].map(|share| self.time_at(self.phases[leg] + share));
        let mut times: Vec<_> =
            (0..8).map(|step| self.time_at(f64::from(step) / 8.0)).chain(turns).chain([self.period as u32]).collect();
        times.sort_unstable();
        times.dedup();
        times
    }

    /// Enough stances that straight lines between them keep the foot on its path.
    fn stances(&self, animation: &Animation, leg: usize) -> Vec<(u32, Stance)> {
        let solve = |time: u32| (time, self.stance(animation, leg, time));
        let (mut waiting, mut done) =
            (self.first_times(leg).into_iter().rev().map(solve).collect::<Vec<_>>(), Vec::<(u32, Stance)>::new());
        while let Some(next) = waiting.pop() {
            let is_wide = |(time, _): &&(u32, Stance)| f64::from(next.0 - time) > (self.period / 256.0).max(1.0);
            let between = done.last().filter(is_wide).and_then(|(time, last)| {
                let (middle, wanted) = solve(time.midpoint(next.0));
                let share = f64::from(middle - time) / f64::from(next.0 - time);
                let straight: Vec<_> =
                    last.values.iter().zip(&next.1.values).map(|(a, b)| a + (b - a) * share).collect();
                let allowed = if self.target(leg, middle).1 { MOST_STRAY } else { 4.0 * MOST_STRAY };
                (self.legs[leg].place(animation, middle.into(), &straight).distance(wanted.reached) > allowed)
                    .then_some((middle, wanted))
            });
            match between {
                Some(between) => waiting.extend([next, between]),
                None => done.push(next),
            }
        }
        done
    }

    fn stance(&self, animation: &Animation, leg: usize, time_ms: u32) -> Stance {
        let time_ms = if animation.playback.looping { time_ms % animation.period_ms } else { time_ms };
        self.legs[leg].reach(animation, time_ms.into(), self.target(leg, time_ms).0)
    }

    /// Where a sole should be, and whether it is planted.
    fn target(&self, leg: usize, time_ms: u32) -> (DVec3, bool) {
        let (request, home) = (&self.plan.request, self.legs[leg].home);
        let [lands, leaves] = [0.0, request.duty].map(|share| f64::from(self.time_at(self.phases[leg] + share)));
        let (since, planted_for) =
            ((f64::from(time_ms) - lands).rem_euclid(self.period), (leaves - lands).rem_euclid(self.period).max(1.0));
        // Where the ground has carried it, some time after it lands.
        let carried = |time: f64| {
            let cycles = (time - planted_for / 2.0) / self.period;
            let (angle, distance) = (request.turn * cycles, request.stride / request.duty * cycles);
            let chord = if angle == 0.0 { distance } else { distance * libm::sin(angle / 2.0) / (angle / 2.0) };
            let moved = DMat3::from_rotation_y(angle / 2.0) * request.forward * chord;
            self.centre + DMat3::from_rotation_y(-angle) * (home - self.centre - moved)
        };
        if since <= planted_for {
            return (carried(since), true);
        }
        let (sine, cosine) = libm::sincos(PI * (since - planted_for) / (self.period - planted_for));
        (carried(planted_for).lerp(carried(0.0), (1.0 - cosine) / 2.0) + DVec3::Y * request.lift * sine, false)
    }

    fn miss(&self, leg: usize, time_ms: u32, stance: Stance) -> Miss {
        Miss { leg, time_ms, is_planted: self.target(leg, time_ms).1, stance }
    }

    /// The distance by which a foot misses its target, less an allowance if it is in the air.
    fn excess(&self, miss: &Miss) -> f64 {
        miss.stance.shortfall.length() - if miss.is_planted { 0.0 } else { self.plan.request.lift / 5.0 }
    }

    fn explain(&self, Miss { leg, time_ms, is_planted, stance }: &Miss, animation: &Animation) -> Diagnostic {
        let (leg, distance) = (&self.legs[*leg], stance.shortfall.length());
        let message = format!(
            "`{}` cannot reach its place {}: it falls {distance:.2} voxels short at {time_ms} ms of `{}`",
            self.rig.parts[leg.foot].name,
            if *is_planted { "on the ground" } else { "in the air" },
            animation.name
        );
        let error = Code::OutOfReach.error(message);
        let is_sideways = stance.shortfall.dot(DVec3::Y.cross(self.plan.request.forward)).abs() > 0.8 * distance;
        let less = if *is_planted { "`stride`" } else { "`lift`" };
        match leg.joint_at_limit(stance) {
            Some(joint) => error
                .with_note(joint.origin.span, "this joint is at the end of its range")
                .with_hint(format!("widen the range of `{}`, or lessen {less}", joint.name)),
            None if is_sideways => {
                error.with_hint("it must move sideways: give the hip a joint about z, or turn and sway less")
            }
            None if leg.solved_joints().count() < 2 => error.with_hint("give the leg a knee as well as a hip"),
            None => error.with_hint(format!("lessen {less}, or lengthen the leg")),
        }
    }
}
