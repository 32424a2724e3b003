//! What the feet do in each clip.

use glam::Vec3Swizzles;
use rayon::prelude::*;

use super::film::Film;
use super::stage::Stage;
use super::stances::{Footwork, soles};
use crate::analysis::footfalls::{Foot, FootFinder, MeasuredGait};
use crate::base::Origin;
use crate::rig::{Animation, Joint, JointKind, PartId, Rig, Track};

pub(super) struct Clips<'a> {
    pub(super) finder: FootFinder<'a>,
    /// One for each film of the stage.
    pub(super) all: Vec<Clip<'a>>,
    pub(super) has_feet: bool,
}

pub(super) struct Clip<'a> {
    pub(super) index: usize,
    pub(super) animation: &'a Animation,
    /// Its walk along z, if it is one.
    pub(super) gait: Option<MeasuredGait>,
    pub(super) footwork: Footwork,
}

impl<'a> Clips<'a> {
    pub(super) fn of(stage: &Stage<'a>) -> Self {
        let finder = FootFinder::of(stage.model);
        // Feet that move with a drifting root say nothing about a walk.
        let is_in_place = |film: &Film| drifts(film.rig, film.animation).next().is_none();
        let gaits: Vec<_> =
            stage.films.par_iter().map(|film| finder.gait(film.animation).filter(|_| is_in_place(film))).collect();
        let soles = soles(stage, &finder, gaits.iter().flatten());
        let clip = |(film, gait): (&Film<'a>, Option<MeasuredGait>)| {
            let footwork = Footwork::of(stage, film, if is_in_place(film) { &soles } else { &[] }, gait.as_ref());
            Clip { index: film.index, animation: film.animation, gait, footwork }
        };
        Self { all: stage.films.iter().zip(gaits).map(clip).collect(), has_feet: !soles.is_empty(), finder }
    }

    pub(super) fn of_film(&self, film: &Film) -> &Clip<'a> {
        &self.all[self.all.partition_point(|clip| clip.index < film.index)]
    }
}

impl Clip<'_> {
    pub(super) fn is_meant_backward(&self) -> bool {
        self.animation.travel.is_some_and(|travel| travel.ground_speed < 0.0)
    }

    /// A time of a stance, which may be past a loop's end, as a time of the animation.
    pub(super) fn within(&self, time_ms: f64) -> f64 {
        if self.animation.playback.looping { time_ms % self.animation.length_ms() } else { time_ms }
    }

    /// The middle of a stretch of a stance, and the words for that stretch.
    pub(super) fn during(&self, [from, to]: [f64; 2]) -> (f64, String) {
        // A loop's film stops a millisecond before its end.
        let is_end = self.animation.playback.looping
            && (self.within(to) + 1.0 >= self.animation.length_ms() || self.within(to) == 0.0);
        let end = if is_end { self.animation.length_ms() } else { self.within(to) };
        let words = format!("from {:.0} to {end:.0} ms of `{}`", self.within(from), self.animation.name);
        (self.within(from.midpoint(to).round()), words)
    }

    pub(super) fn is_forward_walk(&self) -> bool {
        self.gait.is_some() && !self.is_meant_backward() && self.backward_foot().is_none()
    }

    /// Whether a part is one of the feet that stride in its walk.
    pub(super) fn strides_with(&self, part: PartId) -> bool {
        self.gait.iter().flat_map(|gait| &gait.feet).any(|foot| foot.part == part)
    }

    pub(super) fn is_meant_to_tilt(&self, part: PartId) -> bool {
        self.animation.feet.iter().any(|foot| foot.part == part && foot.is_meant_to_tilt)
    }

    /// A foot that travels forward while planted, if most do. Feet that disagree are turning on the spot.
    pub(super) fn backward_foot(&self) -> Option<&Foot> {
        let feet = &self.gait.as_ref()?.feet;
        let mut backward = feet.iter().filter(|foot| foot.lift < -Foot::LEAST_LIFT);
        (3 * backward.clone().count() > 2 * feet.len()).then(|| backward.next())?
    }
}

/// Whether a foot leaves the ground at all. One that does not has no stance to judge.
pub(super) fn is_lifted(foot: &Foot) -> bool {
    foot.lift.abs() > Foot::LEAST_LIFT
}

/// Each track of a loop that carries a root along the ground, with its joint and how far it goes.
pub(super) fn drifts<'a>(rig: &'a Rig, animation: &'a Animation) -> impl Iterator<Item = (&'a Track, &'a Joint, f64)> {
    let is_root = |part: PartId| rig.parts[part].parent.is_none();
    let slides_root = move |joint: &Joint| joint.kind == JointKind::Translation && joint.part.is_some_and(is_root);
    let loops = animation.playback.looping && animation.period_ms > 0;
    rig.driven(animation).filter(move |(_, joint)| loops && slides_root(joint)).filter_map(|(track, joint)| {
        let [start, end] =
            [0.0, f64::from(animation.period_ms) - 1e-6].map(|time| joint.clamp(animation.sample(track, time)));
        let distance = (joint.direction() * (end - start)).xz().length();
        (distance > 0.5).then_some((track, joint, distance))
    })
}

/// The key to blame for a part's place at a time. With `is_nearest_part` it is on the joint nearest the part, and
/// otherwise on the hip.
pub(super) fn key_moving<'a>(
    rig: &'a Rig,
    animation: &'a Animation,
    part: PartId,
    time: f64,
    is_nearest_part: bool,
) -> &'a Origin {
    let tracks: Vec<_> = rig
        .lineage(part)
        .flat_map(|part| rig.driven(animation).filter(move |(_, joint)| joint.part == Some(part)))
        .collect();
    // A stride comes from a turn about x or a slide along z, not from the bob of the body.
    let strides = |joint: &Joint| joint.axis.index() == if joint.kind == JointKind::Rotation { 0 } else { 2 };
    let hip = tracks.iter().rfind(|(_, joint)| {
        !is_nearest_part && strides(joint) && joint.part.is_some_and(|part| rig.parts[part].parent.is_some())
    });
    let key = hip
        .or(tracks.first())
        .and_then(|(track, _)| track.keys.iter().min_by_key(|key| key.time_ms.abs_diff(time as u32)));
    key.map_or(&animation.origin, |key| &key.origin)
}
