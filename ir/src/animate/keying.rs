//! What one statement does to one joint's track.

use std::f64::consts::TAU;

use super::wave::Wave;
use crate::base::Origin;
use crate::geometry::Transform;
use crate::rig::{Interp, JointDraft, Keyframe};

/// Keys for one joint, in the terms of the block that they were written in.
#[derive(Clone, Debug)]
pub enum Keying {
    Key(Keyframe),
    /// One key, whose value is added to the joint's rest.
    FromRest(Keyframe),
    /// A wave. If the flag is set, it swings about the joint's rest, and not about its own middle.
    Wave(Wave, bool, Origin),
    /// Turns steadily from the joint's rest, this many times.
    Spin(f64, Origin),
    /// Eases from the joint's rest to this value.
    Opening(f64, Origin),
    /// Takes the joint's keys away.
    Clear(Origin),
}

impl Keying {
    pub fn origin(&self) -> &Origin {
        match self {
            Self::Key(Keyframe { origin, .. })
            | Self::FromRest(Keyframe { origin, .. })
            | Self::Wave(.., origin)
            | Self::Spin(_, origin)
            | Self::Opening(_, origin)
            | Self::Clear(origin) => origin,
        }
    }

    pub(crate) fn replaces_track(&self) -> bool {
        !matches!(self, Self::Key(_) | Self::FromRest(_))
    }

    /// Its keys in the model's terms. For a wave, also its lowest and highest values, which may lie between keys.
    pub(crate) fn keys(
        &self,
        joint: Option<&JointDraft>,
        transform: &Transform,
        period_ms: u32,
    ) -> (Vec<Keyframe>, Option<[f64; 2]>) {
        let (rest, factor) = joint.map_or((0.0, 1.0), |joint| (joint.rest, joint.value_factor(transform)));
        let from_rest = |end: f64, interp: Interp| {
            [(0, rest), (period_ms, end)].map(|(time, value)| Keyframe::new(time, value, interp, self.origin().clone()))
        };
        let keys = match self {
            Self::Key(key) | Self::FromRest(key) => {
                let mut key = joint.map_or_else(|| key.clone(), |joint| key.clone().transformed(transform, joint));
                if matches!(self, Self::FromRest(_)) {
                    key.value += rest;
                }
                vec![key]
            }
            Self::Wave(wave, is_about_rest, origin) => {
                let middle = if *is_about_rest { rest } else { wave.middle * factor };
                let wave = Wave { middle, amplitude: wave.amplitude * factor, ..*wave };
                return (wave.keys(period_ms, origin), Some([middle - wave.amplitude, middle + wave.amplitude]));
            }
            Self::Spin(turns, _) => from_rest(rest + turns * TAU * factor, Interp::Linear).into(),
            Self::Opening(value, _) => from_rest(value * factor + 0.0, Interp::EaseInOut).into(),
            Self::Clear(_) => Vec::new(),
        };
        (keys, None)
    }
}
