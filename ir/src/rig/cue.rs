//! What an animation holds besides curves: events, frames, travel and drivers.

use glam::DVec3;

use super::{Animation, PartId};

/// The most cycles of a loop that one call collects events from.
const MOST_CYCLES: i64 = 1024;

/// A named moment of an animation, for a game to act on.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Event {
    /// When it happens.
    pub time_ms: u32,
    /// What happens.
    pub name: String,
    /// The name of the part that it concerns.
    pub part: Option<String>,
}

/// Voxels that a part can show in place of its own.
#[derive(Clone, Debug)]
pub struct Frame {
    pub name: String,
    pub part: PartId,
}

/// The moment from which a part shows a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Flip {
    pub time_ms: u32,
    pub part: PartId,
    /// The index of the frame, or `None` for the part's own voxels.
    pub frame: Option<usize>,
}

/// How a game should move a model so that its feet or wheels do not slip.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Travel {
    /// Along `direction`, in voxels a second.
    pub ground_speed: f64,
    /// A level unit vector, which is +z unless the model goes sideways.
    pub direction: DVec3,
    /// About y, in radians a second.
    pub turn_rate: f64,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct GaitFoot {
    pub(crate) part: PartId,
    /// Whether it rolls from heel to toe, or is the end of a stiff leg.
    pub(crate) is_meant_to_tilt: bool,
}

/// What a game sets an animation's time from.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Driver {
    /// The distance travelled: wheels turn once in this many voxels.
    Roll(f64),
    /// The distance travelled: one cycle covers this many voxels.
    Stride(f64),
    /// The distance from something to a point.
    Open {
        /// The point, at rest.
        position: DVec3,
        /// Within this distance, the animation is at its end.
        near: f64,
        /// Beyond this one, it is at its start.
        far: f64,
    },
}

impl Animation {
    /// The events from `from_ms` up to, but not including, `to_ms`. Times run on through the cycles of a loop.
    pub fn events_between(&self, from_ms: f64, to_ms: f64) -> impl Iterator<Item = &Event> {
        let period = if self.playback.looping { f64::from(self.period_ms) } else { 0.0 };
        let cycle = |time: f64| if period > 0.0 { (time / period).floor() as i64 } else { 0 };
        // An event at the period belongs to the end of the cycle before.
        let first = cycle(from_ms).saturating_sub(1).max(0);
        (first..=cycle(to_ms).min(first.saturating_add(MOST_CYCLES))).flat_map(move |cycle| {
            let is_crossed =
                move |event: &&Event| (from_ms..to_ms).contains(&(cycle as f64 * period + f64::from(event.time_ms)));
            self.events.iter().filter(is_crossed)
        })
    }

    /// The frame that a part shows at a time, unless it shows its own voxels.
    pub fn frame_at(&self, part: PartId, time_ms: f64) -> Option<usize> {
        let loops = self.playback.looping && self.period_ms > 0;
        let time = if loops { time_ms.rem_euclid(self.period_ms.into()) } else { time_ms };
        self.flips.iter().rfind(|flip| flip.part == part && f64::from(flip.time_ms) <= time)?.frame
    }

    /// The time that its driver gives for a distance, if it has one.
    pub fn driven_time_ms(&self, distance: f64) -> Option<f64> {
        let share = match self.driver? {
            Driver::Roll(cycle) | Driver::Stride(cycle) => (distance / cycle).rem_euclid(1.0),
            Driver::Open { near, .. } if distance <= near => 1.0,
            Driver::Open { near, far, .. } => ((far - distance) / (far - near)).max(0.0),
        };
        Some(share * self.length_ms())
    }
}
