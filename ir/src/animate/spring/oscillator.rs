//! A damped oscillator that follows a moving target: x″ = ω²·(target − x) − 2·ζ·ω·x′.

use std::f64::consts::TAU;

use glam::{DMat2, DVec2};

/// An oscillator, prepared for some rising times. It is exact for a target that moves steadily from each to the next.
pub(crate) struct Oscillator {
    /// Each step's seconds, and what it does to an offset and a speed when the target is still.
    steps: Vec<(f64, DMat2)>,
    /// How many seconds it trails a target that moves steadily.
    trail: f64,
    loops: bool,
}

impl Oscillator {
    pub(crate) fn new(frequency: f64, damping: f64, times_ms: &[u32], loops: bool) -> Self {
        // Without any damping, a loop in time with the spring would swing it wider for ever.
        let rate = TAU * frequency;
        let damping = if loops { damping.max(0.01) } else { damping };
        let decay = damping * rate;
        let square = rate * rate * (1.0 - damping * damping);
        let step = |seconds: f64| {
            let ring = square.abs().sqrt().max(1e-6);
            let (even, odd) = if square >= 0.0 {
                let (sine, cosine) = libm::sincos(ring * seconds);
                let fade = libm::exp(-decay * seconds);
                (fade * cosine, fade * sine / ring)
            } else {
                let [slow, fast] = [ring, -ring].map(|ring| libm::exp((ring - decay) * seconds));
                ((slow + fast) / 2.0, (slow - fast) / 2.0 / ring)
            };
            (seconds, DMat2::from_cols_array(&[even + decay * odd, -rate * rate * odd, odd, even - decay * odd]))
        };
        let steps = times_ms.windows(2).map(|pair| step(f64::from(pair[1] - pair[0]) / 1000.0)).collect();
        Self { steps, trail: 2.0 * damping / rate, loops }
    }

    /// How far it is ahead of the target at each time, given how far the target moves in each step. It starts at rest,
    /// or in a loop, as it will end.
    pub(crate) fn offsets(&self, moves: &[f64]) -> Vec<f64> {
        let run = |start: DVec2| {
            let states = self.steps.iter().zip(moves).scan(start, |state, (&(seconds, matrix), moved)| {
                let steady = DVec2::new(-self.trail, 1.0) * (moved / seconds);
                *state = steady + matrix * (*state - steady);
                Some(*state)
            });
            [start].into_iter().chain(states)
        };
        let mut start = DVec2::ZERO;
        if self.loops {
            let lap = self.steps.iter().fold(DMat2::IDENTITY, |lap, (_, step)| *step * lap);
            start = (DMat2::IDENTITY - lap).inverse() * run(start).last().unwrap_or_default();
        }
        run(if start.is_finite() { start } else { DVec2::ZERO }).map(|state| state.x).collect()
    }
}
