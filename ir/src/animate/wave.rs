//! A sine wave as Bézier keys, and noise that repeats.

use std::f64::consts::TAU;

use super::keys::tidy;
use crate::base::Origin;
use crate::geometry::Seed;
use crate::rig::{Interp, Keyframe};

#[derive(Clone, Copy, Debug)]
pub struct Wave {
    /// The value that it swings about.
    pub middle: f64,
    /// How far it goes each way.
    pub amplitude: f64,
    /// Whole cycles in the period.
    pub cycles: u32,
    /// The share of a cycle by which it starts late.
    pub delay: f64,
}

impl Wave {
    /// Keys that follow it to about a thousandth of its amplitude.
    pub fn keys(&self, period_ms: u32, origin: &Origin) -> Vec<Keyframe> {
        let period = f64::from(period_ms.max(1));
        let steps = (8 * self.cycles).clamp(1, period_ms.max(1));
        let time = |step: u32| (period * f64::from(step) / f64::from(steps)).round();
        let rate = TAU * f64::from(self.cycles) / period;
        let key = |step: u32| {
            let (sine, cosine) = libm::sincos(rate * time(step % steps) - TAU * self.delay);
            let handle = |other: u32| {
                let reach = (time(other) - time(step)) / 3.0;
                [reach, reach * self.amplitude * rate * cosine].map(tidy)
            };
            Keyframe {
                out_handle: (step < steps).then(|| handle(step + 1)),
                in_handle: step.checked_sub(1).map(handle),
                ..Keyframe::new(
                    time(step) as u32,
                    tidy(self.middle + self.amplitude * sine),
                    Interp::Bezier,
                    origin.clone(),
                )
            }
        };
        (0..=steps).map(key).collect()
    }
}

/// Smooth noise from −1 to 1 that repeats when `share` has grown by 1, and turns about `knots` times on the way.
pub(super) fn wobble(seed: Seed, knots: f64, share: f64) -> f64 {
    // Every other knot is high, so that even a few of them span most of the range.
    let value = |knot: f64| {
        let knot = knot.rem_euclid(knots);
        (1.3 * seed.with_real(knot).fraction().sqrt() - 0.3) * if knot % 2.0 == 0.0 { 1.0 } else { -1.0 }
    };
    let place = share * knots + 2.0 * seed.fraction();
    let [from, to] = [place.floor(), place.floor() + 1.0].map(value);
    from + (to - from) * super::constraint::smooth(place - place.floor())
}
