//! Smooth curves through given points, each at a given time.

use glam::DVec3;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Fit {
    /// No coordinate goes past the values at the two ends of a span, as Fritsch and Butland have it.
    Taut,
    /// Each slope is that of a parabola through three points. Points in a plane give a curve in that plane.
    Round,
}

/// The times of the points, and how many pieces each span between them is cut into.
pub(super) struct Schedule {
    pub(super) times: Vec<f64>,
    pub(super) pieces: Vec<usize>,
}

impl Schedule {
    /// For spans of these lengths, with pieces that stray by a small part of a cell. There are at most about `most`.
    pub(super) fn new(spans: impl Iterator<Item = f64>, most: usize) -> Self {
        let spans: Vec<_> = spans.map(|span| span.max(1e-6)).collect();
        let most_each = (most / spans.len()).clamp(1, 128);
        let times = spans.iter().scan(0.0, |time, span| {
            *time += span;
            Some(*time)
        });
        Self {
            times: [0.0].into_iter().chain(times).collect(),
            pieces: spans
                .iter()
                .map(|span| ((2.0 * span.sqrt()).max(span / 4.0).ceil() as usize).min(most_each))
                .collect(),
        }
    }

    /// The ends of all the pieces of a curve. A round one that ends where it starts is smooth there too.
    pub(super) fn trace(&self, points: &[DVec3], fit: Fit) -> Vec<DVec3> {
        let last = points.len() - 1;
        let span = |index: usize| self.times[index + 1] - self.times[index];
        let chord = |index: usize| (span(index), (points[index + 1] - points[index]) / span(index));
        let is_loop = fit == Fit::Round && last > 2 && points[0] == points[last];
        let slope = |index: usize| match index {
            _ if last == 1 => chord(0).1,
            _ if is_loop && (index == 0 || index == last) => fit.between(chord(last - 1), chord(0)),
            0 => fit.at_end(chord(0), chord(1)),
            _ if index == last => fit.at_end(chord(last - 1), chord(last - 2)),
            _ => fit.between(chord(index - 1), chord(index)),
        };
        let along = |index: usize| {
            let [leaving, arriving] = [index, index + 1].map(|end| slope(end) * span(index));
            (0..self.pieces[index]).map(move |piece| {
                let t = piece as f64 / self.pieces[index] as f64;
                let eased = (points[index + 1] - points[index]) * t * t * (3.0 - 2.0 * t);
                points[index] + eased + (leaving * (1.0 - t) - arriving * t) * t * (1.0 - t)
            })
        };
        (0..last).flat_map(along).chain([points[last]]).collect()
    }

    /// Curves through the points at each place of some rows, as new rows.
    pub(super) fn trace_rows(&self, rows: &[Vec<DVec3>], fit: Fit) -> Vec<Vec<DVec3>> {
        let column = |place: usize| self.trace(&Vec::from_iter(rows.iter().map(|row| row[place])), fit);
        let columns: Vec<_> = (0..rows[0].len()).map(column).collect();
        (0..columns[0].len()).map(|row| columns.iter().map(|column| column[row]).collect()).collect()
    }
}

/// The length of a span, and the mean slope over it.
type Chord = (f64, DVec3);

impl Fit {
    fn between(self, (first, before): Chord, (second, after): Chord) -> DVec3 {
        if self == Self::Round {
            return (before * second + after * first) / (first + second);
        }
        let [early, late] = [2.0 * second + first, second + 2.0 * first];
        let mean = (early + late) / (early / before + late / after);
        DVec3::select((before * after).cmpgt(DVec3::ZERO), mean, DVec3::ZERO)
    }

    fn at_end(self, (first, outer): Chord, (second, inner): Chord) -> DVec3 {
        let slope = outer + (outer - inner) * first / (first + second);
        let steepest = 3.0 * outer;
        if self == Self::Round { slope } else { slope.clamp(steepest.min(DVec3::ZERO), steepest.max(DVec3::ZERO)) }
    }
}
