//! Which clips replace each other, and which can play together.
//!
//! An engine leaves a node as the last clip set it, and averages clips that set the same node. So each clip keys all
//! that its layer moves, and nothing that only other layers move.

use std::collections::{BTreeMap, BTreeSet};

use vxs_ir::{Diagnostic, DisjointSets, JointId, limits};

use super::clip::Clip;
use super::tracks::{Target, Track, Tracks};

/// The most channels in a file, over all its clips.
const MOST_CHANNELS: usize = 1_000_000;

/// Adds a track at rest for all that a clip's layer moves and it does not. Returns the name of each clip's layer.
pub(super) fn complete(clips: &[Clip], tracks: &mut Tracks) -> Result<Vec<String>, Diagnostic> {
    let firsts = first_of_each_layer(clips, &tracks.of_clips);
    let mut moved = BTreeMap::<usize, BTreeSet<Target>>::new();
    for (&first, own) in firsts.iter().zip(&tracks.of_clips) {
        moved.entry(first).or_default().extend(own.iter().map(|track| track.target));
    }
    // A T-pose differs from the rest pose, and some clip must take it there.
    let unclaimed = |target: &&Target| moved.values().all(|targets| !targets.contains(target));
    let unclaimed: Vec<_> = tracks.away_from_rest.iter().filter(unclaimed).copied().collect();
    moved.values_mut().for_each(|targets| targets.extend(&unclaimed));
    if firsts.iter().map(|first| moved[first].len()).sum::<usize>() > MOST_CHANNELS {
        let limit = format!("{} channels", limits::grouped(MOST_CHANNELS as u64));
        let hint = "each clip keys all that its layer moves: export fewer clips, or part them with `layer`";
        return Err(limits::exceeded("the clips are too large", limit).with_hint(hint));
    }
    for ((clip, first), own) in clips.iter().zip(&firsts).zip(&mut tracks.of_clips) {
        let keyed: BTreeSet<_> = own.iter().map(|track| track.target).collect();
        let still = moved[first].difference(&keyed);
        own.extend(still.map(|target| Track::holding(*target, tracks.at_rest[target], clip.seconds)));
    }
    let name = |first: usize| clips[first].animation.layer.as_ref().unwrap_or(&clips[first].animation.name).clone();
    Ok(firsts.into_iter().map(name).collect())
}

/// For each clip, the index of the first clip of its layer.
fn first_of_each_layer(clips: &[Clip], tracks: &[Vec<Track>]) -> Vec<usize> {
    #[derive(PartialEq, Eq, PartialOrd, Ord)]
    enum Shared<'a> {
        Name(&'a str),
        Joint(JointId),
        /// With one node for each part, several joints make one track.
        Track(Target),
        Glow(vxs_ir::PartId),
    }
    let mut layers = DisjointSets::new(clips.len());
    let mut firsts = BTreeMap::new();
    for (nth, (clip, tracks)) in clips.iter().zip(tracks).enumerate() {
        let mut share = |shared| layers.join(nth, *firsts.entry(shared).or_insert(nth));
        match &clip.animation.layer {
            Some(name) => share(Shared::Name(name)),
            None => {
                clip.channels.iter().for_each(|channel| share(Shared::Joint(channel.joint)));
                clip.glows.iter().for_each(|(part, _)| share(Shared::Glow(*part)));
                tracks.iter().for_each(|track| share(Shared::Track(track.target)));
            }
        }
    }
    (0..clips.len()).map(|nth| layers.name(nth)).collect()
}
