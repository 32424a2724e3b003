//! Baked poses that a game is likely to want again.

use std::collections::BTreeMap;
use std::f64::consts::TAU;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Baked, Baker, Baking};
use crate::base::{Code, Diagnostic};
use crate::program::Model;

/// An animation's index, a frame and a heading.
type Key = (usize, u32, u32);

/// Bakes poses on demand, and keeps the most recently used within a budget.
pub struct PoseCache<'a> {
    baker: Baker<'a>,
    frames_per_second: u32,
    headings: u32,
    most_bytes: u64,
    bytes: u64,
    /// Each pose, with the value of `uses` when it was last used.
    poses: FxHashMap<Key, (Arc<Baked>, u64)>,
    by_age: BTreeMap<u64, Key>,
    uses: u64,
}

impl<'a> PoseCache<'a> {
    /// An empty cache. It rounds times down to frames, and headings to the nearest of `headings` steps in a turn.
    pub fn new(model: &'a Model, frames_per_second: u32, headings: u32, most_bytes: u64) -> Result<Self, Diagnostic> {
        let baker = Baker::new(model)?;
        let headings = headings.max(1);
        Ok(Self {
            baker,
            frames_per_second,
            headings,
            most_bytes,
            bytes: 0,
            poses: Default::default(),
            by_age: Default::default(),
            uses: 0,
        })
    }

    /// The pose at a time of the animation with this name, turned about y by `heading` radians.
    pub fn get(&mut self, animation: &str, time_ms: f64, heading: f64) -> Result<Arc<Baked>, Diagnostic> {
        let clips = &self.baker.model.rig().animations;
        let index = clips.iter().position(|clip| clip.name == animation);
        let index = index
            .ok_or_else(|| Code::UndefinedAnimation.error(format!("there is no animation called `{animation}`")))?;
        let clip = &clips[index];
        let headings = f64::from(self.headings);
        let (count, step) = Baking::spacing(clip, self.frames_per_second);
        let frame = (time_ms / step).floor();
        let frame =
            if clip.playback.looping { frame.rem_euclid(count.into()) as u32 } else { (frame as u32).min(count - 1) };
        let key = (index, frame, (heading / TAU * headings).round().rem_euclid(headings) as u32);
        let pose = match self.poses.get(&key) {
            Some((pose, used)) => {
                self.by_age.remove(used);
                pose.clone()
            }
            None => {
                let pose = self.baker.bake_at(clip, f64::from(frame) * step, TAU * f64::from(key.2) / headings)?;
                self.bytes += Self::bytes_of(&pose);
                Arc::new(pose)
            }
        };
        self.uses += 1;
        self.poses.insert(key, (pose.clone(), self.uses));
        self.by_age.insert(self.uses, key);
        while self.bytes > self.most_bytes
            && let Some((_, oldest)) = self.by_age.pop_first()
        {
            self.bytes -= self.poses.remove(&oldest).map_or(0, |(pose, _)| Self::bytes_of(&pose));
        }
        Ok(pose)
    }

    /// About the memory that the kept poses take, which is never more than the budget.
    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    fn bytes_of(pose: &Baked) -> u64 {
        pose.grid.bytes() + 256
    }
}
