//! Names that a script uses and never defines. Classic callers may do that, so `rig.json` must print them.

use std::collections::BTreeMap;

use super::{Animation, JointId, Keyframe, PartId, Rig};

#[derive(Clone, Debug, Default)]
pub(crate) struct Dangling {
    /// Each of these parts is a root.
    pub(crate) parents: BTreeMap<PartId, String>,
    /// Each of these joints moves nothing.
    pub(crate) parts: BTreeMap<JointId, String>,
}

/// Keys for a joint that does not exist.
#[derive(Clone, Debug)]
pub(crate) struct DanglingTrack {
    /// Its place among all the tracks that were written.
    pub(crate) place: usize,
    pub(crate) joint: String,
    pub(crate) keys: Vec<Keyframe>,
}

/// The name of a track's joint, that joint if it exists, and its keys.
pub(crate) type NamedTrack<'a> = (&'a str, Option<JointId>, &'a [Keyframe]);

#[doc(hidden)]
impl Rig {
    /// A part's parent as the script names it.
    pub fn parent_name(&self, part: PartId) -> Option<&str> {
        let known = self.parts[part].parent.map(|parent| &self.parts[parent].name);
        known.or(self.dangling.parents.get(&part)).map(String::as_str)
    }

    /// A joint's part as the script names it.
    pub fn part_name(&self, joint: JointId) -> &str {
        let known = self.joints[joint].part.or(self.joints[joint].governs).map(|part| &self.parts[part].name);
        known.or(self.dangling.parts.get(&joint)).map_or("", String::as_str)
    }

    /// Every track that was written or generated.
    pub fn named_tracks<'a>(&'a self, animation: &'a Animation) -> Vec<NamedTrack<'a>> {
        let known = animation.tracks.iter();
        let mut all: Vec<_> =
            known.map(|track| (self.joints[track.joint].name.as_str(), Some(track.joint), &track.keys[..])).collect();
        for track in &animation.dangling {
            all.insert(track.place.min(all.len()), (&track.joint, None, &track.keys));
        }
        all
    }
}
