//! Dents: smooth noise pulls each point towards the middle of the shape, which never tears it. The noise fades out
//! around one outermost cell on each side, so the bounds stay the same.

use glam::DVec3;

use crate::geometry::Seed;

pub(in crate::sculpt) struct Warp {
    middle: DVec3,
    /// The largest share of its distance from the middle that a point loses, along each axis.
    pull: DVec3,
    /// The furthest that a point moves.
    pub(super) reach: f64,
    /// The size of a dent.
    feature: f64,
    seed: Seed,
    pub(in crate::sculpt) anchors: Vec<DVec3>,
}

impl Warp {
    /// Steps of work for warping one point.
    pub(super) const STEPS: u64 = 30;

    pub(in crate::sculpt) fn new([low, high]: [DVec3; 2], depth: f64, seed: Seed) -> Self {
        let half = ((high - low) / 2.0).max(DVec3::splat(0.5));
        let depths = DVec3::splat(depth).min((half - 0.5) / 2.0);
        let feature = (half.max_element() / 2.0).min(6.0 * depth).max(2.5 * depths.max_element()).max(2.0);
        Self {
            middle: (low + high) / 2.0,
            pull: depths / half,
            reach: 2.0 * depths.length(),
            feature,
            seed,
            anchors: Vec::new(),
        }
    }

    /// How deep the dent at a point is, from 0 to 1.
    pub(super) fn depth(&self, point: DVec3) -> f64 {
        let at = (point - self.middle) / self.feature + DVec3::new(0.31, 0.57, 0.13);
        let noise = 0.75 * self.seed.noise(at) + 0.25 * self.seed.with(1).noise(at * 2.3);
        let fade = self.anchors.iter().map(|anchor| smooth(anchor.distance(point) / self.feature)).fold(1.0, f64::min);
        smooth(2.0 * noise - 0.5) * fade
    }

    /// The point of the undented shape that ends up at this one.
    pub(super) fn source(&self, point: DVec3) -> DVec3 {
        self.middle + (point - self.middle) / (1.0 - self.pull * self.depth(point))
    }

    /// Where a point of the undented shape ends up.
    pub(in crate::sculpt) fn image(&self, source: DVec3) -> DVec3 {
        (0..8).fold(source, |point, _| {
            point.midpoint(self.middle + (source - self.middle) * (1.0 - self.pull * self.depth(point)))
        })
    }
}

fn smooth(share: f64) -> f64 {
    let share = share.clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}
