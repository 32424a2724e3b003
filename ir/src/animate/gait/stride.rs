//! Keys the legs of a gait along their paths, with the body lowered just enough for them to reach.

use super::body;
use super::leg::{Leg, Stance};
use super::path::Paths;
use crate::animate::sampling::Samples;
use crate::animate::solve::Cause;
use crate::animate::tracks::Tracks;
use crate::base::{Code, Diagnostic};
use crate::geometry::Axis;
use crate::rig::{JointId, Keyframe};

/// How far a planted foot may miss its place, in voxels.
const MOST_MISS: f64 = 0.1;
/// How far a foot may stray midway between two keys, in voxels.
const MOST_STRAY: f64 = 0.04;
/// The body sinks by at most this share of the legs' height to bring the ground within reach.
const MOST_CROUCH: f64 = 0.3;
/// The number of depths that are tried, up to that one.
const CROUCH_TRIALS: u32 = 12;

pub(super) struct Strider<'a, 'b> {
    pub(super) paths: &'b Paths<'b>,
    pub(super) legs: Vec<Leg<'a>>,
    /// The animation without this gait.
    pub(super) plain: &'b Tracks<'a>,
    /// The joint that lifts the body, and the keys that the gait gives it before any crouch.
    pub(super) body: Option<(JointId, Vec<Keyframe>)>,
    /// Whether those are the author's keys, and so replace the joint's instead of joining them.
    pub(super) lowers_own_keys: bool,
}

struct Miss {
    leg: usize,
    time_ms: u32,
    stance: Stance,
}

impl<'a> Strider<'a, '_> {
    pub(super) fn solve(&mut self) -> Result<Tracks<'a>, Diagnostic> {
        const RETRIES: u32 = 3;
        if let Some(crouch) = self.paths.plan.request.crouch.or(self.body.is_none().then_some(0.0)) {
            return self.solve_at(crouch);
        }
        // The least crouch is found from a few moments, so a foot can still miss between them.
        let least = self.least_crouch();
        let step = self.crouch_step();
        let deeper = (1..=RETRIES).map(|retry| least + f64::from(retry) * step);
        let mut deeper = deeper.filter(|&crouch| crouch < step * (f64::from(CROUCH_TRIALS) + 0.5));
        self.solve_at(least).or_else(|miss| deeper.find_map(|crouch| self.solve_at(crouch).ok()).ok_or(miss))
    }

    fn crouch_step(&self) -> f64 {
        // A body that rides as high as it can is within reach already, or very nearly.
        let most = if self.paths.plan.style.straightens { MOST_CROUCH / 10.0 } else { MOST_CROUCH };
        most * self.legs.iter().map(Leg::height).fold(f64::INFINITY, f64::min) / f64::from(CROUCH_TRIALS)
    }

    fn solve_at(&mut self, crouch: f64) -> Result<Tracks<'a>, Diagnostic> {
        let mut tracks = self.with_body(crouch);
        let origin = &self.paths.plan.request.origin;
        let keyed: Vec<_> = (0..self.legs.len()).map(|leg| self.stances(&tracks, leg)).collect();
        let misses = keyed
            .iter()
            .enumerate()
            .flat_map(|(leg, stances)| stances.iter().map(move |(time, stance)| (leg, *time, stance)));
        let excess = |&(leg, time, stance): &(usize, u32, &Stance)| self.excess(leg, time, stance);
        if let Some((leg, time_ms, stance)) =
            misses.filter(|miss| excess(miss) > MOST_MISS).max_by(|a, b| excess(a).total_cmp(&excess(b)))
        {
            return Err(self.explain(&Miss { leg, time_ms, stance: stance.clone() }, &tracks));
        }
        for (leg, stances) in self.legs.iter().zip(keyed) {
            let times: Vec<_> = stances.iter().map(|(time, _)| *time).collect();
            for (place, joint) in leg.solved_joints().into_iter().enumerate() {
                let values: Vec<_> = stances.iter().map(|(_, stance)| stance.values[place]).collect();
                let samples = Samples { times: &times, values: &values, jumps: &Default::default() };
                tracks.merge(joint, samples.lines(&tracks.rig.joints[joint], origin));
            }
        }
        Ok(tracks)
    }

    fn with_body(&self, crouch: f64) -> Tracks<'a> {
        let mut tracks = self.plain.clone();
        match &self.body {
            Some((joint, keys)) if !self.lowers_own_keys => {
                tracks.merge(*joint, body::lowered(keys, crouch, &tracks.rig.joints[*joint]))
            }
            Some((joint, keys)) if crouch != 0.0 => {
                tracks.set(*joint, body::lowered(keys, crouch, &tracks.rig.joints[*joint]))
            }
            _ => {}
        }
        tracks
    }

    /// The least crouch that brings every foot within reach, plus one trial step so that no knee snaps straight.
    fn least_crouch(&mut self) -> f64 {
        let step = self.crouch_step();
        let mut best = (f64::INFINITY, 0.0);
        for trial in 0..=CROUCH_TRIALS {
            let crouch = step * f64::from(trial);
            let reached = best.0 < MOST_MISS / 4.0;
            let tracks = self.with_body(crouch);
            let mut worst = 0.0f64;
            for leg in 0..self.legs.len() {
                for time in self.paths.first_times(leg) {
                    let stance = self.stance(&tracks, leg, time);
                    worst = worst.max(self.excess(leg, time, &stance));
                }
            }
            if worst < best.0.max(MOST_MISS / 4.0) {
                best = (worst, crouch);
            }
            if reached || (trial == 0 && worst < MOST_MISS / 4.0) {
                break;
            }
        }
        best.1
    }

    /// Enough stances that straight lines between them keep the foot on its path.
    fn stances(&mut self, tracks: &Tracks, leg: usize) -> Vec<(u32, Stance)> {
        let mut turns: Vec<_> =
            self.legs[leg].other_joints().flat_map(|joint| tracks.keys(joint)).map(|key| key.time_ms).collect();
        turns.sort_unstable();
        turns.dedup();
        let times = self.paths.first_times(leg).into_iter().rev();
        let mut waiting = Vec::from_iter(times.map(|time| (time, self.stance(tracks, leg, time))));
        let mut done = Vec::<(u32, Stance)>::new();
        while let Some(next) = waiting.pop() {
            let is_wide = |(time, _): &&(u32, Stance)| f64::from(next.0 - time) > (self.paths.period / 256.0).max(1.0);
            match done.last().filter(is_wide).and_then(|last| self.stance_between(tracks, leg, [last, &next], &turns)) {
                Some(between) => waiting.extend([next, between]),
                None => done.push(next),
            }
        }
        done
    }

    /// A stance that is needed between two: midway, or else at a quarter or at one of the times when the body `turns`.
    fn stance_between(
        &mut self,
        tracks: &Tracks,
        leg: usize,
        [last, next]: [&(u32, Stance); 2],
        turns: &[u32],
    ) -> Option<(u32, Stance)> {
        let straight = |this: &mut Self, time: u32| {
            let share = f64::from(time - last.0) / f64::from(next.0 - last.0);
            let foothold = this.paths.foothold(leg, time);
            let values = last.1.values.iter().zip(&next.1.values).map(|(a, b)| a + (b - a) * share).collect();
            (this.legs[leg].place(|joint| tracks.value(joint, time.into()), &foothold, values), foothold.is_planted)
        };
        let middle = last.0.midpoint(next.0);
        let wanted = self.stance(tracks, leg, middle);
        let (found, is_planted) = straight(self, middle);
        let turns_foot = self.legs[leg].keeps.heading || self.paths.plan.style.roll != 0.0;
        let corners = found
            .corners
            .iter()
            .zip(wanted.corners)
            .filter(|_| turns_foot)
            .map(|(found, wanted)| found.distance(wanted));
        if corners.fold(found.reached.distance(wanted.reached), f64::max)
            > if is_planted { MOST_STRAY } else { 4.0 * MOST_STRAY }
        {
            return Some((middle, wanted));
        }
        let within =
            &turns[turns.partition_point(|&time| time <= last.0)..turns.partition_point(|&time| time < next.0)];
        let allowed = MOST_MISS.max(last.1.shortfall.length().max(next.1.shortfall.length()) + MOST_STRAY);
        let others = within.iter().copied().chain([last.0.midpoint(middle), middle.midpoint(next.0)]);
        let time = others.filter(|&time| time > last.0).find(|&time| {
            let (found, is_planted) = straight(self, time);
            is_planted && found.shortfall.length() > allowed
        })?;
        Some((time, self.stance(tracks, leg, time)))
    }

    fn stance(&mut self, tracks: &Tracks, leg: usize, time_ms: u32) -> Stance {
        let time_ms = if tracks.loops() { time_ms % tracks.period() } else { time_ms };
        self.legs[leg].reach(|joint| tracks.value(joint, time_ms.into()), &self.paths.foothold(leg, time_ms))
    }

    /// The distance by which a foot misses its target, less an allowance if it is in the air.
    fn excess(&self, leg: usize, time_ms: u32, stance: &Stance) -> f64 {
        stance.shortfall.length()
            - if self.paths.foothold(leg, time_ms).is_planted { 0.0 } else { self.paths.plan.request.lift / 5.0 }
    }

    fn explain(&mut self, Miss { leg, time_ms, stance }: &Miss, tracks: &Tracks) -> Diagnostic {
        let foothold = self.paths.foothold(*leg, *time_ms);
        let leg = &mut self.legs[*leg];
        let distance = stance.shortfall.length();
        let cause = leg.cause(|joint| tracks.value(joint, (*time_ms).into()), &foothold, stance);
        let (place, less) = if foothold.is_planted { ("on the ground", "`stride`") } else { ("in the air", "`lift`") };
        let misses = |why: &str| format!("it misses by {distance:.2} voxels{why}");
        let (fault, hint) = match cause {
            Cause::Range(joint) => {
                (misses(""), format!("widen the range of `{}`, or lessen {less}", tracks.rig.joints[joint].name))
            }
            Cause::NoTurn(axis) => (
                misses(" if it is to stay level,"),
                format!("the ankle has no joint about {axis}: give it one, or move the body less"),
            ),
            Cause::NoSlide(Axis::Y) => (misses(""), "nothing lifts it: give the leg a knee as well as a hip".into()),
            Cause::NoSlide(axis) => {
                let (way, about) = if axis == Axis::X { ("sideways", Axis::Z) } else { ("back and forth", Axis::X) };
                (misses(""), format!("it must move {way}: give the hip a joint about {about}, or turn and sway less"))
            }
            _ if leg.solved_joints().len() < 2 => (misses(""), "give the leg a knee as well as a hip".into()),
            Cause::TooNear => (
                format!("it is {distance:.2} voxels too near the hip for the leg to fold"),
                format!(
                    "lessen {}, or make the thigh and the shin more equal",
                    if foothold.is_planted { "`crouch` or `bob`" } else { less }
                ),
            ),
            Cause::TooFar => {
                (format!("it falls {distance:.2} voxels short"), format!("lessen {less}, or lengthen the leg"))
            }
            Cause::Conflict(_) | Cause::Flip => {
                (misses(""), format!("the leg would have to fold another way: lessen {less}, or sculpt it bent"))
            }
        };
        let foot = &tracks.rig.parts[leg.foot].name;
        let clip = &tracks.animation.name;
        let error = Code::OutOfReach
            .error(format!("`{foot}` cannot reach its place {place}: {fault} at {time_ms} ms of `{clip}`"));
        match cause {
            Cause::Range(joint) => {
                error.with_note(tracks.rig.joints[joint].origin.span, "this joint is at the end of its range")
            }
            _ => error,
        }
        .with_hint(hint)
    }
}
