//! Solved animations, kept so that a recorder's call solves only those that it has changed.
//!
//! An entry's hash covers everything that the solvers can see: the whole rig, and every track of the animation. So no
//! change to a solver can make an entry stale.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use serde::{Deserialize, Serialize};

use super::spring::Outlines;
use super::tracks::Tracks;
use crate::base::{Origin, as_word};
use crate::rig::{Animation, Interp, Joint, JointId, Keyframe, PartId, Rig, Source, Track};

/// Some animations as they were solved, each under a hash of all that decided it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Memo(BTreeMap<u64, Entry>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Entry {
    /// Every track in order.
    tracks: Vec<Kept>,
    /// The work that solving took, which counts against the limit again.
    steps: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Kept(JointId, #[serde(with = "as_word")] Source, Vec<Key>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Key(u32, f64, #[serde(with = "as_word")] Interp, Option<[f64; 2]>, Option<[f64; 2]>);

impl Memo {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Gives an animation the tracks that it had under this hash, and returns their cost. Their keys name no statement.
    pub(super) fn recall(&self, hash: u64, tracks: &mut Tracks) -> Option<u64> {
        let entry = self.0.get(&hash)?;
        let key = |&Key(time, value, interp, out_handle, in_handle): &Key| Keyframe {
            out_handle,
            in_handle,
            ..Keyframe::new(time, value, interp, Origin::default())
        };
        let rig = tracks.rig;
        let track = |Kept(joint, source, keys): &Kept| Track {
            joint: *joint,
            keys: keys.iter().map(key).collect(),
            source: *source,
        };
        let tracks_now = entry.tracks.iter().map(track).collect();
        *tracks = Tracks::new(rig, Animation { tracks: tracks_now, ..tracks.animation.clone() });
        Some(entry.steps)
    }

    pub(super) fn keep(&mut self, hash: u64, tracks: &Tracks, steps: u64) {
        let key = |key: &Keyframe| Key(key.time_ms, key.value, key.interp, key.out_handle, key.in_handle);
        let track = |track: &Track| Kept(track.joint, track.source, track.keys.iter().map(key).collect());
        self.0.insert(hash, Entry { tracks: tracks.animation.tracks.iter().map(track).collect(), steps });
    }
}

pub(super) fn hash_of_rig(rig: &Rig, outlines: &Outlines) -> u64 {
    let mut hasher = DefaultHasher::new();
    for (index, part) in PartId::enumerate(&rig.parts) {
        (&part.name, part.parent).hash(&mut hasher);
        let points = [&part.pivot].into_iter().chain(outlines.get(&index).into_iter().flatten());
        points.for_each(|point| point.to_array().map(f64::to_bits).hash(&mut hasher));
    }
    for joint in &rig.joints {
        format!("{:?}", Joint { origin: Origin::default(), ..joint.clone() }).hash(&mut hasher);
    }
    hasher.finish()
}

/// `asked` describes the animation's gaits, springs and constraints.
pub(super) fn hash(of_rig: u64, asked: &str, tracks: &Tracks) -> u64 {
    let mut hasher = DefaultHasher::new();
    (of_rig, asked, tracks.animation.period_ms, tracks.animation.playback.looping).hash(&mut hasher);
    for track in &tracks.animation.tracks {
        (track.joint, track.keys.len()).hash(&mut hasher);
        for key in &track.keys {
            let handles = [key.out_handle, key.in_handle].map(|handle| handle.map(|handle| handle.map(f64::to_bits)));
            (key.time_ms, key.value.to_bits(), key.interp as u8, handles).hash(&mut hasher);
        }
    }
    hasher.finish()
}
