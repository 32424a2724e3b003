//! Sampling a track, exactly as classic clients do.

use glam::DVec2;

use super::{Animation, Interp, Keyframe, Track};

/// The share of a segment that an easing handle takes.
const EASE: f64 = 0.42;

impl Animation {
    /// A track's value at a time, before the joint's range is applied.
    pub fn sample(&self, track: &Track, time_ms: f64) -> f64 {
        self.curve(track).sample(time_ms)
    }

    /// Two values that a track always stays between, before the joint's range is applied.
    #[doc(hidden)]
    pub fn reach(&self, track: &Track) -> [f64; 2] {
        let curve = self.curve(track);
        let controls = (0..track.keys.len()).filter_map(|index| curve.segment(index)).flatten().map(|point| point.y);
        let values = track.keys.iter().map(|key| key.value).chain(controls);
        values.fold([f64::INFINITY, f64::NEG_INFINITY], |[low, high], value| [low.min(value), high.max(value)])
    }

    /// The lowest and highest values that a track takes, which may lie between its keys.
    #[doc(hidden)]
    pub fn crests(&self, track: &Track) -> [f64; 2] {
        const STEPS: u32 = 32;
        let curve = self.curve(track);
        let segments = (0..track.keys.len()).filter_map(|index| curve.segment(index));
        let overshoots = |[a, b, c, d]: &[DVec2; 4]| b.y.min(c.y) < a.y.min(d.y) || b.y.max(c.y) > a.y.max(d.y);
        let along = |points| (1..STEPS).map(move |step| point_on(points, f64::from(step) / f64::from(STEPS)).y);
        let values = track.keys.iter().map(|key| key.value).chain(segments.filter(overshoots).flat_map(along));
        values.fold([f64::INFINITY, f64::NEG_INFINITY], |[low, high], value| [low.min(value), high.max(value)])
    }

    /// Its period, or if that is 0, the time of its last key.
    pub fn length_ms(&self) -> f64 {
        let keyed = self.tracks.iter().flat_map(|track| track.keys.last()).map(|key| key.time_ms);
        let last_key = || keyed.chain(self.flips.last().map(|flip| flip.time_ms)).max();
        f64::from(if self.period_ms > 0 { self.period_ms } else { last_key().unwrap_or(0) })
    }

    fn curve<'a>(&self, track: &'a Track) -> Curve<'a> {
        Curve {
            keys: &track.keys,
            period: (self.playback.looping && self.period_ms > 0).then_some(self.period_ms.into()),
        }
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
        let key = &self.keys[passed - 1];
        match (self.segment(passed - 1).filter(|[start, ..]| time > start.x), key.interp) {
            (None, _) | (_, Interp::Constant) => key.value,
            (Some([start, .., end]), Interp::Linear) => {
                start.y + (end.y - start.y) * (time - start.x) / (end.x - start.x)
            }
            (Some(points), _) => bezier(points, time),
        }
    }

    /// The ends and control points of the segment that leaves a key, if one does.
    fn segment(&self, index: usize) -> Option<[DVec2; 4]> {
        let key = &self.keys[index];
        let start = self.knot(index);
        let (end, in_handle) = match self.keys.get(index + 1) {
            Some(next) => (self.knot(index + 1), next.in_handle),
            None => {
                let period = self.period.filter(|&period| index > 0 && start.at.x < period)?;
                // Classic clients take the second key at its own time here, not one period on.
                (Knot { at: DVec2::new(period, self.keys[0].value), slope: slope(start.at, self.point(1)) }, None)
            }
        };
        let length = end.at.x - start.at.x;
        let flat = DVec2::X * EASE * length;
        let automatic = |knot: &Knot| DVec2::new(1.0, knot.slope) * length / 3.0;
        let (leaving, arriving) = match key.interp {
            Interp::Constant | Interp::Step | Interp::Linear => (DVec2::ZERO, DVec2::ZERO),
            Interp::EaseIn => (flat, DVec2::ZERO),
            Interp::EaseOut => (DVec2::ZERO, -flat),
            Interp::EaseInOut => (flat, -flat),
            Interp::Bezier | Interp::CatmullRom => (
                key.out_handle.map_or(automatic(&start), DVec2::from_array),
                in_handle.map_or(-automatic(&end), DVec2::from_array),
            ),
        };
        Some([start.at, start.at + leaving, end.at + arriving, end.at])
    }

    fn point(&self, index: usize) -> DVec2 {
        DVec2::new(self.keys[index].time_ms.into(), self.keys[index].value)
    }

    fn knot(&self, index: usize) -> Knot {
        let at = self.point(index);
        let last = self.keys.len() - 1;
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

fn point_on([a, b, c, d]: [DVec2; 4], s: f64) -> DVec2 {
    let ab = a + (b - a) * s;
    let bc = b + (c - b) * s;
    let cd = c + (d - c) * s;
    let abc = ab + (bc - ab) * s;
    let bcd = bc + (cd - bc) * s;
    abc + (bcd - abc) * s
}

/// The value where a cubic reaches a time. Bisection copes with handles that run back in time.
fn bezier([a, b, c, d]: [DVec2; 4], time: f64) -> f64 {
    let at = |s: f64| point_on([a, b, c, d], s);
    if let Some(s) = solve_quickly([a.x, b.x, c.x, d.x], time) {
        return at(s).y;
    }
    let mut low = 0.0;
    let mut high = 1.0;
    for _ in 0..44 {
        let middle = (low + high) / 2.0;
        if at(middle).x < time { low = middle } else { high = middle }
    }
    at((low + high) / 2.0).y
}

/// Where a cubic that only rises reaches a time, by Newton's method. It gives up where that is slow or unsure.
fn solve_quickly([a, b, c, d]: [f64; 4], time: f64) -> Option<f64> {
    let [b, c, time] = [b, c, time].map(|x| (x - a) / (d - a));
    let linear = 3.0 * b;
    let square = 3.0 * (c - 2.0 * b);
    let cube = 1.0 + 3.0 * (b - c);
    let mut s = (0.0 <= b && b <= c && c <= 1.0).then_some(time)?;
    for _ in 0..6 {
        let miss = ((cube * s + square) * s + linear) * s - time;
        let rate = (3.0 * cube * s + 2.0 * square) * s + linear;
        if rate < 0.01 || !(0.0..=1.0).contains(&s) {
            return None;
        } else if miss.abs() < 1e-15 {
            return Some(s);
        }
        s -= miss / rate;
    }
    None
}
