//! Solved animations, kept so that a recorder's call solves only those that it has changed.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use serde::{Deserialize, Serialize};

use super::tracks::Tracks;
use crate::base::{Origin, as_word};
use crate::rig::{Interp, Joint, Keyframe};

/// The generated tracks of some animations, each under a hash of all that decided them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Memo(BTreeMap<u64, Vec<(usize, Vec<Key>)>>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Key(u32, f64, #[serde(with = "as_word")] Interp, Option<[f64; 2]>, Option<[f64; 2]>);

impl Memo {
    /// Whether it holds nothing.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Gives an animation the tracks that it had under this hash, if there are any. Their keys name no statement.
    pub(super) fn recall(&self, hash: u64, tracks: &mut Tracks) -> bool {
        let is_sound =
            |known: &&Vec<(usize, Vec<Key>)>| known.iter().all(|(joint, _)| *joint < tracks.rig.joints.len());
        let Some(known) = self.0.get(&hash).filter(is_sound) else { return false };
        let key = |&Key(time, value, interp, out_handle, in_handle): &Key| Keyframe {
            out_handle,
            in_handle,
            ..Keyframe::new(time, value, interp, Origin::default())
        };
        known.iter().for_each(|(joint, keys)| tracks.set(*joint, keys.iter().map(key).collect()));
        true
    }

    pub(super) fn keep(&mut self, hash: u64, tracks: &Tracks) {
        let key = |key: &Keyframe| Key(key.time_ms, key.value, key.interp, key.out_handle, key.in_handle);
        let changed = tracks
            .animation
            .tracks
            .iter()
            .filter_map(|track| track.joint.index)
            .filter(|joint| tracks.changed.contains(joint));
        self.0.insert(hash, changed.map(|joint| (joint, tracks.keys(joint).iter().map(key).collect())).collect());
    }
}

/// A hash of a description of what is asked for, and of the joints that bear on it, with their keys.
pub(super) fn hash(
    asked: &str,
    joints: impl Iterator<Item = usize>,
    is_solved: impl Fn(usize) -> bool,
    tracks: &Tracks,
) -> u64 {
    let mut hasher = DefaultHasher::new();
    (asked, tracks.period(), tracks.loops()).hash(&mut hasher);
    for index in joints {
        // Other animations widen a joint's range, which matters here only where it stops the joint.
        let joint = &tracks.rig.joints[index];
        let [min, max] = if is_solved(index) {
            [joint.min, joint.max]
        } else {
            tracks.crests(index).map(|crest| joint.clamp(crest))
        };
        format!("{:?}", Joint { origin: Origin::default(), min, max, ..joint.clone() }).hash(&mut hasher);
        (index, tracks.keys(index).len()).hash(&mut hasher);
        for key in tracks.keys(index) {
            let handles = [key.out_handle, key.in_handle].map(|handle| handle.map(|handle| handle.map(f64::to_bits)));
            (key.time_ms, key.value.to_bits(), key.interp as u8, handles).hash(&mut hasher);
        }
    }
    hasher.finish()
}
