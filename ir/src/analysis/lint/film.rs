//! A clip as its poses at many moments, which the lints on motion share.

use glam::{DAffine3, DVec3};

use crate::analysis::contact::Reach;
use crate::animate::Tree;
use crate::base::{Order, Origin};
use crate::geometry::Bounds;
use crate::program::Model;
use crate::rig::{Animation, Joint, PartId, Rig, Track};

/// Evenly spaced moments to begin with, the most keys that are added to them, and the most moments in all.
const MOMENTS: [usize; 3] = [32, 32, 160];
/// How far a part may go between two moments before one is put between them, in voxels.
const LONGEST_MOVE: f64 = 2.0;

pub(super) struct Film<'a> {
    pub(super) rig: &'a Rig,
    pub(super) index: usize,
    pub(super) animation: &'a Animation,
    /// Rising times up to the end, each with every part's matrix.
    pub(super) frames: Vec<(f64, Vec<DAffine3>)>,
    /// For each part, the nearest one at or above it whose joints the clip keys. Parts with the same one move as one.
    pub(super) movers: Vec<Option<PartId>>,
}

/// The joint that does most to make a fault.
pub(super) struct Culprit<'a> {
    pub(super) joint: &'a Joint,
    /// Its key that has most to do with that moment.
    pub(super) key: &'a Origin,
    /// The other joints that play a large part, with their keys.
    pub(super) others: Vec<(&'a Joint, &'a Origin)>,
}

impl<'a> Film<'a> {
    /// `bounds` are the parts', and `unit` is the smallest length that shows on a model of this size.
    pub(super) fn of(model: &'a Model, index: usize, bounds: &[Option<Bounds>], unit: f64) -> Self {
        let rig = model.rig();
        let animation = &model.rig().animations[index];
        // A loop's end is its start, so we stop a millisecond before it.
        let end = animation.length_ms() - f64::from(u8::from(animation.playback.looping));
        let mut keyed: Vec<_> = animation.tracks.iter().flat_map(|track| &track.keys).map(|key| key.time_ms).collect();
        keyed.sort_unstable();
        keyed.dedup();
        let keyed = keyed.iter().step_by(keyed.len().div_ceil(MOMENTS[1]).max(1)).map(|&time| f64::from(time));
        let even = (0..=MOMENTS[0]).map(|step| (animation.length_ms() * step as f64 / MOMENTS[0] as f64).round());
        let mut times: Vec<_> =
            even.chain(keyed).chain(sharp_turns(animation)).map(|time| time.min(end).max(0.0)).collect();
        times.sort_by(f64::total_cmp);
        times.dedup();
        let frame = |time: f64| (time, rig.pose_at(animation, time));
        let mut film = Self {
            rig,
            index,
            animation,
            frames: times.into_iter().map(frame).collect(),
            movers: vec![None; rig.parts.len()],
        };
        loop {
            let width = |pair: &[(f64, Vec<DAffine3>)]| {
                let moves = bounds
                    .iter()
                    .zip(pair[0].1.iter().zip(&pair[1].1))
                    .filter_map(|(own, (a, b))| Some(furthest_move(&(*own)?, a, b)));
                (
                    if pair[1].0 - pair[0].0 >= 2.0 { moves.fold(0.0, f64::max) } else { 0.0 },
                    pair[0].0.midpoint(pair[1].0).round(),
                )
            };
            let mut gaps: Vec<_> =
                film.frames.windows(2).map(width).filter(|(width, _)| *width > LONGEST_MOVE * unit).collect();
            gaps.order_by(|a, b| b.0.total_cmp(&a.0));
            // The widest are halved again before those that are less than half as wide.
            let (Some(&(widest, _)), room @ 1..) = (gaps.first(), MOMENTS[2].saturating_sub(film.frames.len())) else {
                break;
            };
            film.frames.extend(
                gaps.into_iter().take_while(|(width, _)| *width > widest / 2.5).take(room).map(|(_, time)| frame(time)),
            );
            film.frames.order_by(|a, b| a.0.total_cmp(&b.0));
        }
        rig.driven(animation).filter_map(|(_, joint)| joint.part).for_each(|part| film.movers[part] = Some(part));
        for part in rig.parents_first() {
            film.movers[part] = film.movers[part].or(rig.parts[part].parent.and_then(|parent| film.movers[parent]));
        }
        film
    }

    /// The box around all that a part passes through.
    pub(super) fn sweep(&self, part: PartId, bounds: &Bounds) -> Option<Reach> {
        self.frames.iter().map(|(_, pose)| Reach::of(bounds, &pose[part])).reduce(Reach::union)
    }

    /// Whether the clip ever shows another frame in place of a part's own voxels.
    pub(super) fn flips(&self, part: PartId) -> bool {
        self.animation.flips.iter().any(|flip| flip.part == part)
    }

    /// Among the keyed joints that move one part against another or against the ground, the one whose return to rest
    /// would do most to lessen a `fault`. That is measured from the first part's matrix in the other's space.
    pub(super) fn culprit(
        &self,
        tree: &Tree,
        (part, other): (PartId, Option<PartId>),
        time: f64,
        fault: impl Fn(&DAffine3) -> f64,
    ) -> Option<Culprit<'a>> {
        const MOST_TRIED: usize = 48;
        let rig = self.rig;
        let paths = tree.paths_between(part, other);
        let mut values = self.rig.values_at(self.animation, time);
        let measure = |values: &[f64]| {
            let [own, other] = paths.each_ref().map(|path| {
                path.iter().fold(DAffine3::IDENTITY, |matrix, &joint| matrix * rig.joints[joint].matrix(values[joint]))
            });
            fault(&(other.inverse() * own))
        };
        let full = measure(&values);
        let mut blamed = Vec::new();
        let is_on_path = |(track, _): &(&Track, &Joint)| paths.iter().any(|path| path.contains(&track.joint));
        for (track, joint) in rig.driven(self.animation).filter(is_on_path).take(MOST_TRIED) {
            let index = track.joint;
            let value = values[index];
            values[index] = joint.rest;
            // Of the keys on either side, the one that is further from rest has led it here.
            let next = track.keys.partition_point(|key| f64::from(key.time_ms) < time).min(track.keys.len() - 1);
            let last = if f64::from(track.keys[next].time_ms) == time { next } else { next.saturating_sub(1) };
            let way = |at: usize| (track.keys[at].value - joint.rest) * (value - joint.rest).signum();
            blamed.push((
                full - measure(&values),
                joint,
                &track.keys[if way(last) > way(next) { last } else { next }].origin,
            ));
            values[index] = value;
        }
        blamed.order_by(|a, b| b.0.total_cmp(&a.0));
        let (&(most, joint, key), others) = blamed.split_first()?;
        let others = others.iter().filter(|(share, ..)| *share > (most / 3.0).max(0.0)).take(3);
        Some(Culprit { joint, key, others: others.map(|&(_, joint, key)| (joint, key)).collect() })
    }
}

/// The times of the keys at which a track turns back most sharply. Faults are at their worst there.
fn sharp_turns(animation: &Animation) -> Vec<f64> {
    let turns = animation.tracks.iter().flat_map(|track| track.keys.windows(3)).map(|keys| {
        let [before, after] = [0, 2].map(|other| keys[1].value - keys[other].value);
        (if before * after > 0.0 { before.abs().min(after.abs()) } else { 0.0 }, keys[1].time_ms)
    });
    let mut turns: Vec<_> = turns.filter(|(depth, _)| *depth > 0.05).collect();
    turns.order_by(|a, b| b.0.total_cmp(&a.0));
    turns.into_iter().take(MOMENTS[1] / 2).map(|(_, time)| f64::from(time)).collect()
}

/// A bound on how far any point of a box moves between two poses.
pub(super) fn furthest_move(bounds: &Bounds, from: &DAffine3, to: &DAffine3) -> f64 {
    let half = crate::geometry::point(bounds.size()) / 2.0;
    let moved: DVec3 = to.transform_point3(bounds.middle()) - from.transform_point3(bounds.middle());
    (moved.abs() + (to.matrix3 - from.matrix3).abs() * half).length()
}
