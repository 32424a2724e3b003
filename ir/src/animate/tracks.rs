//! An animation while its keys are being generated, and the moments at which to look at it.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::base::{Diagnostic, limits};
use crate::rig::{Animation, Interp, JointKind, Keyframe, Link, Rig, Track};

/// The most moments at which one animation is solved.
const MOST_MOMENTS: usize = 200_000;
/// The most that a joint turns from one moment to the next, in radians.
pub(super) const WIDEST_TURN: f64 = 0.2;

#[derive(Clone)]
pub(super) struct Tracks<'a> {
    pub(super) rig: &'a Rig,
    pub(super) animation: Animation,
    track_of: FxHashMap<usize, usize>,
    /// The joints whose keys have been replaced.
    pub(super) changed: BTreeSet<usize>,
}

/// Rising times from 0 to the period, close enough together to follow some joints.
pub(super) struct Moments {
    pub(super) times: Vec<u32>,
    /// The times at which something jumps. The millisecond before each is among `times` too.
    pub(super) jumps: BTreeSet<u32>,
}

impl<'a> Tracks<'a> {
    pub(super) fn new(rig: &'a Rig, animation: Animation) -> Self {
        let joints = animation.tracks.iter().zip(0..).filter_map(|(track, index)| Some((track.joint.index?, index)));
        Self { rig, track_of: joints.collect(), animation, changed: BTreeSet::new() }
    }

    pub(super) fn period(&self) -> u32 {
        self.animation.length_ms() as u32
    }

    pub(super) fn loops(&self) -> bool {
        self.animation.playback.looping && self.animation.period_ms > 0
    }

    pub(super) fn keys(&self, joint: usize) -> &[Keyframe] {
        self.track_of.get(&joint).map_or(&[], |&track| &self.animation.tracks[track].keys)
    }

    /// A joint's value, before its range is applied. At a loop's end it is the value that the loop arrives at.
    pub(super) fn value(&self, joint: usize, time_ms: f64) -> f64 {
        let track = self.track_of.get(&joint).map(|&track| &self.animation.tracks[track]);
        track.map_or(self.rig.joints[joint].rest, |track| self.sample(track, time_ms))
    }

    /// The same for a track that need not be in the animation yet.
    pub(super) fn sample(&self, track: &Track, time_ms: f64) -> f64 {
        let period = f64::from(self.animation.period_ms);
        self.animation.sample(track, if self.loops() && time_ms == period { period * (1.0 - 1e-13) } else { time_ms })
    }

    /// Replaces a joint's keys. With none, it has no track.
    pub(super) fn set(&mut self, joint: usize, keys: Vec<Keyframe>) {
        let tracks = &mut self.animation.tracks;
        let track = *self.track_of.entry(joint).or_insert_with(|| {
            tracks.push(Track { joint: Link::to(&self.rig.joints[joint].name, joint), keys: Vec::new() });
            tracks.len() - 1
        });
        tracks[track].keys = keys;
        self.changed.insert(joint);
        if tracks[track].keys.is_empty() {
            tracks.remove(track);
            self.track_of.remove(&joint);
            self.track_of.values_mut().filter(|later| **later > track).for_each(|later| *later -= 1);
        }
    }

    /// Adds keys to a joint's. Where it already has one at the same time, the old one stays.
    pub(super) fn merge(&mut self, joint: usize, keys: Vec<Keyframe>) {
        let mut keys = [self.keys(joint), &keys].concat();
        keys.sort_by_key(|key| key.time_ms);
        keys.dedup_by_key(|key| key.time_ms);
        self.set(joint, keys);
    }

    /// Whether a loop ends with these joints posed as it starts.
    pub(super) fn closes(&self, joints: &[usize]) -> bool {
        let returns = |&index: &usize| {
            let joint = &self.rig.joints[index];
            let [start, end] = [0, self.period()].map(|time| joint.matrix(self.value(index, time.into())));
            start.abs_diff_eq(end, 1e-3)
        };
        self.loops() && joints.iter().all(returns)
    }

    /// The moments for these joints: about `step_ms` apart, at each of their keys, and at those of `wanted`. If nothing
    /// moves or is wanted, there is only the first.
    pub(super) fn moments(&self, joints: &[usize], step_ms: f64, mut wanted: Moments) -> Result<Moments, Diagnostic> {
        /// A long clip gets no more evenly spaced moments than one of this length.
        const LONGEST_MS: f64 = 10_000.0;
        const FEWEST: f64 = 16.0;
        let moving: Vec<_> = joints.iter().copied().filter(|&joint| self.keys(joint).len() > 1).collect();
        let (period, Moments { times, jumps }) = (self.period(), &mut wanted);
        if moving.is_empty() && times.is_empty() && jumps.is_empty() {
            times.push(0);
            return Ok(wanted);
        }
        for keys in moving.iter().map(|&joint| self.keys(joint)) {
            times.extend(keys.iter().map(|key| key.time_ms));
            let steps =
                keys.windows(2).filter(|pair| pair[0].interp == Interp::Constant && pair[0].value != pair[1].value);
            jumps.extend(steps.map(|pair| pair[1].time_ms).filter(|&time| time < period || !self.loops()));
        }
        jumps.retain(|time| (1..=period).contains(time));
        let count = (f64::from(period).min(LONGEST_MS) / step_ms).ceil().max(FEWEST) as u32;
        times.extend((0..=count).map(|step| (f64::from(period) * f64::from(step) / f64::from(count)).round() as u32));
        times.extend(jumps.iter().flat_map(|&time| [time - 1, time]));
        times.retain(|&time| time <= period);
        times.sort_unstable();
        times.dedup();
        *times = self.subdivided(times, &moving)?;
        Ok(wanted)
    }

    /// Adds times wherever a joint turns quickly, so that no turn goes unseen.
    fn subdivided(&self, times: &[u32], joints: &[usize]) -> Result<Vec<u32>, Diagnostic> {
        let mut turns = vec![0.0f64; times.len()];
        for &index in joints.iter().filter(|&&joint| self.rig.joints[joint].kind == JointKind::Rotation) {
            let (joint, mut last) = (&self.rig.joints[index], None);
            for (turn, &time) in turns.iter_mut().zip(times) {
                let value = joint.clamp(self.value(index, time.into()));
                *turn = turn.max((value - last.replace(value).unwrap_or(value)).abs());
            }
        }
        let mut finer = vec![times[0]];
        for (ends, turn) in times.windows(2).zip(&turns[1..]) {
            let length = u64::from(ends[1] - ends[0]);
            let count = ((turn / WIDEST_TURN).ceil() as u64).clamp(1, length);
            if finer.len() as u64 + count > MOST_MOMENTS as u64 {
                let what = format!("`{}` moves too much to be solved", self.animation.name);
                return Err(limits::exceeded(&what, format!("{} moments", limits::grouped(MOST_MOMENTS as u64))));
            }
            finer.extend((1..=count).map(|step| ends[0] + (length * step / count) as u32));
        }
        Ok(finer)
    }
}

impl Moments {
    pub(super) fn none() -> Self {
        Self { times: Vec::new(), jumps: BTreeSet::new() }
    }
}
