//! Turns a joint's values at many moments into a few classic keys.
//!
//! Segments grow greedily, and each is a line or a least-squares cubic, as in Schneider's "An Algorithm for Automatically
//! Fitting Digitized Curves" (Graphics Gems, 1990), but with time as the curve's parameter.

use std::collections::BTreeSet;

use crate::animate::keys::tidy;
use crate::base::Origin;
use crate::rig::{Interp, Joint, Keyframe};

/// A joint's value at each of some rising times.
pub(crate) struct Samples<'a> {
    pub(crate) times: &'a [u32],
    pub(crate) values: &'a [f64],
    /// The times at which it may jump.
    pub(crate) jumps: &'a BTreeSet<u32>,
}

/// How far a cubic's two control points lie off the straight line between its ends. `None` is that line.
type Bulge = Option<[f64; 2]>;

impl Samples<'_> {
    /// Keys that pass within `tolerance` of every sample. Each segment is as long as it can be.
    pub(crate) fn fit(&self, joint: &Joint, tolerance: f64, origin: &Origin) -> Vec<Keyframe> {
        let key = |at: usize| self.key(at, joint, origin);
        let mut keys = vec![key(0)];
        let mut start = 0;
        if self.is_constant(tolerance) {
            return keys;
        }
        while start + 1 < self.times.len() {
            let (end, bulge) = self.longest_from(start, tolerance);
            let mut to = key(end);
            let from = keys.len() - 1;
            let reach = f64::from(to.time_ms - keys[from].time_ms) / 3.0;
            let rise = (to.value - keys[from].value) / 3.0;
            if let Some([leaving, arriving]) = bulge {
                (keys[from].interp, keys[from].out_handle) = (Interp::Bezier, Some([reach, rise + leaving].map(tidy)));
                to.in_handle = Some([-reach, arriving - rise].map(tidy));
            } else if end == start + 1 && self.jumps.contains(&to.time_ms) {
                keys[from].interp = Interp::Constant;
            }
            keys.push(to);
            start = end;
        }
        keys
    }

    /// The same with a key at the lowest and at the highest value, for a joint whose range will be that of its keys.
    pub(crate) fn fit_with_crests(&self, joint: &Joint, tolerance: f64, origin: &Origin) -> Vec<Keyframe> {
        let keys = self.fit(joint, tolerance, origin);
        let crest = |sign: f64| {
            let at =
                (0..self.times.len()).max_by(|&a, &b| (sign * self.values[a]).total_cmp(&(sign * self.values[b])))?;
            keys.iter().all(|key| sign * (self.values[at] - key.value) > tolerance).then_some(at)
        };
        let ends = BTreeSet::from_iter([crest(-1.0), crest(1.0)].into_iter().flatten().chain([self.times.len() - 1]));
        if ends.len() == 1 {
            return keys;
        }
        let (mut keys, mut start) = (Vec::<Keyframe>::new(), 0);
        for end in ends {
            let stretch =
                Samples { times: &self.times[start..=end], values: &self.values[start..=end], jumps: self.jumps };
            let mut own = stretch.fit(joint, tolerance, origin);
            own.extend((own.len() == 1).then(|| self.key(end, joint, origin)));
            own[0].in_handle = keys.pop().and_then(|shared| shared.in_handle);
            keys.append(&mut own);
            start = end;
        }
        keys
    }

    /// A straight key at each sample, for a generator that has itself chosen as few moments as it can.
    pub(crate) fn lines(&self, joint: &Joint, origin: &Origin) -> Vec<Keyframe> {
        let count = if self.is_constant(1e-5) { 1 } else { self.times.len() };
        (0..count).map(|at| self.key(at, joint, origin)).collect()
    }

    fn key(&self, at: usize, joint: &Joint, origin: &Origin) -> Keyframe {
        Keyframe::new(self.times[at], joint.clamp(tidy(self.values[at])), Interp::Linear, origin.clone())
    }

    fn is_constant(&self, tolerance: f64) -> bool {
        self.values.iter().all(|value| (value - self.values[0]).abs() <= tolerance)
    }

    /// Doubles the segment until it fails, and then halves the difference.
    fn longest_from(&self, start: usize, tolerance: f64) -> (usize, Bulge) {
        let mut best = (start + 1, None);
        let mut too_far = None;
        loop {
            let end = too_far.map_or((2 * best.0 - start).min(self.times.len() - 1), |end: usize| end.midpoint(best.0));
            if end == best.0 {
                return best;
            }
            match self.segment(start, end, tolerance) {
                Some(bulge) => best = (end, bulge),
                None => too_far = Some(end),
            }
        }
    }

    /// The straight line between two samples if it fits, or else the best cubic if that does.
    fn segment(&self, start: usize, end: usize, tolerance: f64) -> Option<Bulge> {
        let times = &self.times[start..=end];
        let values = &self.values[start..=end];
        let length = f64::from(times[end - start] - times[0]);
        let rise = values[end - start] - values[0];
        // Each sample's share of the way, and its height above the line.
        let points = times.iter().zip(values).map(|(time, value)| {
            let share = f64::from(time - times[0]) / length;
            (share, value - values[0] - rise * share)
        });
        if points.clone().all(|(_, height)| height.abs() <= tolerance / 2.0) {
            return Some(None);
        }
        let weights = |share: f64| [3.0 * share * (1.0 - share) * (1.0 - share), 3.0 * share * share * (1.0 - share)];
        let [mut aa, mut ab, mut bb, mut ah, mut bh] = [1e-9, 0.0, 1e-9, 0.0, 0.0];
        for ([a, b], height) in points.clone().map(|(share, height)| (weights(share), height)) {
            [aa, ab, bb, ah, bh] = [aa + a * a, ab + a * b, bb + b * b, ah + a * height, bh + b * height];
        }
        let bulge = [ah * bb - bh * ab, bh * aa - ah * ab].map(|part| part / (aa * bb - ab * ab));
        let miss =
            |share: f64, height: f64| (weights(share)[0] * bulge[0] + weights(share)[1] * bulge[1] - height).abs();
        // A cubic through a few samples could swing wide between them.
        let fits = |(last, next): ((f64, f64), (f64, f64))| {
            miss(next.0, next.1) <= tolerance
                && miss(last.0.midpoint(next.0), last.1.midpoint(next.1)) <= 4.0 * tolerance
        };
        points.clone().zip(points.skip(1)).all(fits).then_some(Some(bulge))
    }
}
