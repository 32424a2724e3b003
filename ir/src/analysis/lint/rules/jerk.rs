//! `jerk`: a part snaps or jitters between smooth neighbours.

use std::f64::consts::PI;

use glam::{DQuat, DVec3};

use crate::analysis::lint::Lint;
use crate::analysis::lint::film::{Culprit, Film};
use crate::analysis::lint::linter::Linter;
use crate::analysis::lint::stage::{Fault, Stage};
use crate::analysis::lint::wording::short;
use crate::rig::{Interp, Joint, JointKind, Keyframe, Track};

/// The longest that a snap takes one way, and that each way of a twitch takes, in milliseconds.
const QUICKEST: [f64; 2] = [70.0, 100.0];
/// A move that follows a wind-up is a blow, unless it is as quick as this.
const QUICKEST_BLOW: f64 = 25.0;
/// How many times faster than the motion around it a snap is, and a twitch.
const SUDDENNESS: [f64; 2] = [8.0, 3.0];
/// The least turn that counts, in degrees. It must also move something by a voxel.
const LEAST_TURN: f64 = 8.0;

/// The way from one key to the next.
#[derive(Clone, Copy)]
struct Stroke<'a> {
    from: &'a Keyframe,
    to: &'a Keyframe,
    length: f64,
    change: f64,
}

pub(in crate::analysis::lint) fn check(linter: &mut Linter) -> Option<()> {
    let Some(stage) = linter.stage() else { return Some(()) };
    // A spring rings after every knock, which is its purpose. A borrowed clip has its animator's timing.
    let program = stage.model.program();
    let is_judged = |(track, _): &(&Track, &Joint)| {
        !track.joint.index.is_some_and(|joint| program.sprung.contains(&joint))
            && !track.keys.iter().all(|key| program.loans.contains(&key.origin.span))
    };
    stage.judge(linter, |film| {
        Some(
            film.rig
                .driven(film.animation)
                .filter(is_judged)
                .flat_map(|(track, joint)| faults(&stage, film, track, joint))
                .collect(),
        )
    })
}

fn faults<'a>(stage: &Stage<'a>, film: &Film<'a>, track: &'a Track, joint: &'a Joint) -> Vec<Fault<'a>> {
    let (strokes, Some(part)) = (strokes(film, track, joint), joint.part.index) else { return Vec::new() };
    if joint.kind == JointKind::Scale || strokes.iter().all(|stroke| stroke.length > QUICKEST[1]) {
        return Vec::new();
    }
    let corners =
        stage.tree.branch(part).iter().filter_map(|&part| stage.bounds[part]).flat_map(|bounds| bounds.corners());
    let lever = |corner: DVec3| {
        if joint.kind == JointKind::Rotation {
            (corner - joint.pivot).reject_from(joint.direction()).length()
        } else {
            1.0
        }
    };
    let (lever, usual) = (corners.map(lever).fold(0.0, f64::max), usual_speed(&strokes));
    let shows = |change: f64| {
        change * lever >= stage.unit && (joint.kind != JointKind::Rotation || change.to_degrees() >= LEAST_TURN)
    };
    let near = |at: usize, offset: isize| {
        let other = at as isize + offset;
        strokes.get(if film.animation.playback.looping { other.rem_euclid(strokes.len() as isize) } else { other } as usize)
    };
    let is_marked = |key: &Keyframe| {
        film.animation.events.iter().any(|event| event.name != "footfall" && event.time_ms.abs_diff(key.time_ms) <= 60)
    };
    // A gait's leg must change speed at once as its foot lands.
    let is_leg = film.animation.feet.iter().filter(|foot| stage.tree.carries(part, foot.part)).count() == 1;
    let mut faults = Vec::new();
    for (at, own) in strokes.iter().enumerate().filter(|(_, own)| !own.is_step() && !is_marked(own.to)) {
        let [before, next, after] = [-1, 1, 2].map(|offset| near(at, offset));
        let is_moving =
            |stroke: Option<&Stroke>| stroke.is_some_and(|stroke| stroke.speed() * lever > 2e-4 && !stroke.is_step());
        let from_rest = (own.from.value - joint.rest).abs() < 0.1 * own.change.abs();
        let twitch = next.filter(|next| {
            let (is_sudden, is_quick) =
                (own.speed().min(next.speed()) > SUDDENNESS[1] * usual, own.length.max(next.length) <= QUICKEST[1]);
            let is_recoil = from_rest
                && !is_moving(before)
                && (joint.kind == JointKind::Translation || next.length >= 2.0 * own.length);
            // A flick of an ear or an eyelid starts and ends still, and is meant unless it is too quick to follow.
            let is_flick = !is_moving(before) && !is_moving(after) && own.length + next.length > 1.1 * QUICKEST[1];
            let is_even = own.change.abs().min(next.change.abs()) > own.change.abs().max(next.change.abs()) / 3.0;
            own.change * next.change < 0.0
                && !next.is_step()
                && is_sudden
                && is_quick
                && is_even
                && !is_recoil
                && !is_flick
        });
        let beside = [before, next].into_iter().flatten().map(Stroke::speed).fold(0.0, f64::max);
        let is_recoil = from_rest
            && next.is_some_and(|next| {
                own.change * next.change < 0.0 && (next.to.value - joint.rest).abs() < 0.1 * own.change.abs()
            });
        let is_wound_up = before.is_some_and(|before| before.change / own.change < -0.4);
        let snaps = own.length <= if is_wound_up { QUICKEST_BLOW } else { QUICKEST[0] }
            && is_moving(before)
            && is_moving(next)
            && own.speed() > SUDDENNESS[0] * beside
            && !is_recoil
            && !is_leg;
        let amount = twitch.map_or(own.change.abs(), |next| own.change.abs().min(next.change.abs()));
        if (twitch.is_some() || snaps) && shows(amount) && !is_undone(film, joint, own) {
            let size = if joint.kind == JointKind::Rotation {
                format!("{:.0}°", amount.to_degrees())
            } else {
                format!("{} voxels", short(amount))
            };
            let how = twitch.map_or(format!("by {size} in {} ms", own.length), |next| {
                format!("by {size} and back in {} ms", own.length + next.length)
            });
            // Of a snap's two keys, the stray one is the further from the line through its other neighbours.
            let off = |key: &Keyframe| {
                before
                    .zip(next)
                    .map_or(0.0, |(before, next)| (key.value - before.from.value.midpoint(next.to.value)).abs())
            };
            let key = if twitch.is_none() && off(own.from) > off(own.to) { own.from } else { own.to };
            let against = film.rig.parts[part]
                .parent_index()
                .map(|parent| format!(" against `{}`", stage.name(parent)))
                .unwrap_or_default();
            faults.push(Fault {
                lint: Lint::Jerk,
                subject: joint.name.clone(),
                amount: amount * lever,
                time_ms: key.time_ms.into(),
                message: format!("`{}` jerks{against} {how}, at {} ms of `{}`", stage.name(part), key.time_ms, film.animation.name),
                remedy: "remove this key of {joint}, or give the move more time; a jump that is meant takes `interp=constant`".into(),
                culprit: Some(Culprit { joint, key: &key.origin, others: Vec::new() }),
                marks: (part, Vec::new()),
            });
        }
    }
    faults
}

/// Whether the part's other hinges take a turn back, as they do when two of their axes line up.
fn is_undone(film: &Film, joint: &Joint, stroke: &Stroke) -> bool {
    let turn_at = |time_ms: f64| {
        let hinges = film.rig.joints.iter().zip(film.rig.values_at(film.animation, time_ms));
        let own = hinges.filter(|(other, _)| other.part.index == joint.part.index && other.kind == JointKind::Rotation);
        DQuat::from_mat3(&own.map(|(joint, value)| joint.matrix(value).matrix3).product())
    };
    let start = f64::from(stroke.from.time_ms);
    let is_small = |share: f64| {
        turn_at(start).angle_between(turn_at(start + share * stroke.length)) < 0.1 * stroke.change.abs().min(PI)
    };
    joint.kind == JointKind::Rotation && is_small(0.5) && is_small(1.0)
}

fn strokes<'a>(film: &Film, track: &'a Track, joint: &Joint) -> Vec<Stroke<'a>> {
    let (period, keys) = (film.animation.period_ms, &track.keys);
    let stroke = |from: &'a Keyframe, to: &'a Keyframe, end: u32| Stroke {
        from,
        to,
        length: f64::from(end - from.time_ms),
        change: joint.clamp(to.value) - joint.clamp(from.value),
    };
    let closing = keys.last().filter(|last| film.animation.playback.looping && keys.len() > 1 && last.time_ms < period);
    let within = keys
        .windows(2)
        .filter(|pair| pair[1].time_ms <= period)
        .map(|pair| stroke(&pair[0], &pair[1], pair[1].time_ms));
    within.chain(closing.map(|last| stroke(last, &keys[0], period))).collect()
}

/// The speed that it is at or below for most of the time.
fn usual_speed(strokes: &[Stroke]) -> f64 {
    const MOST: f64 = 0.65;
    let (mut sorted, mut left) = (strokes.to_vec(), MOST * strokes.iter().map(|stroke| stroke.length).sum::<f64>());
    sorted.sort_by(|a, b| a.speed().total_cmp(&b.speed()));
    let usual = sorted.iter().find(|stroke| {
        left -= stroke.length;
        left <= 0.0
    });
    usual.map_or(0.0, Stroke::speed)
}

impl Stroke<'_> {
    fn speed(&self) -> f64 {
        self.change.abs() / self.length
    }

    fn is_step(&self) -> bool {
        self.from.interp == Interp::Constant
    }
}
