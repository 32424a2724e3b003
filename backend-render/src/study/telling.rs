//! The moments of a clip that a filmstrip must not miss.

use vxs_ir::{Animation, JointKind, Rig};

/// An extreme is missed if no moment comes within this share of its joint's range.
const NEAR: f64 = 0.15;

/// Moves some evenly spaced times, all but the first, onto the clip's events and then onto the extremes that they miss.
pub(super) fn telling(rig: &Rig, animation: &Animation, mut times: Vec<f64>) -> Vec<f64> {
    let mut is_fixed = Vec::from_iter((0..times.len()).map(|index| index == 0));
    let mut events = events(animation).map(|(time, _)| time);
    let step = times.get(1).copied().unwrap_or(0.0);
    // An extreme takes only a moment that is near it, or the moments would bunch up.
    let mut next = |times: &[f64]| {
        let event = events.next().map(|time| (time, f64::INFINITY));
        event.or_else(|| Some((missed_extreme(rig, animation, times)?, 0.75 * step)))
    };
    while let Some((wanted, furthest)) = next(&times) {
        let away = |index: &usize| (times[*index] - wanted).abs();
        let is_movable = |index: &usize| !is_fixed[*index] && away(index) <= furthest || times[*index] == wanted;
        let Some(nearest) = (0..times.len()).filter(is_movable).min_by(|a, b| away(a).total_cmp(&away(b))) else {
            break;
        };
        (times[nearest], is_fixed[nearest]) = (wanted, true);
    }
    times.sort_by(f64::total_cmp);
    times
}

/// The times and names of the events, apart from a gait's footfalls, which its paths show.
pub(super) fn events(animation: &Animation) -> impl Iterator<Item = (f64, &str)> {
    let own = animation.events.iter().filter(|event| event.name != "footfall" && event.time_ms <= animation.period_ms);
    own.map(|event| (event.time_ms.into(), event.name.as_str()))
}

/// The time of the key that goes furthest beyond all that the times show of its joint.
fn missed_extreme(rig: &Rig, animation: &Animation, times: &[f64]) -> Option<f64> {
    let span = |values: &mut dyn Iterator<Item = f64>| {
        values.fold([f64::INFINITY, f64::NEG_INFINITY], |[low, high], value| [low.min(value), high.max(value)])
    };
    let mut worst = (NEAR, None);
    for (track, joint) in
        rig.driven(animation).filter(|(_, joint)| joint.part.is_some_and(|part| !rig.is_simulated(part)))
    {
        let value_at = |time: f64| joint.clamp(animation.sample(track, time));
        let keyed =
            track.keys.iter().filter(|key| key.time_ms <= animation.period_ms).map(|key| f64::from(key.time_ms));
        let [low, high] = span(&mut times.iter().map(|&time| value_at(time)));
        let [least, most] = span(&mut keyed.clone().map(value_at));
        // A smaller range than this is hardly seen, and a steady spin has no extremes.
        let seen = if joint.kind == JointKind::Rotation { 0.1..6.0 } else { 0.25..f64::INFINITY };
        for time in keyed.filter(|_| seen.contains(&(most - least))) {
            let miss = (low - value_at(time)).max(value_at(time) - high) / (most - least);
            worst = if miss > worst.0 { (miss, Some(time)) } else { worst };
        }
    }
    worst.1
}
