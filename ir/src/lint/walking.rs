//! Feet against the ground.

use glam::{DVec3, Vec3Swizzles};

use super::{Lint, Linter, short, warning};
use crate::gait::{Body, Foot, Gait, spread};
use crate::{Animation, Grid, JointKind, Origin, Rig};

const MOST_TILT_DEGREES: f64 = 15.0;
/// How far a planted foot may stray from the ground's pace, in voxels and as a share of its stride.
const MOST_SLIDE: (f64, f64) = (1.0, 0.25);
/// How deep a walk may sink, and any other clip, in voxels.
const MOST_SINKING: (f64, f64) = (0.5, 1.0);
/// Part and joint matrices computed at most.
const MOST_MATRICES: usize = 4_000_000;

pub(super) fn check(linter: &mut Linter) -> Option<()> {
    let rig = linter.model.rig();
    let clips: Vec<_> =
        rig.animations.iter().filter(|animation| animation.period_ms > 0 && !animation.tracks.is_empty()).collect();
    if clips.is_empty() {
        return Some(());
    }
    let (body, mut allowance) = (Body::of(linter.model), MOST_MATRICES);
    let has_voxels = !linter.model.grids().iter().all(Grid::is_empty);
    for animation in clips {
        allowance = allowance.checked_sub(150 * (rig.parts.len() + rig.joints.len()))?;
        let gait = body.gait(animation);
        // Feet that move with a drifting root say nothing about the walk.
        if drifts(linter, animation) {
            continue;
        }
        // A gait that was solved to go backward is meant to.
        let is_backward = animation.travel.is_some_and(|travel| travel.ground_speed < 0.0)
            || gait.as_ref().is_some_and(|gait| walks_backward(linter, animation, gait));
        if has_voxels {
            sinks(linter, &body, animation, gait.is_some());
            gait.iter().filter(|_| !is_backward).for_each(|gait| check_feet(linter, animation, gait));
        }
    }
    Some(())
}

fn drifts(linter: &mut Linter, animation: &Animation) -> bool {
    let rig = linter.model.rig();
    let is_root = |part: usize| rig.parts[part].parent_index().is_none();
    let slides = rig
        .driven(animation)
        .filter(|(_, joint)| joint.kind == JointKind::Translation && joint.part.index.is_some_and(is_root));
    let mut has_drifted = false;
    for (track, joint) in slides.filter(|_| animation.playback.looping) {
        let [start, end] =
            [0.0, f64::from(animation.period_ms) - 1e-6].map(|time| joint.clamp(animation.sample(track, time)));
        let distance = (joint.direction() * (end - start)).xz().length();
        if let Some(key) = track.keys.last().filter(|_| distance > 0.5) {
            let message = format!(
                "`{}` carries `{}` {} voxels along the ground, and snaps it back at each loop",
                animation.name,
                joint.part.name,
                short(distance)
            );
            linter.report(
                warning(Lint::RootDrift, message, "animate in place, and let the game move the model"),
                &key.origin,
                None,
            );
            has_drifted = true;
        }
    }
    has_drifted
}

fn walks_backward(linter: &mut Linter, animation: &Animation, gait: &Gait) -> bool {
    // Feet that disagree are turning on the spot.
    let backward = gait.feet.iter().filter(|foot| foot.lift < -Foot::LEAST_LIFT);
    if 3 * backward.clone().count() <= 2 * gait.feet.len() {
        return false;
    }
    let Some(foot) = backward.into_iter().next() else { return false };
    let stance = foot.stances(animation).into_iter().max_by_key(Vec::len).unwrap_or_else(|| foot.path.clone());
    let [from, to] = [0, stance.len() - 1].map(|index| stance[index].position.z.round());
    let message = format!(
        "`{}` walks backward: while `{}` is planted it travels forward, from z = {from} to z = {to}",
        animation.name,
        linter.part_name(foot.part)
    );
    let remedy = "a model faces +z, so a planted foot must move towards −z: negate the hips' keys, or lift each foot in the other half of the cycle";
    let warning = warning(Lint::WalksBackward, message, remedy).with_note(animation.origin.span, "in this animation");
    linter.report(warning, key_moving(linter.model.rig(), animation, foot.part, 0.0, false), None);
    true
}

fn check_feet(linter: &mut Linter, animation: &Animation, gait: &Gait) {
    let is_turning = gait.feet.iter().any(|foot| foot.lift < -Foot::LEAST_LIFT)
        || animation.travel.is_some_and(|travel| travel.turn_rate != 0.0);
    for foot in &gait.feet {
        let (name, clip) = (linter.part_name(foot.part), &animation.name);
        if foot.lift.abs() <= Foot::LEAST_LIFT {
            let message = format!(
                "`{name}` is not lifted in `{clip}`: it swings forward only {} voxels higher than it goes back",
                short(foot.lift.max(0.0))
            );
            let remedy = "bend the knee, or raise the leg by a voxel or more, while the foot swings towards +z";
            linter.report(
                warning(Lint::NoLift, message, remedy),
                key_moving(linter.model.rig(), animation, foot.part, 0.0, false),
                None,
            );
            continue;
        }
        if let Some(time) = dragged_at(foot) {
            let message =
                format!("`{name}` drags on the ground in the middle of its swing, at {time:.0} ms of `{clip}`");
            let warning = warning(Lint::NoLift, message, "keep the knee bent until the foot has passed the other");
            linter.report(warning, key_moving(linter.model.rig(), animation, foot.part, time, true), None);
        }
        for stance in foot.stances(animation).into_iter().filter(|_| !is_turning) {
            let on_ground = |footing: &crate::gait::Footing| {
                footing.position + DVec3::Z * gait.ground_speed * footing.time_ms / 1000.0
            };
            let slide = [0, 2]
                .map(|axis| spread(stance.iter().map(|footing| on_ground(footing)[axis])))
                .into_iter()
                .fold(0.0, f64::max);
            let [start, end] =
                [0, stance.len() - 1].map(|index| (stance[index].time_ms % f64::from(animation.period_ms)).round());
            if slide > MOST_SLIDE.0.max(MOST_SLIDE.1 * foot.stride) {
                let speed = short(gait.ground_speed);
                let message = format!(
                    "`{name}` slides {} voxels while planted, from {start} to {end} ms of `{clip}`, on ground that passes at {speed} voxels a second",
                    short(slide)
                );
                let remedy =
                    "move every planted foot straight back at one steady speed, with interp=linear and equal strides";
                linter.report(
                    warning(Lint::FootSlide, message, remedy),
                    key_moving(linter.model.rig(), animation, foot.part, start, false),
                    None,
                );
            }
        }
        let steepest = foot.path.iter().filter(|footing| footing.is_planted).max_by(|a, b| a.tilt.total_cmp(&b.tilt));
        if let Some(footing) = steepest.filter(|footing| footing.tilt.to_degrees() > MOST_TILT_DEGREES + 1e-6) {
            let message = format!(
                "`{name}` tilts {:.0}° while planted, at {:.0} ms of `{clip}`",
                footing.tilt.to_degrees(),
                footing.time_ms
            );
            let remedy = "give the foot an ankle joint, keyed to minus the sum of the hip and the knee";
            linter.report(
                warning(Lint::FootTilt, message, remedy),
                key_moving(linter.model.rig(), animation, foot.part, footing.time_ms, true),
                None,
            );
        }
    }
}

/// When a foot is no higher than it is planted, though it is in the middle third of its way forward.
fn dragged_at(foot: &Foot) -> Option<f64> {
    let back = foot.path.iter().map(|footing| footing.position.z).fold(f64::INFINITY, f64::min);
    let floor =
        foot.path.iter().filter(|footing| footing.is_planted).map(|footing| footing.position.y).reduce(f64::min)?;
    let swinging = foot
        .path
        .windows(2)
        .filter(|step| foot.lift > 0.0 && step[1].position.z > step[0].position.z)
        .map(|step| step[0]);
    let mut midway = swinging.filter(|footing| ((footing.position.z - back) / foot.stride - 0.5).abs() < 1.0 / 6.0);
    midway.find(|footing| footing.position.y < floor + 0.1).map(|footing| footing.time_ms)
}

/// A walk's ground is where the model stands. For any other clip, the model must stand on y = 0 to have one.
fn sinks(linter: &mut Linter, body: &Body, animation: &Animation, is_walk: bool) {
    if !is_walk && body.ground.abs() > 0.5 {
        return;
    }
    let spun = body.spun_parts(animation);
    let poses = body.poses(animation, 48);
    let depths = poses.iter().flat_map(|(time, pose)| {
        (0..pose.len())
            .filter(|&part| !spun[part])
            .map(move |part| (body.ground - body.lowest(part, &pose[part]), part, *time))
    });
    let allowed = if is_walk { MOST_SINKING.0 } else { MOST_SINKING.1 };
    if let Some((depth, part, time)) =
        depths.reduce(|a, b| if b.0 > a.0 + 1e-9 { b } else { a }).filter(|deepest| deepest.0 > allowed + 1e-6)
    {
        let message = format!(
            "`{}` sinks {} voxels below the ground at {time:.0} ms of `{}`",
            linter.part_name(part),
            short(depth),
            animation.name
        );
        let remedy = format!("raise the body by {} then, or move the limb less", short(depth));
        linter.report(
            warning(Lint::BelowGround, message, remedy),
            key_moving(linter.model.rig(), animation, part, time, true),
            None,
        );
    }
}

/// The key nearest a time, on the joint that moves a part and is nearest to it, or else nearest to the body.
fn key_moving<'a>(rig: &'a Rig, animation: &'a Animation, part: usize, time: f64, is_nearest_part: bool) -> &'a Origin {
    let tracks: Vec<_> = rig
        .lineage(part)
        .flat_map(|part| rig.driven(animation).filter(move |(_, joint)| joint.part.index == Some(part)))
        .collect();
    // A stride comes from a turn about x or a slide along z, not from the bob of the body.
    let strides = |joint: &crate::Joint| joint.axis.index() == if joint.kind == JointKind::Rotation { 0 } else { 2 };
    let hip = tracks.iter().rfind(|(_, joint)| {
        !is_nearest_part
            && strides(joint)
            && joint.part.index.is_some_and(|part| rig.parts[part].parent_index().is_some())
    });
    let key = hip
        .or(tracks.first())
        .and_then(|(track, _)| track.keys.iter().min_by_key(|key| key.time_ms.abs_diff(time as u32)));
    key.map_or(&animation.origin, |key| &key.origin)
}
