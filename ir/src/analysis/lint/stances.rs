//! The stretches of any clip in which a foot stands on the ground, and what the foot does in them.

use std::f64::consts::{PI, TAU};

use glam::{DAffine3, DVec3, Vec3Swizzles};

use super::film::Film;
use super::stage::Stage;
use crate::analysis::footfalls::{FootFinder, MeasuredGait, spread};
use crate::rig::{JointId, PartId};

/// How far above its place at rest a sole still bears on the ground, in voxels, and as a share of how high it is lifted.
const BEARING: (f64, f64) = (0.25, 0.12);
/// A foot that never rises further than this has not left the ground.
const LEAST_LIFT: f64 = 0.45;

/// A foot's sole: its four corners, unposed.
#[derive(Clone, Copy)]
pub(super) struct Sole {
    pub(super) part: PartId,
    pub(super) corners: [DVec3; 4],
}

/// All that the feet do in one clip.
pub(super) struct Footwork {
    pub(super) stances: Vec<Stance>,
    /// How the ground passes under the model, in voxels a millisecond.
    pub(super) ground_velocity: DVec3,
    /// Whether the model turns about y as a whole.
    pub(super) is_turning: bool,
}

/// One unbroken stretch in which a foot is planted.
pub(super) struct Stance {
    pub(super) sole: Sole,
    pub(super) moments: Vec<Moment>,
}

#[derive(Clone, Copy)]
pub(super) struct Moment {
    /// It goes on past the period in a stance that runs over a loop's end.
    pub(super) time_ms: f64,
    /// How far the point that bears the weight has moved since the stance began.
    pub(super) moved: DVec3,
    /// How far the foot is tilted and has turned, in radians.
    pub(super) tilt: f64,
    pub(super) heading: f64,
    /// The height of its lowest corner above its place at rest.
    pub(super) height: f64,
}

/// The soles of a model's feet. Those are the feet of its gaits, or else of its walks, or else the ends of pairs of legs.
pub(super) fn soles<'a>(
    stage: &Stage,
    finder: &FootFinder,
    walks: impl Iterator<Item = &'a MeasuredGait>,
) -> Vec<Sole> {
    let sole = |part: PartId| {
        stage.model.grids()[part]
            .lowest_layer()
            .map(|layer| Sole { part, corners: [0, 1, 5, 4].map(|at| layer.corners()[at]) })
    };
    let mut striding: Vec<_> = walks.flat_map(|walk| &walk.feet).map(|foot| foot.part).collect();
    striding.sort_unstable();
    let all: Vec<_> = finder.feet().into_iter().filter_map(sole).collect();
    let is_foot = |sole: &&Sole| match (finder.has_gaits(), striding.is_empty()) {
        (true, _) => true,
        (false, false) => striding.binary_search(&sole.part).is_ok(),
        (false, true) => all.iter().any(|other| is_pair_of_legs(stage, [sole, other])),
    };
    all.iter().filter(is_foot).copied().collect()
}

/// Whether two soles are alike and side by side, and each hangs from a hinge near the top of a part. Wheels do not.
fn is_pair_of_legs(stage: &Stage, soles: [&Sole; 2]) -> bool {
    let [[a_low, a_high], [b_low, b_high]] =
        soles.map(|sole| [0, 2].map(|at| stage.tree.rest[sole.part].transform_point3(sole.corners[at])));
    let is_alike = (a_low.distance(a_high) - b_low.distance(b_high)).abs() < 1.5
        && (a_low.midpoint(a_high) - b_low.midpoint(b_high)).yz().length() < 0.75 * (a_low.distance(a_high) + 2.0);
    let is_hip = |&index: &JointId| {
        let joint = &stage.model.rig().joints[index];
        let is_high =
            |bounds: crate::geometry::Bounds| joint.pivot.y - bounds.min[1] as f64 >= 0.7 * bounds.size()[1] as f64;
        joint.kind == crate::rig::JointKind::Rotation
            && joint.direction().y.abs() < 0.5
            && joint.part.and_then(|part| stage.bounds[part]).is_some_and(is_high)
    };
    soles[0].part != soles[1].part
        && is_alike
        && stage.tree.paths_between(soles[0].part, Some(soles[1].part)).iter().all(|path| path.iter().any(is_hip))
}

impl Footwork {
    pub(super) fn of(stage: &Stage, film: &Film, soles: &[Sole], walk: Option<&MeasuredGait>) -> Self {
        // Another figure in the script only stands by.
        let root = |part: PartId| film.rig.lineage(part).last();
        let acting: std::collections::BTreeSet<_> = film.movers.iter().flatten().map(|&part| root(part)).collect();
        let soles = Vec::from_iter(soles.iter().filter(|sole| acting.contains(&root(sole.part))).copied());
        let animation = film.animation;
        let body = soles.iter().map(|sole| sole.part).reduce(|a, b| stage.tree.shared_ancestor(a, b).unwrap_or(a));
        let mut footwork = Self { stances: Vec::new(), ground_velocity: DVec3::ZERO, is_turning: false };
        let Some(body) = body.filter(|&body| !falls(stage, film, body)) else { return footwork };
        footwork.stances = soles.iter().flat_map(|sole| stances(stage, film, sole)).collect();
        let turns = headings(film.frames.iter().map(|(_, pose)| pose[body] * stage.tree.rest[body].inverse()));
        let twists = footwork.stances.iter().filter_map(|stance| stance.moments.last()).map(|last| last.heading);
        let steps_round =
            animation.travel.is_none() && walk.is_some_and(|walk| walk.feet.iter().any(|foot| foot.lift < 0.0));
        let all_twist = |way: f64| footwork.stances.len() > 1 && twists.clone().all(|twist| twist * way > 0.1);
        footwork.is_turning = animation.travel.is_some_and(|travel| travel.turn_rate != 0.0)
            || (turns[turns.len() - 1] - turns[0]).abs() > PI / 6.0
            || steps_round
            || animation.travel.is_none() && (all_twist(1.0) || all_twist(-1.0));
        let is_lifted = |stance: &Stance| stance.moments.len() < film.frames.len();
        footwork.ground_velocity = match animation.travel {
            Some(travel) => -travel.direction * travel.ground_speed / 1000.0,
            // Feet that all step in a loop may be carrying the model along, in any direction.
            None if animation.playback.looping && footwork.stances.iter().all(is_lifted) => {
                let ends =
                    footwork.stances.iter().map(|stance| [stance.moments[0], stance.moments[stance.moments.len() - 1]]);
                let (moved, lasted) = ends.fold((DVec3::ZERO, 0.0), |(moved, lasted), [first, last]| {
                    (moved + last.moved, lasted + last.time_ms - first.time_ms)
                });
                moved / f64::max(lasted, 1.0)
            }
            None => DVec3::ZERO,
        };
        footwork
    }
}

/// Whether the body ends up lying down, after which its feet bear nothing.
fn falls(stage: &Stage, film: &Film, body: PartId) -> bool {
    let Some((_, pose)) = film.frames.last() else { return true };
    let moved = pose[body] * stage.tree.rest[body].inverse();
    let middle = stage.bounds[body].map_or(stage.model.rig().parts[body].pivot, |bounds| bounds.middle());
    let [was, is] = [&stage.tree.rest[body], &pose[body]].map(|matrix| matrix.transform_point3(middle).y);
    (moved.matrix3 * DVec3::Y).normalize_or_zero().y < 0.7
        || !film.animation.playback.looping && is < 0.6 * was && was > 0.0
}

fn stances(stage: &Stage, film: &Film, sole: &Sole) -> Vec<Stance> {
    let rest = stage.tree.rest[sole.part];
    let period = film.animation.length_ms();
    let lowest = |matrix: &DAffine3| {
        sole.corners.iter().map(|&corner| matrix.transform_point3(corner).y).fold(f64::INFINITY, f64::min)
    };
    let floor = lowest(&rest);
    let unrest = rest.inverse();
    let frames: Vec<_> =
        film.frames.iter().map(|(time, pose)| (*time, pose[sole.part], lowest(&pose[sole.part]) - floor)).collect();
    let lift = frames.iter().map(|frame| frame.2).fold(0.0, f64::max);
    let is_lifted = |frame: &(f64, DAffine3, f64)| lift > LEAST_LIFT && frame.2 > BEARING.0.min(BEARING.1 * lift);
    let start = frames.iter().position(is_lifted).filter(|_| film.animation.playback.looping).unwrap_or(0);
    let wrapped = frames[..start].iter().map(|&(time, matrix, height)| (time + period, matrix, height));
    let cycle: Vec<_> = frames[start..].iter().copied().chain(wrapped).collect();
    let stance = |frames: &[(f64, DAffine3, f64)]| {
        let headings = headings(frames.iter().map(|frame| frame.1 * unrest));
        let mut moved = DVec3::ZERO;
        let mut last = frames[0].1;
        let moment = |(&(time_ms, matrix, height), heading): (&(f64, DAffine3, f64), &f64)| {
            // A foot may roll or swivel, so only the move that all its bearing corners share is a slide.
            let bearing =
                sole.corners.iter().filter(|&&corner| matrix.transform_point3(corner).y < floor + height + BEARING.0);
            let moves =
                bearing.map(|&corner| (matrix.transform_point3(corner) - last.transform_point3(corner)).with_y(0.0));
            moved += moves.clone().sum::<DVec3>() / moves.count().max(1) as f64;
            last = matrix;
            let tilt = libm::acos(((matrix * unrest).matrix3 * DVec3::Y).normalize_or_zero().y.clamp(-1.0, 1.0));
            Moment { time_ms, moved, tilt, heading: heading - headings[0], height }
        };
        Stance { sole: *sole, moments: frames.iter().zip(&headings).map(moment).collect() }
    };
    let is_exact = film.animation.travel.is_some() && lift > LEAST_LIFT;
    let planted = cycle.split(is_lifted).map(|frames| if is_exact { without_skims(frames) } else { frames });
    planted.filter(|frames| frames.len() > 1).map(stance).collect()
}

/// Leaves out the moments at either end in which a foot is just off the ground. A gait plants its feet more exactly.
fn without_skims(mut frames: &[(f64, DAffine3, f64)]) -> &[(f64, DAffine3, f64)] {
    const SKIMMING: f64 = 0.04;
    let is_above = |end: f64, next: f64| end > SKIMMING && end > next + 0.002;
    while matches!(frames, [first, next, ..] if is_above(first.2, next.2)) {
        frames = &frames[1..];
    }
    while matches!(frames, [.., next, last] if is_above(last.2, next.2)) {
        frames = &frames[..frames.len() - 1];
    }
    frames
}

/// How far each matrix is turned about y, counting whole turns on from the first.
fn headings(matrices: impl Iterator<Item = DAffine3>) -> Vec<f64> {
    let heading = |last: &mut f64, matrix: DAffine3| {
        let x = matrix.matrix3.x_axis;
        let z = matrix.matrix3.z_axis;
        let angle = libm::atan2(z.x - x.z, z.z + x.x);
        *last = angle + ((*last - angle) / TAU).round() * TAU;
        Some(*last)
    };
    matrices.scan(0.0, heading).collect()
}

impl Stance {
    /// How far something ranges over the stance, and the moments between which most of that happens.
    pub(super) fn range(&self, measure: impl Fn(&Moment) -> f64) -> (f64, [&Moment; 2]) {
        let values = Vec::from_iter(self.moments.iter().map(|moment| (moment.time_ms, measure(moment))));
        (spread(values.iter().map(|(_, value)| *value)), steepest(&values).map(|index| &self.moments[index]))
    }
}

/// The first and last indices of the stretch in which a value, given with its times, changes most and fastest.
pub(super) fn steepest(values: &[(f64, f64)]) -> [usize; 2] {
    let length = values.last().map_or(0.0, |last| last.0 - values[0].0).max(1.0);
    // Each millisecond costs half the mean rate, so a steady change is taken whole, and a still time is left out.
    let cost = spread(values.iter().map(|(_, value)| *value)) / length / 2.0;
    let gain =
        |[from, to]: &[usize; 2]| (values[*to].1 - values[*from].1).abs() - cost * (values[*to].0 - values[*from].0);
    let stretches = (0..values.len()).flat_map(|from| (from..values.len()).map(move |to| [from, to]));
    stretches.reduce(|a, b| if gain(&b) > gain(&a) + 1e-9 { b } else { a }).unwrap_or_default()
}

impl Sole {
    pub(super) fn middle(&self) -> DVec3 {
        self.corners[0].midpoint(self.corners[2])
    }
}
