//! Reading motion back: an animation's keys and lowest points, and the paths of places.

use serde_json::json;
use vxs_ir::{Animation, DAffine3, DVec3, Diagnostic, JointKind, Model, PartId, Place, Rig, lowest_points};

use crate::describe::summary::{rounded, tuple};
use crate::system::report::{Report, counted};

/// The steps that a path is measured in, and how many of those are between two that are printed.
const STEPS: [u32; 2] = [240, 20];

/// Prints each joint's keys and span, and each part's lowest point.
pub(super) fn overview(
    model: &Model,
    animation: &Animation,
    only: Option<PartId>,
    report: &mut Report,
) -> Result<(), Diagnostic> {
    /// A track with more keys than this has them only counted.
    const MOST_LISTED: usize = 12;
    let rig = model.rig();
    let mut spans = Vec::new();
    report.say(format!(
        "{}: {} ms{}",
        animation.name,
        animation.length_ms(),
        if animation.playback.looping { ", loops" } else { "" }
    ));
    report.say(if animation.tracks.is_empty() { "no joint has a key" } else { "joints:" });
    let is_asked_for = |part: Option<PartId>| only.is_none() || part.map(|part| rig.owner(part)) == only;
    for (track, joint) in rig.driven(animation).filter(|(_, joint)| is_asked_for(joint.part)) {
        let shown = |value: f64| {
            if joint.kind == JointKind::Rotation {
                format!("{}°", tenths(value.to_degrees()))
            } else {
                hundredths(value).to_string()
            }
        };
        let [min, max] = animation.crests(track).map(|value| joint.clamp(value));
        let keys = track.keys.iter().map(|key| format!("{} at {}", shown(key.value), key.time_ms));
        let listed = if track.keys.len() > MOST_LISTED {
            String::new()
        } else {
            format!(": {} ms", keys.collect::<Vec<_>>().join(", "))
        };
        report.say(format!(
            "  {}  from {} to {}, {}{listed}",
            joint.name,
            shown(min),
            shown(max),
            counted(track.keys.len(), "key")
        ));
        spans.push(json!({ "name": joint.name, "keyCount": track.keys.len(), "min": min, "max": max }));
    }
    let mut lowest = Vec::new();
    let alive = model.alive(|clip| clip.name == animation.name, false)?;
    let played = alive.rig().animations.iter().find(|clip| clip.name == animation.name).unwrap_or(animation);
    let mut points = vec![None::<(f64, f64)>; alive.grids().len()];
    for (piece, point) in PartId::enumerate(lowest_points(&alive, played)) {
        let own = &mut points[alive.rig().owner(piece)];
        *own = own.iter().copied().chain(point).min_by(|a, b| a.0.total_cmp(&b.0));
    }
    for (index, (part, point)) in PartId::enumerate(rig.parts.iter().zip(points)) {
        let Some((y, time_ms)) = point.filter(|_| only.is_none_or(|only| only == index)) else { continue };
        if lowest.is_empty() {
            report.say("lowest points:");
        }
        report.say(format!("  {}  y = {} at {time_ms:.0} ms", part.name, hundredths(y)));
        lowest.push(json!({ "name": part.name, "lowest": rounded(y), "timeMs": time_ms }));
    }
    report.set("motion", json!({ "joints": spans, "parts": lowest }));
    Ok(())
}

/// Prints the path of one place, or of two with their distance. With a time or no animation, that is one moment.
pub(super) fn paths(
    model: &Model,
    names: &[String],
    (animation, time): (Option<&Animation>, Option<f64>),
    report: &mut Report,
) -> Result<(), Diagnostic> {
    let rig = model.rig();
    let places: Vec<_> = names.iter().map(|name| Place::named(rig, name)).collect::<Result<_, _>>()?;
    let moments = moments(rig, animation, time);
    let path = |place: &Place| {
        let matrices = moments.iter().map(|(_, pose)| place.part.map_or(DAffine3::IDENTITY, |part| pose[part]));
        matrices.map(|matrix| posed(&matrix, place.position, place.facing)).collect::<Vec<_>>()
    };
    let paths: Vec<_> = places.iter().map(path).collect();
    let distances: Option<Vec<_>> =
        paths.get(1).map(|other| paths[0].iter().zip(other).map(|(a, b)| a[0].distance(b[0])).collect());
    let point = |point: DVec3| tuple(&point.to_array().map(hundredths));
    for (step, (time, _)) in moments.iter().enumerate().step_by(STEPS[1] as usize) {
        let at = names.iter().zip(&paths).map(|(name, path)| format!("{name} at {}", point(path[step][0])));
        let last = distances.as_ref().map_or(format!("facing {}", point(paths[0][step][1])), |all| {
            format!("distance {}", hundredths(all[step]))
        });
        report.say(format!("{time:6.0} ms  {}, {last}", at.collect::<Vec<_>>().join(", ")));
    }
    if let Some(distances) = distances {
        let timed = || distances.iter().zip(&moments).map(|(&distance, (time, _))| (distance, *time));
        let [least, most] = [-1.0, 1.0]
            .map(|way| timed().reduce(|a, b| if (b.0 - a.0) * way > 1e-9 { b } else { a }).unwrap_or_default());
        if moments.len() > 1 {
            report.say(format!(
                "the distance is from {} at {:.0} ms to {} at {:.0} ms",
                hundredths(least.0),
                least.1,
                hundredths(most.0),
                most.1
            ));
        }
        report.set("distance", json!({ "min": least.0, "max": most.0, "values": distances }));
    }
    let entry = |(name, path): (&String, &Vec<[DVec3; 2]>)| {
        let step = |((time, _), [position, facing]): (&(f64, _), &[DVec3; 2])| json!({ "timeMs": time, "position": position.to_array(), "facing": facing.to_array() });
        json!({ "name": name, "path": moments.iter().zip(path).map(step).collect::<Vec<_>>() })
    };
    report.set("places", names.iter().zip(&paths).map(entry).collect::<Vec<_>>());
    Ok(())
}

/// A point and a unit facing, in a pose.
pub(super) fn posed(matrix: &DAffine3, position: DVec3, facing: DVec3) -> [DVec3; 2] {
    [matrix.transform_point3(position) + 0.0, matrix.transform_vector3(facing).normalize_or_zero() + 0.0]
}

fn moments(rig: &Rig, animation: Option<&Animation>, time: Option<f64>) -> Vec<(f64, Vec<DAffine3>)> {
    let Some(animation) = animation else { return vec![(0.0, rig.rest_pose())] };
    let all = || (0..=STEPS[0]).map(|step| animation.length_ms() * f64::from(step) / f64::from(STEPS[0])).collect();
    time.map_or_else(all, |time| vec![time]).into_iter().map(|time| (time, rig.pose_at(animation, time))).collect()
}

fn tenths(value: f64) -> f64 {
    (value * 10.0).round() / 10.0 + 0.0
}

fn hundredths(value: f64) -> f64 {
    (value * 100.0).round() / 100.0 + 0.0
}
