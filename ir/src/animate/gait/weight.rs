//! What makes a walk look heavy: the body sinks after each footfall, shifts and rolls over the planted foot, and what it
//! carries follows late.

use std::f64::consts::{PI, TAU};

use glam::DVec3;

use super::leg::Leg;
use super::path::Paths;
use crate::animate::jolt::Jolt;
use crate::rig::{JointId, JointKind, Rig};

/// How deep the heaviest body sinks, as a share of its legs' height.
const SINK: f64 = 0.08;
/// How late the upper body is, as a share of the cycle.
const LAG: f64 = 0.1;

/// The joints that show a gait's weight, besides its legs and its bob.
#[derive(Clone, Debug, Default)]
pub(crate) struct Weighted {
    /// The body's slide to the side, and its roll.
    pub(crate) body: Vec<JointId>,
    pub(crate) upper_body: Vec<JointId>,
}

/// How far the body has sunk at a share of the cycle, from 0 to about 1.
fn sunk(paths: &Paths, share: f64) -> f64 {
    let mut landings = Vec::from_iter(paths.phases.iter().map(|phase| (share - phase).rem_euclid(1.0)));
    landings.sort_by(f64::total_cmp);
    landings.dedup_by(|a, b| (*a - *b).abs() < 0.01);
    // It drops quickly after a landing, and recovers slowly before the next.
    let step = landings[0] / (landings[0] + 1.0 - landings[landings.len() - 1]).max(1e-6);
    libm::sin(PI * libm::pow(step, 0.6)).powi(2) / (landings.len() as f64 / 2.0).max(1.0)
}

pub(super) fn sinking(paths: &Paths, legs: &[Leg], time_ms: u32) -> f64 {
    let height = legs.iter().map(Leg::height).fold(f64::INFINITY, f64::min);
    paths.plan.style.weight * SINK * height * sunk(paths, f64::from(time_ms) / paths.period)
}

/// `sway` scales the sideways part, for legs that cannot follow all of it.
pub(super) fn jolts<'a>(paths: &'a Paths, legs: &[Leg], rig: &Rig, sway: f64) -> Vec<Jolt<'a>> {
    let plan = paths.plan;
    let weight = plan.style.weight;
    let forward = plan.request.forward;
    let left = DVec3::Y.cross(forward);
    let middle = legs.iter().map(|leg| leg.home.dot(left)).sum::<f64>() / legs.len() as f64;
    let half_width = legs.iter().map(|leg| (leg.home.dot(left) - middle).abs()).fold(0.01, f64::max);
    let height = legs.iter().map(Leg::height).fold(f64::INFINITY, f64::min);
    // From −1 to 1: how far to the left the planted feet are.
    let sides =
        Vec::from_iter(legs.iter().map(|leg| 2.0 * (leg.home.dot(left) - middle) / half_width / legs.len() as f64));
    let leaning = move |share: f64| {
        let planted = |(side, phase): (&f64, &f64)| side * libm::cos(TAU * (share - phase - plan.request.duty / 2.0));
        sides.iter().zip(&paths.phases).map(planted).sum::<f64>() / 2.0
    };
    let jolt = |index: JointId, is_upper: bool| {
        let joint = &rig.joints[index];
        let way = joint.right_handed_direction();
        let [shift, roll, nod] = match (joint.kind, is_upper) {
            (JointKind::Translation, _) => [sway * (0.4 * half_width).min(0.12 * height) * way.dot(left), 0.0, 0.0],
            // The hip over the planted foot rides up.
            (_, false) => [0.0, sway * 0.06 * way.dot(forward), 0.0],
            (_, true) => [0.0, -0.09 * way.dot(forward), 0.07 * way.dot(left)],
        };
        let leaning = leaning.clone();
        let offset = move |time: f64| {
            let share = time / paths.period - if is_upper { LAG } else { 0.0 };
            weight * ((shift + roll) * leaning(share) + nod * (sunk(paths, share) - 0.4))
        };
        Jolt {
            joint: index,
            offset: Box::new(offset),
            step_ms: paths.period / 48.0,
            origin: &plan.request.origin,
            is_general: false,
        }
    };
    let Weighted { body, upper_body } = &plan.weighted;
    body.iter().map(|&joint| jolt(joint, false)).chain(upper_body.iter().map(|&joint| jolt(joint, true))).collect()
}
