//! The clips that can be judged against the ground, each with its gait.

use glam::Vec3Swizzles;

use super::linter::Linter;
use crate::analysis::footfalls::{Foot, FootFinder, MeasuredGait};
use crate::base::Origin;
use crate::program::Model;
use crate::rig::{Animation, Joint, JointKind, Rig, Track};

/// The most part and joint matrices that we compute for all the clips.
const MOST_MATRICES: usize = 4_000_000;

pub(super) struct Clips<'a> {
    pub(super) finder: FootFinder<'a>,
    /// The clips whose root does not drift. Feet that move with a drifting root say nothing about a walk.
    pub(super) in_place: Vec<Clip<'a>>,
    /// Whether every clip was measured within the work limit.
    pub(super) is_complete: bool,
}

pub(super) struct Clip<'a> {
    pub(super) animation: &'a Animation,
    pub(super) gait: Option<MeasuredGait>,
}

impl<'a> Clips<'a> {
    /// `None` if no clip moves a joint.
    pub(super) fn of(model: &'a Model) -> Option<Self> {
        let rig = model.rig();
        let plays = |animation: &&Animation| animation.period_ms > 0 && !animation.tracks.is_empty();
        let count = Some(rig.animations.iter().filter(plays).count()).filter(|&count| count > 0)?;
        let (finder, affordable) =
            (FootFinder::of(model), MOST_MATRICES / (150 * (rig.parts.len() + rig.joints.len())).max(1));
        let judged = rig.animations.iter().filter(plays).take(affordable);
        let in_place = judged.filter(|animation| drifts(rig, animation).next().is_none());
        let in_place = in_place.map(|animation| Clip { animation, gait: finder.gait(animation) }).collect();
        Some(Self { finder, in_place, is_complete: count <= affordable })
    }
}

impl Clip<'_> {
    /// Whether `add-gait` was asked for a backward walk.
    pub(super) fn is_meant_backward(&self) -> bool {
        self.animation.travel.is_some_and(|travel| travel.ground_speed < 0.0)
    }

    /// A foot that travels forward while planted, if most do. Feet that disagree are turning on the spot.
    pub(super) fn backward_foot(&self) -> Option<&Foot> {
        let feet = &self.gait.as_ref()?.feet;
        let mut backward = feet.iter().filter(|foot| foot.lift < -Foot::LEAST_LIFT);
        (3 * backward.clone().count() > 2 * feet.len()).then(|| backward.next())?
    }
}

/// Calls `check` with each foot of each forward walk.
pub(super) fn for_each_foot(
    linter: &mut Linter,
    check: fn(&mut Linter, &Animation, &MeasuredGait, &Foot),
) -> Option<()> {
    let Some(clips) = linter.clips().filter(|_| linter.has_voxels()) else { return Some(()) };
    for clip in clips.in_place.iter().filter(|clip| !clip.is_meant_backward() && clip.backward_foot().is_none()) {
        if let Some(gait) = &clip.gait {
            gait.feet.iter().for_each(|foot| check(linter, clip.animation, gait, foot));
        }
    }
    clips.is_complete.then_some(())
}

/// Whether a foot leaves the ground at all. One that does not has no stance to judge.
pub(super) fn is_lifted(foot: &Foot) -> bool {
    foot.lift.abs() > Foot::LEAST_LIFT
}

/// Each track of a loop that carries a root along the ground, with its joint and how far it goes.
pub(super) fn drifts<'a>(rig: &'a Rig, animation: &'a Animation) -> impl Iterator<Item = (&'a Track, &'a Joint, f64)> {
    let is_root = |part: usize| rig.parts[part].parent_index().is_none();
    let slides_root =
        move |joint: &Joint| joint.kind == JointKind::Translation && joint.part.index.is_some_and(is_root);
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
    part: usize,
    time: f64,
    is_nearest_part: bool,
) -> &'a Origin {
    let tracks: Vec<_> = rig
        .lineage(part)
        .flat_map(|part| rig.driven(animation).filter(move |(_, joint)| joint.part.index == Some(part)))
        .collect();
    // A stride comes from a turn about x or a slide along z, not from the bob of the body.
    let strides = |joint: &Joint| joint.axis.index() == if joint.kind == JointKind::Rotation { 0 } else { 2 };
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
