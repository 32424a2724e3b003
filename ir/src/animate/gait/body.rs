//! How the body rises and falls in a gait.

use std::f64::consts::PI;

use super::GaitPattern;
use super::leg::Leg;
use super::path::Paths;
use crate::animate::keys::tidy;
use crate::animate::sampling::interpolated;
use crate::animate::tracks::Tracks;
use crate::animate::wave::Wave;
use crate::base::Order;
use crate::rig::{Interp, Joint, JointId, Keyframe};

/// The keys of the joint that lifts the body, before it is lowered by any crouch.
pub(super) fn keys(paths: &Paths, legs: &mut [Leg], tracks: &Tracks, bob: JointId) -> Vec<Keyframe> {
    let plan = paths.plan;
    let joint = &tracks.rig.joints[bob];
    let heights = match plan.request.pattern {
        Some(GaitPattern::Hop) => hopping(paths),
        _ if plan.style.straightens => vaulting(paths, legs, tracks, bob),
        _ => return sinking(bobbing(paths, joint), paths, legs),
    };
    let key = |(time, height)| Keyframe::new(time, joint.rest + height, Interp::Linear, plan.request.origin.clone());
    sinking(heights.into_iter().map(key).collect(), paths, legs)
}

/// The same straight keys, for a body that sinks under its weight.
fn sinking(keys: Vec<Keyframe>, paths: &Paths, legs: &[Leg]) -> Vec<Keyframe> {
    const STEPS: u32 = 40;
    if paths.plan.style.weight == 0.0 || !paths.plan.moves_body() {
        return keys;
    }
    let (known, values): (Vec<_>, Vec<_>) = keys.iter().map(|key| (key.time_ms, key.value)).unzip();
    let even = (0..=STEPS).map(|step| (paths.period * f64::from(step) / f64::from(STEPS)).round() as u32);
    let key = |time: u32| {
        let height = interpolated(&known, &values, time.into()) - super::weight::sinking(paths, legs, time);
        Keyframe { time_ms: time, value: height, ..keys[0].clone() }
    };
    std::collections::BTreeSet::from_iter(even.chain(known.iter().copied())).into_iter().map(key).collect()
}

/// Keys for a body that is lowered, within its joint's range.
pub(super) fn lowered(keys: &[Keyframe], crouch: f64, joint: &Joint) -> Vec<Keyframe> {
    keys.iter().map(|key| Keyframe { value: joint.clamp(tidy(key.value - crouch)), ..key.clone() }).collect()
}

/// A walk is lowest as a foot lands, and a run at mid-stance.
fn bobbing(paths: &Paths, joint: &Joint) -> Vec<Keyframe> {
    let request = &paths.plan.request;
    let phases = &paths.phases;
    let amplitude = paths.plan.bob() / 2.0;
    let is_paired = phases.iter().any(|phase| ((phase - phases[0]).rem_euclid(1.0) - 0.5).abs() < 0.01);
    let cycles = if is_paired && request.pattern != Some(GaitPattern::Bound) { 2 } else { 1 };
    let lowest_at = phases[0] + if request.duty < 0.5 { request.duty / 2.0 } else { (request.duty - 0.5) / 2.0 };
    let wave = Wave { middle: joint.rest - amplitude, amplitude, cycles, delay: lowest_at * f64::from(cycles) + 0.25 };
    // Linear keys never overshoot, so the curve stays within a joint range that is fitted to the keys.
    let line = |key: Keyframe| Keyframe::new(key.time_ms, key.value, Interp::Linear, key.origin);
    let keys = wave.keys(paths.period as u32, &request.origin).into_iter().map(line);
    keys.take(if amplitude == 0.0 { 1 } else { usize::MAX }).collect()
}

/// It sinks while the feet are down, and then flies almost as high as they do, so that the legs tuck up a little.
fn hopping(paths: &Paths) -> Vec<(u32, f64)> {
    const STEPS: u32 = 10;
    let request = &paths.plan.request;
    let arc = |start: f64, length: f64, height: f64| {
        let shares = (1..=STEPS).map(|step| f64::from(step) / f64::from(STEPS));
        shares.map(move |share| {
            (((start + length * share) * paths.period).round() as u32, height * libm::sin(PI * share))
        })
    };
    let flight = arc(request.duty, 1.0 - request.duty, 0.85 * request.lift);
    let mut heights: Vec<_> =
        [(0, 0.0)].into_iter().chain(arc(0.0, request.duty, -paths.plan.bob())).chain(flight).collect();
    heights.dedup_by_key(|(time, _)| *time);
    heights
}

/// As high as the legs allow at each moment, with its corners rounded off from below.
fn vaulting(paths: &Paths, legs: &mut [Leg], tracks: &Tracks, bob: JointId) -> Vec<(u32, f64)> {
    const STEPS: usize = 48;
    /// Keeps a knee from locking, in voxels.
    const MARGIN: f64 = 0.015;
    let times: Vec<_> = (0..STEPS).map(|step| paths.time_at(step as f64 / STEPS as f64)).collect();
    let rest = tracks.rig.joints[bob].rest;
    let deepest = -0.5 * legs.iter().map(Leg::height).fold(f64::INFINITY, f64::min);
    let highest = |&time: &u32| {
        let mut height = 0.0;
        for (index, leg) in legs.iter_mut().enumerate() {
            let foothold = paths.foothold(index, time);
            let mut reaches = |height: f64| {
                let value_of = |joint| if joint == bob { rest + height } else { tracks.value(joint, time.into()) };
                leg.reach(value_of, &foothold).shortfall.y > -0.004
            };
            let mut ends = if reaches(height) { [height; 2] } else { [height, deepest] };
            while ends[0] - ends[1] > MARGIN.max(-deepest / 1e4) / 2.0 {
                let middle = ends[0].midpoint(ends[1]);
                ends[usize::from(reaches(middle))] = middle;
            }
            height = ends[1];
        }
        height
    };
    // It is lowest just as a foot lands or leaves, which may be between two steps.
    let turns = paths
        .phases
        .iter()
        .flat_map(|phase| [*phase, phase + paths.plan.request.duty])
        .map(|share| paths.time_at(share));
    let all: Vec<_> = times.iter().copied().chain(turns).collect();
    let heights: Vec<_> = all.iter().map(highest).collect();
    let mut highest = vec![0.0f64; STEPS];
    for (time, height) in all.into_iter().zip(heights) {
        let step = (f64::from(time) / paths.period * STEPS as f64).round() as usize % STEPS;
        highest[step] = highest[step].min(height);
    }
    let around = |values: &[f64], step: usize| [STEPS - 1, 0, 1].map(|offset| values[(step + offset) % STEPS]);
    let least: Vec<_> = (0..STEPS).map(|step| around(&highest, step).into_iter().fold(0.0, f64::min)).collect();
    let height = |step: usize| around(&least, step).iter().sum::<f64>() / 3.0 - MARGIN;
    let mut heights: Vec<_> = times.into_iter().chain([paths.period as u32]).zip((0..=STEPS).map(height)).collect();
    heights.order_by_key(|(time, _)| *time);
    heights.dedup_by_key(|(time, _)| *time);
    heights
}
