//! Approximates a curve with few straight segments.

use glam::DVec2;
use vxs_ir::{Budget, Diagnostic};

/// The share of the tolerance that goes to what lies between samples. Another such share covers rounding to f32.
const SAMPLING_SHARE: f64 = 1.0 / 16.0;
/// A stretch is always halved this many times, since a cubic can cross its chord and so look straight.
const LEAST_DEPTH: u32 = 3;
/// The most times that a stretch is halved. This ends the search for a jump, and bounds the cost of an extreme curve.
const MOST_DEPTH: u32 = 24;

/// Fits straight segments to a function of time, within a tolerance.
pub(super) struct Fitter<'a> {
    pub(super) value_at: &'a dyn Fn(f64) -> f64,
    pub(super) tolerance: f64,
    /// Whether the curve loops. If so, a jump at the very end is only the loop starting again.
    pub(super) is_loop: bool,
    pub(super) budget: &'a mut Budget,
}

impl Fitter<'_> {
    /// The corners, as (time, value), of a line along the curve. The curve is one cubic between `knots`, where it
    /// may jump.
    pub(super) fn fit(&mut self, knots: &[f64]) -> Result<Vec<DVec2>, Diagnostic> {
        let mut corners = Vec::new();
        let mut run = vec![self.point(knots[0])];
        for (index, &time) in knots.iter().enumerate().skip(1) {
            let start = run[run.len() - 1];
            let mut end = self.point(time);
            let arriving = (self.value_at)(time - 1e-7 * (time - start.x).min(1.0) - time * 1e-15);
            let jumps = (arriving - end.y).abs() > self.tolerance * SAMPLING_SHARE;
            let after_jump = jumps.then_some(end).filter(|_| index + 1 < knots.len() || !self.is_loop);
            end.y = if jumps { arriving } else { end.y };
            self.sample(start, end, 0, &mut run)?;
            if let Some(next) = after_jump {
                self.simplify(&std::mem::replace(&mut run, vec![next]), &mut corners);
            }
        }
        self.simplify(&run, &mut corners);
        Ok(corners)
    }

    fn point(&self, time: f64) -> DVec2 {
        DVec2::new(time, (self.value_at)(time))
    }

    /// Adds points after `start`, up to `end`, between which the curve is as good as straight.
    fn sample(&mut self, start: DVec2, end: DVec2, depth: u32, run: &mut Vec<DVec2>) -> Result<(), Diagnostic> {
        self.budget.spend(1)?;
        let is_straight = |share: f64| {
            let on_chord = start.lerp(end, share);
            ((self.value_at)(on_chord.x) - on_chord.y).abs() <= self.tolerance * SAMPLING_SHARE
        };
        if depth == MOST_DEPTH || (depth >= LEAST_DEPTH && [0.5, 0.125, 0.875].into_iter().all(is_straight)) {
            run.push(end);
            return Ok(());
        }
        let middle = self.point((start.x + end.x) / 2.0);
        self.sample(start, middle, depth + 1, run)?;
        self.sample(middle, end, depth + 1, run)
    }

    /// From each corner, goes to the furthest point whose line passes near enough to all those before it.
    fn simplify(&self, run: &[DVec2], corners: &mut Vec<DVec2>) {
        let slack = self.tolerance * (1.0 - 2.5 * SAMPLING_SHARE);
        let mut from = 0;
        corners.push(run[0]);
        while from + 1 < run.len() {
            let mut least = f64::NEG_INFINITY;
            let mut most = f64::INFINITY;
            let mut furthest = from + 1;
            for (index, point) in run.iter().enumerate().skip(from + 1) {
                let step = *point - run[from];
                if (least..=most).contains(&(step.y / step.x)) {
                    furthest = index;
                }
                (least, most) = (least.max((step.y - slack) / step.x), most.min((step.y + slack) / step.x));
                if least > most {
                    break;
                }
            }
            from = furthest;
            corners.push(run[from]);
        }
    }
}

/// Converts times to the file's f32 seconds. A jump becomes two keys, the first just before the second.
pub(super) fn in_seconds(corners: &[DVec2]) -> Vec<(f32, f64)> {
    let mut keys: Vec<(f32, f64)> = Vec::new();
    for (index, corner) in corners.iter().enumerate().rev() {
        let mut time = seconds(corner.x);
        // A key at the end rounds to the nearest, and any other down, so that a step is taken at its own time.
        if index + 1 < corners.len() && f64::from(time) > corner.x / 1000.0 {
            time = time.next_down();
        }
        let time = keys.last().map_or(time, |&(later, _)| time.min(later.next_down()));
        keys.extend((time >= 0.0).then_some((time, corner.y)));
    }
    keys.reverse();
    keys
}

pub(super) fn seconds(time_ms: f64) -> f32 {
    (time_ms / 1000.0) as f32
}
