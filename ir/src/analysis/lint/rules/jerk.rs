//! `jerk`: a part snaps or jitters between smooth neighbours.
//!
//! The measure is suddenness: how many times faster a joint moves between two keys than it does around them.

use std::f64::consts::PI;

use glam::{DQuat, DVec3};

use crate::analysis::lint::Lint;
use crate::analysis::lint::fault::Fault;
use crate::analysis::lint::film::{Culprit, Film};
use crate::analysis::lint::linter::Linter;
use crate::analysis::lint::stage::Stage;
use crate::analysis::lint::wording::short;
use crate::base::Order;
use crate::rig::{Interp, Joint, JointKind, Keyframe, PartId, Source, Track};

/// A snap is one move that is this sudden, and takes at most this many milliseconds.
const SNAP: Limits = Limits { suddenness: 8.0, longest_ms: 70.0 };
/// A twitch is a move there and one back, each within these limits.
const TWITCH: Limits = Limits { suddenness: 3.0, longest_ms: 100.0 };

struct Limits {
    suddenness: f64,
    longest_ms: f64,
}

/// The way from one key to the next.
#[derive(Clone, Copy)]
struct Stroke<'a> {
    from: &'a Keyframe,
    to: &'a Keyframe,
    length: f64,
    change: f64,
}

/// A stroke among its neighbours.
struct Move<'a> {
    joint: &'a Joint,
    /// The most voxels that a unit of the joint's value moves anything.
    lever: f64,
    before: Option<Stroke<'a>>,
    own: Stroke<'a>,
    next: Option<Stroke<'a>>,
    after: Option<Stroke<'a>>,
}

pub(in crate::analysis::lint) fn check(linter: &mut Linter) -> Option<()> {
    let Some(stage) = linter.stage() else { return Some(()) };
    // A spring rings after every knock, which is its purpose. A borrowed clip has its animator's timing.
    let is_judged = |(track, joint): &(&Track, &Joint)| {
        !matches!(track.source, Source::Spring | Source::Borrowed) && !joint.kind.is_factor()
    };
    stage.judge(linter, |film| {
        let tracks = film.rig.driven(film.animation).filter(is_judged);
        Some(tracks.flat_map(|(track, joint)| faults(&stage, film, track, joint)).collect())
    })
}

fn faults<'a>(stage: &Stage<'a>, film: &Film<'a>, track: &'a Track, joint: &'a Joint) -> Vec<Fault<'a>> {
    let strokes = strokes(film, track, joint);
    let is_ever_quick = strokes.iter().any(|stroke| stroke.length <= TWITCH.longest_ms);
    let Some(part) = joint.part.filter(|_| is_ever_quick) else { return Vec::new() };
    let lever = lever(stage, joint, part);
    let usual_speed = usual_speed(&strokes);
    let fault = |at: usize| {
        let [before, next, after] = [-1, 1, 2].map(|offset| {
            let other = at as isize + offset;
            let other = if film.animation.playback.looping { other.rem_euclid(strokes.len() as isize) } else { other };
            strokes.get(other as usize).copied()
        });
        let judged = Move { joint, lever, before, own: strokes[at], next, after };
        let back = judged.twitch(usual_speed);
        let is_jerk = back.is_some() || judged.snaps() && !is_leg(stage, film, part);
        let is_meant = judged.own.is_step() || has_event(film, judged.own.to);
        (is_jerk && !is_meant && judged.shows(back, stage.unit) && !is_undone(film, joint, &judged.own))
            .then(|| judged.fault(stage, film, part, back))
    };
    (0..strokes.len()).filter_map(fault).collect()
}

impl<'a> Move<'a> {
    /// The stroke that takes it back, if the two are a twitch.
    fn twitch(&self, usual_speed: f64) -> Option<Stroke<'a>> {
        let back = self.next.filter(|next| self.own.change * next.change < 0.0 && !next.is_step())?;
        let is_sudden = self.own.speed().min(back.speed()) > TWITCH.suddenness * usual_speed;
        let is_quick = self.own.length.max(back.length) <= TWITCH.longest_ms;
        let is_even = self.size(Some(back)) > self.own.change.abs().max(back.change.abs()) / 3.0;
        (is_sudden && is_quick && is_even && !self.is_kick(&back) && !self.is_flick(&back)).then_some(back)
    }

    fn snaps(&self) -> bool {
        let beside = [self.before, self.next].iter().flatten().map(Stroke::speed).fold(0.0, f64::max);
        let is_sudden = self.own.speed() > SNAP.suddenness * beside;
        let is_amid_motion = self.is_moving(self.before) && self.is_moving(self.next);
        is_sudden && self.own.length <= SNAP.longest_ms && is_amid_motion && !self.is_blow() && !self.is_recoil()
    }

    /// A gun kicks from standing still, and slides back or turns back more slowly.
    fn is_kick(&self, back: &Stroke) -> bool {
        let eases_back = self.joint.kind == JointKind::Translation || back.length >= 2.0 * self.own.length;
        self.is_at_rest(self.own.from) && !self.is_moving(self.before) && eases_back
    }

    /// A flick of an ear or an eyelid starts and ends still, and is slow enough to follow.
    fn is_flick(&self, back: &Stroke) -> bool {
        let is_alone = !self.is_moving(self.before) && !self.is_moving(self.after);
        is_alone && self.own.length + back.length > 1.1 * TWITCH.longest_ms
    }

    /// A blow follows a wind-up the other way, and lasts for more than a frame.
    fn is_blow(&self) -> bool {
        self.before.is_some_and(|before| before.change / self.own.change < -0.4) && self.own.length > 25.0
    }

    /// A recoil leaves the rest value, and returns to it.
    fn is_recoil(&self) -> bool {
        let returns = |next: Stroke| self.own.change * next.change < 0.0 && self.is_at_rest(next.to);
        self.is_at_rest(self.own.from) && self.next.is_some_and(returns)
    }

    fn is_at_rest(&self, key: &Keyframe) -> bool {
        (key.value - self.joint.rest).abs() < 0.1 * self.own.change.abs()
    }

    fn is_moving(&self, stroke: Option<Stroke>) -> bool {
        stroke.is_some_and(|stroke| stroke.speed() * self.lever > 2e-4 && !stroke.is_step())
    }

    /// How far it goes; and for a twitch, also comes `back`.
    fn size(&self, back: Option<Stroke>) -> f64 {
        self.own.change.abs().min(back.map_or(f64::INFINITY, |back| back.change.abs()))
    }

    /// Whether it moves something by a voxel, and is a slide or a turn of 8° or more.
    fn shows(&self, back: Option<Stroke>, voxel: f64) -> bool {
        let size = self.size(back);
        size * self.lever >= voxel && (self.joint.kind != JointKind::Rotation || size.to_degrees() >= 8.0)
    }

    /// Of a snap's two keys, the stray one is the further from the line through its other neighbours.
    fn stray_key(&self) -> &'a Keyframe {
        let Some((before, next)) = self.before.zip(self.next) else { return self.own.to };
        let off = |key: &Keyframe| (key.value - before.from.value.midpoint(next.to.value)).abs();
        if off(self.own.from) > off(self.own.to) { self.own.from } else { self.own.to }
    }

    fn fault(&self, stage: &Stage<'a>, film: &Film<'a>, part: PartId, back: Option<Stroke>) -> Fault<'a> {
        let size = match self.joint.kind {
            JointKind::Rotation => format!("{:.0}°", self.size(back).to_degrees()),
            _ => format!("{} voxels", short(self.size(back))),
        };
        let (how, key) = match back {
            Some(back) => (format!("by {size} and back in {} ms", self.own.length + back.length), self.own.to),
            None => (format!("by {size} in {} ms", self.own.length), self.stray_key()),
        };
        let parent = film.rig.parts[part].parent;
        let against = parent.map(|parent| format!(" against `{}`", stage.name(parent))).unwrap_or_default();
        let when = format!("at {} ms of `{}`", key.time_ms, film.animation.name);
        Fault {
            lint: Lint::Jerk,
            parts: vec![part],
            amount: self.size(back) * self.lever,
            time_ms: key.time_ms.into(),
            message: format!("`{}` jerks{against} {how}, {when}", stage.name(part)),
            remedy:
                "remove this key of {joint}, or give the move more time; a jump that is meant takes `interp=constant`"
                    .into(),
            culprit: Some(Culprit { joint: self.joint, key: &key.origin, others: Vec::new() }),
            marks: (part, Vec::new()),
        }
    }
}

/// The most voxels that a unit of a joint's value moves anything.
fn lever(stage: &Stage, joint: &Joint, part: PartId) -> f64 {
    let boxes = stage.tree.branch(part).iter().filter_map(|&part| stage.bounds[part]);
    let lever = |corner: DVec3| match joint.kind {
        JointKind::Rotation => (corner - joint.pivot).reject_from(joint.direction()).length(),
        _ => 1.0,
    };
    boxes.flat_map(|bounds| bounds.corners()).map(lever).fold(0.0, f64::max)
}

/// An event near a key says that something sudden is meant to happen there.
fn has_event(film: &Film, key: &Keyframe) -> bool {
    film.animation.events.iter().any(|event| event.name != "footfall" && event.time_ms.abs_diff(key.time_ms) <= 60)
}

/// A gait's leg must change speed at once as its foot lands.
fn is_leg(stage: &Stage, film: &Film, part: PartId) -> bool {
    film.animation.feet.iter().filter(|foot| stage.tree.carries(part, foot.part)).count() == 1
}

/// Whether the part's other hinges take a turn back, as they do when two of their axes line up.
fn is_undone(film: &Film, joint: &Joint, stroke: &Stroke) -> bool {
    let turn_at = |time_ms: f64| {
        let hinges = film.rig.joints.iter().zip(film.rig.values_at(film.animation, time_ms));
        let own = hinges.filter(|(other, _)| other.part == joint.part && other.kind == JointKind::Rotation);
        DQuat::from_mat3(&own.map(|(joint, value)| joint.matrix(value).matrix3).product())
    };
    let start = f64::from(stroke.from.time_ms);
    let is_small = |share: f64| {
        turn_at(start).angle_between(turn_at(start + share * stroke.length)) < 0.1 * stroke.change.abs().min(PI)
    };
    joint.kind == JointKind::Rotation && is_small(0.5) && is_small(1.0)
}

fn strokes<'a>(film: &Film, track: &'a Track, joint: &Joint) -> Vec<Stroke<'a>> {
    let period = film.animation.period_ms;
    let keys = &track.keys;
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
    let mut sorted = strokes.to_vec();
    let mut left = MOST * strokes.iter().map(|stroke| stroke.length).sum::<f64>();
    sorted.order_by(|a, b| a.speed().total_cmp(&b.speed()));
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
