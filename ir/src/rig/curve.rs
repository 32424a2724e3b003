//! Sampling a track, exactly as classic clients do.

use glam::DVec2;

use super::{Animation, Interp, Keyframe, Track};

/// The share of a segment that an easing handle takes.
const EASE: f64 = 0.42;

impl Animation {
    /// A track's value at a time, before the joint's range is applied.
    pub fn sample(&self, track: &Track, time_ms: f64) -> f64 {
        let period = (self.playback.looping && self.period_ms > 0).then_some(f64::from(self.period_ms));
        Curve { keys: &track.keys, period }.sample(time_ms)
    }
}

struct Curve<'a> {
    keys: &'a [Keyframe],
    /// Set if time wraps.
    period: Option<f64>,
}

/// A point of the curve in (time, value), with the slope that a missing handle takes there.
struct Knot {
    at: DVec2,
    slope: f64,
}

impl Curve<'_> {
    fn sample(&self, time: f64) -> f64 {
        let time = self.period.map_or(time, |period| time.rem_euclid(period));
        let passed = self.keys.partition_point(|key| f64::from(key.time_ms) <= time);
        let Some(first) = self.keys.first() else { return 0.0 };
        if passed == 0 || self.keys.len() == 1 {
            return first.value;
        }
        let (key, start) = (&self.keys[passed - 1], self.knot(passed - 1));
        match (self.keys.get(passed), self.period) {
            (Some(next), _) => segment(key, &start, &self.knot(passed), next.in_handle, time),
            (None, Some(period)) => {
                // Classic clients take the second key at its own time here, not one period on.
                let closing = Knot { at: DVec2::new(period, first.value), slope: slope(start.at, self.point(1)) };
                segment(key, &start, &closing, None, time)
            }
            (None, None) => key.value,
        }
    }

    fn point(&self, index: usize) -> DVec2 {
        DVec2::new(self.keys[index].time_ms.into(), self.keys[index].value)
    }

    fn knot(&self, index: usize) -> Knot {
        let (at, last) = (self.point(index), self.keys.len() - 1);
        let wrapped =
            |index, turns: f64| self.period.map_or(at, |period| self.point(index) + DVec2::X * period * turns);
        let before = if index > 0 { self.point(index - 1) } else { wrapped(last, -1.0) };
        let after = if index < last { self.point(index + 1) } else { wrapped(0, 1.0) };
        Knot { at, slope: slope(before, after) }
    }
}

fn slope(a: DVec2, b: DVec2) -> f64 {
    if a.x == b.x { 0.0 } else { (b.y - a.y) / (b.x - a.x) }
}

fn segment(key: &Keyframe, start: &Knot, end: &Knot, in_handle: Option<[f64; 2]>, time: f64) -> f64 {
    if time <= start.at.x {
        return start.at.y;
    }
    let length = end.at.x - start.at.x;
    let flat = DVec2::X * EASE * length;
    let automatic = |knot: &Knot| DVec2::new(1.0, knot.slope) * length / 3.0;
    let (leaving, arriving) = match key.interp {
        Interp::Constant => return start.at.y,
        Interp::Linear => return start.at.y + (end.at.y - start.at.y) * (time - start.at.x) / length,
        Interp::EaseIn => (flat, DVec2::ZERO),
        Interp::EaseOut => (DVec2::ZERO, -flat),
        Interp::EaseInOut => (flat, -flat),
        Interp::Bezier => (
            key.out_handle.map_or(automatic(start), DVec2::from_array),
            in_handle.map_or(-automatic(end), DVec2::from_array),
        ),
    };
    bezier([start.at, start.at + leaving, end.at + arriving, end.at], time)
}

/// The value where a cubic reaches a time. Bisection copes with handles that run back in time.
fn bezier([a, b, c, d]: [DVec2; 4], time: f64) -> f64 {
    let at = |s: f64| {
        let (ab, bc, cd) = (a + (b - a) * s, b + (c - b) * s, c + (d - c) * s);
        let (abc, bcd) = (ab + (bc - ab) * s, bc + (cd - bc) * s);
        abc + (bcd - abc) * s
    };
    let (mut low, mut high) = (0.0, 1.0);
    for _ in 0..44 {
        let middle = (low + high) / 2.0;
        if at(middle).x < time { low = middle } else { high = middle }
    }
    at((low + high) / 2.0).y
}
