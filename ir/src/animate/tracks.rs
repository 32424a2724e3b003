//! An animation while its keys are being generated.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::base::Order;
use crate::rig::{Animation, JointId, Keyframe, Rig, Source, Track};

#[derive(Clone)]
pub(super) struct Tracks<'a> {
    pub(super) rig: &'a Rig,
    pub(super) animation: Animation,
    track_of: FxHashMap<JointId, usize>,
    pub(super) changed: BTreeSet<JointId>,
    /// What is making keys now.
    pub(super) source: Source,
}

impl<'a> Tracks<'a> {
    pub(super) fn new(rig: &'a Rig, animation: Animation) -> Self {
        let joints = animation.tracks.iter().map(|track| track.joint).zip(0..);
        Self { rig, track_of: joints.collect(), animation, changed: BTreeSet::new(), source: Source::Author }
    }

    pub(super) fn period(&self) -> u32 {
        self.animation.length_ms() as u32
    }

    pub(super) fn loops(&self) -> bool {
        self.animation.playback.looping && self.animation.period_ms > 0
    }

    pub(super) fn keys(&self, joint: JointId) -> &[Keyframe] {
        self.track_of.get(&joint).map_or(&[], |&track| &self.animation.tracks[track].keys)
    }

    /// A joint's value, before its range is applied. At a loop's end it is the value that the loop arrives at.
    pub(super) fn value(&self, joint: JointId, time_ms: f64) -> f64 {
        let track = self.track_of.get(&joint).map(|&track| &self.animation.tracks[track]);
        track.map_or(self.rig.joints[joint].rest, |track| self.sample(track, time_ms))
    }

    /// The same for a track that need not be in the animation yet.
    pub(super) fn sample(&self, track: &Track, time_ms: f64) -> f64 {
        let period = f64::from(self.animation.period_ms);
        self.animation.sample(track, if self.loops() && time_ms == period { period * (1.0 - 1e-13) } else { time_ms })
    }

    /// Replaces a joint's keys. With none, it has no track.
    pub(super) fn set(&mut self, joint: JointId, keys: Vec<Keyframe>) {
        let tracks = &mut self.animation.tracks;
        let track = *self.track_of.entry(joint).or_insert_with(|| {
            tracks.push(Track { joint, keys: Vec::new(), source: self.source });
            tracks.len() - 1
        });
        tracks[track].keys = keys;
        // A constraint only corrects a spring's keys, which still ring.
        if (tracks[track].source, self.source) != (Source::Spring, Source::Constraint) {
            tracks[track].source = self.source;
        }
        self.changed.insert(joint);
        if tracks[track].keys.is_empty() {
            tracks.remove(track);
            self.track_of.remove(&joint);
            self.track_of.values_mut().filter(|later| **later > track).for_each(|later| *later -= 1);
        }
    }

    /// Like [`Tracks::set`], but gives no track to a joint that has none and only rests.
    pub(super) fn set_unless_resting(&mut self, joint: JointId, keys: Vec<Keyframe>) {
        if keys.len() > 1 || !self.keys(joint).is_empty() || (keys[0].value - self.rig.joints[joint].rest).abs() > 1e-5
        {
            self.set(joint, keys);
        }
    }

    /// Adds keys to a joint's. Where it already has one at the same time, the old one stays.
    pub(super) fn merge(&mut self, joint: JointId, keys: Vec<Keyframe>) {
        let mut keys = [self.keys(joint), &keys].concat();
        keys.order_by_key(|key| key.time_ms);
        keys.dedup_by_key(|key| key.time_ms);
        self.set(joint, keys);
    }

    /// Whether a loop ends with these joints posed as it starts.
    pub(super) fn closes(&self, joints: &[JointId]) -> bool {
        let returns = |&index: &JointId| {
            let joint = &self.rig.joints[index];
            let [start, end] = [0, self.period()].map(|time| joint.matrix(self.value(index, time.into())));
            start.abs_diff_eq(end, 1e-3)
        };
        self.loops() && joints.iter().all(returns)
    }
}
