//! The tracks of a rig, with what the lints on keys and loops ask of them.

use std::f64::consts::TAU;

use super::findings::About;
use crate::base::Diagnostic;
use crate::rig::{Animation, Joint, Keyframe, Rig, Track};

pub(super) struct Curve<'a> {
    /// The animation's index.
    index: usize,
    pub(super) animation: &'a Animation,
    pub(super) track: &'a Track,
    pub(super) joint: &'a Joint,
}

/// Every track whose joint exists.
pub(super) fn curves(rig: &Rig) -> impl Iterator<Item = Curve<'_>> {
    rig.animations.iter().enumerate().flat_map(|(index, animation)| {
        rig.driven(animation).map(move |(track, joint)| Curve { index, animation, track, joint })
    })
}

impl<'a> Curve<'a> {
    pub(super) fn about(&self) -> About {
        About { joints: vec![self.track.joint], animation: Some(self.index), ..About::default() }
    }

    /// The length of the segment that leaves a key, if one does.
    pub(super) fn length_after(&self, index: usize) -> Option<f64> {
        let keys = &self.track.keys;
        let closes = self.animation.playback.looping && self.track.keys.len() > 1;
        let end = keys.get(index + 1).map(|next| next.time_ms).or(closes.then_some(self.animation.period_ms))?;
        end.checked_sub(keys[index].time_ms).filter(|&length| length > 0).map(f64::from)
    }

    pub(super) fn handles(&self, index: usize) -> impl Iterator<Item = Handle> + use<> {
        let key = &self.track.keys[index];
        let handle = |name, side, offset: Option<[f64; 2]>, start: Option<usize>| {
            let segment = start.and_then(|start| Some((start, self.length_after(start)?)));
            offset.map(|[dt, _]| Handle { name, side, dt, segment })
        };
        let leaving = handle("out-handle", 1.0, key.out_handle, Some(index));
        leaving.into_iter().chain(handle("in-handle", -1.0, key.in_handle, index.checked_sub(1)))
    }

    /// Adds a note at the key that a handle points to, since adding that key may be what has spoilt the handle.
    pub(super) fn noting_other_end(&self, warning: Diagnostic, index: usize, side: f64) -> Diagnostic {
        let keys = &self.track.keys;
        let message = format!("the other end of that segment of `{}`", self.joint.name);
        let other = index.checked_add_signed(side as isize).and_then(|other| keys.get(other));
        let elsewhere = other.map(|key| key.origin.span).filter(|&span| span != keys[index].origin.span);
        elsewhere.into_iter().fold(warning, |warning, span| warning.with_note(span, &message))
    }

    /// The first and last keys, if it is a loop with two or more.
    pub(super) fn loop_ends(&self) -> Option<[&'a Keyframe; 2]> {
        let [first, .., last] = &self.track.keys[..] else { return None };
        (self.animation.playback.looping && self.animation.period_ms > 0).then_some([first, last])
    }

    /// Describes, for a hint, the key that would close the loop.
    pub(super) fn closing_key(&self) -> String {
        let value = (self.track.keys[0].value * 1e4).round() / 1e4;
        format!("a key at t-ms={} with value={value}", self.animation.period_ms)
    }
}

pub(super) struct Handle {
    pub(super) name: &'static str,
    /// 1 for an out-handle, and −1 for an in-handle.
    pub(super) side: f64,
    pub(super) dt: f64,
    /// The index of the key that starts its segment, and that segment's length.
    pub(super) segment: Option<(usize, f64)>,
}

/// How far an angle is from a whole number of turns.
pub(super) fn off_whole_turns(angle: f64) -> f64 {
    (angle - (angle / TAU).round() * TAU).abs()
}
