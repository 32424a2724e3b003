//! Where each foot must be at each moment of a gait.

use std::f64::consts::PI;

use glam::{DMat3, DVec3};

use super::leg::{Foothold, Leg};
use super::{GaitPattern, Plan};
use crate::animate::constraint::smooth;
use crate::base::{Code, Diagnostic};

/// The shares of a stance in which the foot comes down from its heel, and rises onto its toe.
const ROLLS: [f64; 2] = [0.2, 0.35];
/// How far the toe is up as the heel lands, as a share of how far the heel is up as the toe leaves.
const HEEL_STRIKE: f64 = 0.6;

pub(super) struct Paths<'a> {
    pub(super) plan: &'a Plan,
    pub(super) period: f64,
    /// For each foot, the share of the cycle at which it lands.
    pub(super) phases: Vec<f64>,
    /// Each foot's place at rest, and its sole's length.
    feet: Vec<(DVec3, f64)>,
    /// The point that the model turns about.
    centre: DVec3,
}

impl<'a> Paths<'a> {
    pub(super) fn new(plan: &'a Plan, legs: &[Leg], period_ms: u32) -> Result<Self, Diagnostic> {
        let centre = legs.iter().map(|leg| leg.home).sum::<DVec3>() / legs.len() as f64;
        let feet = legs.iter().map(|leg| (leg.home, leg.sole_length())).collect();
        Ok(Self { plan, period: period_ms.into(), phases: phases(plan, legs, centre)?, feet, centre })
    }

    pub(super) fn time_at(&self, share: f64) -> u32 {
        ((share.rem_euclid(1.0) * self.period).round() % self.period) as u32
    }

    /// Evenly spaced times from 0 to the period, and those when a foot lands, rolls and leaves.
    pub(super) fn first_times(&self, leg: usize) -> Vec<u32> {
        let rolls = [ROLLS[0], 1.0 - ROLLS[1]].into_iter().filter(|_| self.plan.style.roll != 0.0);
        let turns = [0.0, 1.0]
            .into_iter()
            .chain(rolls)
            .map(|share| self.time_at(self.phases[leg] + share * self.plan.request.duty));
        let mut times: Vec<_> =
            (0..8).map(|step| self.time_at(f64::from(step) / 8.0)).chain(turns).chain([self.period as u32]).collect();
        times.sort_unstable();
        times.dedup();
        times
    }

    pub(super) fn foothold(&self, leg: usize, time_ms: u32) -> Foothold {
        let request = &self.plan.request;
        let (home, length) = self.feet[leg];
        let direction = self.plan.direction();
        let [lands, leaves] = [0.0, request.duty].map(|share| f64::from(self.time_at(self.phases[leg] + share)));
        let since = (f64::from(time_ms) - lands).rem_euclid(self.period);
        let planted_for = (leaves - lands).rem_euclid(self.period).max(1.0);
        // Where the ground has carried it, some time after it lands.
        let planted = |time: f64| {
            let cycles = (time - planted_for / 2.0) / self.period;
            let angle = request.turn * cycles;
            let distance = request.stride / request.duty * cycles;
            let chord = if angle == 0.0 { distance } else { distance * libm::sin(angle / 2.0) / (angle / 2.0) };
            let moved = DMat3::from_rotation_y(angle / 2.0) * direction * chord;
            // The edge that it rolls on stays where it is, so the sole's middle comes nearer to that edge.
            let pitch = self.pitch(time / planted_for);
            let rolled = request.forward * (-length / 2.0 * (1.0 - libm::cos(pitch)) * pitch.signum());
            let point = self.centre + DMat3::from_rotation_y(-angle) * (home + rolled - self.centre - moved);
            Foothold { point, yaw: -angle, pitch, is_planted: true }
        };
        if since <= planted_for {
            return planted(since);
        }
        let (sine, cosine) = libm::sincos(PI * (since - planted_for) / (self.period - planted_for));
        let from = planted(planted_for);
        let to = planted(0.0);
        let share = (1.0 - cosine) / 2.0;
        Foothold {
            point: from.point.lerp(to.point, share) + DVec3::Y * request.lift * sine,
            yaw: from.yaw + (to.yaw - from.yaw) * share,
            pitch: from.pitch + (to.pitch - from.pitch) * share,
            is_planted: false,
        }
    }

    /// How far the toe is raised, at a share of the stance. Going backward, a foot lands on its toe.
    fn pitch(&self, share: f64) -> f64 {
        let share = if self.plan.request.stride < 0.0 { 1.0 - share } else { share };
        self.plan.style.roll * (HEEL_STRIKE * smooth(1.0 - share / ROLLS[0]) - smooth(1.0 - (1.0 - share) / ROLLS[1]))
    }
}

/// Each foot's phase. A pattern goes by where the feet stand, not by the order that they are named in.
fn phases(Plan { request, .. }: &Plan, legs: &[Leg], centre: DVec3) -> Result<Vec<f64>, Diagnostic> {
    let count = legs.len();
    let forward = request.forward;
    let usual = [GaitPattern::Biped, GaitPattern::Walk, GaitPattern::Tripod][(count.max(2) / 2 - 1).min(2)];
    let pattern = request.pattern.unwrap_or(usual);
    let (suits, wanted) = match (&request.phases, pattern) {
        (Some(phases), _) if phases.len() == count => return Ok(phases.clone()),
        (Some(phases), _) => (false, format!("{} phases need as many feet", phases.len())),
        (None, GaitPattern::Hop) => return Ok(vec![0.0; count]),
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
        let is_behind = |other: &&Leg| is_right(other) == is_right(leg) && (leg.home - other.home).dot(forward) > 0.0;
        let side = f64::from(u8::from(is_right(leg)));
        let row = legs.iter().filter(is_behind).count() as f64;
        match pattern {
            GaitPattern::Walk => side / 2.0 + row / 4.0,
            GaitPattern::Bound => row / 2.0,
            _ => (side + row) / 2.0 % 1.0,
        }
    };
    Ok(legs.iter().map(phase).collect())
}
