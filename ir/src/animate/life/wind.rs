//! Wind, with gusts that repeat with the clip.

use glam::DVec3;

use crate::animate::wave::wobble;
use crate::geometry::Seed;
use crate::rig::Animation;

#[derive(Clone, Debug)]
pub struct Wind {
    /// The way that it blows. A length of 1 is a strong wind.
    pub force: DVec3,
    /// How much it varies, as a share of that.
    pub gusts: f64,
    pub animation: Option<usize>,
}

/// The winds of one clip.
#[derive(Clone, Debug)]
pub(crate) struct Air {
    winds: Vec<Wind>,
    period_ms: u32,
}

impl Air {
    /// The speed of a strong wind, in metres a second.
    pub(super) const STRONG: f64 = 10.0;

    /// A clip's own winds replace the general ones.
    pub(crate) fn of(winds: &[Wind], index: usize, animation: &Animation) -> Self {
        let wanted = winds.iter().any(|wind| wind.animation == Some(index)).then_some(index);
        let winds = winds.iter().filter(|wind| wind.animation == wanted && wind.force != DVec3::ZERO);
        Self { winds: winds.cloned().collect(), period_ms: animation.period_ms.max(1) }
    }

    pub(crate) fn is_still(&self) -> bool {
        self.winds.is_empty()
    }

    pub(super) fn mean(&self) -> DVec3 {
        self.winds.iter().map(|wind| wind.force).sum()
    }

    pub(crate) fn at(&self, time_ms: f64) -> DVec3 {
        const GUSTS_A_SECOND: f64 = 1.5;
        let knots = super::whole_cycles(GUSTS_A_SECOND, self.period_ms).max(2.0);
        let [surge, veer] =
            [1, 2].map(|seed| wobble(Seed::default().with(seed), knots, time_ms / f64::from(self.period_ms)));
        let gusty =
            |wind: &Wind| wind.force + wind.gusts * (wind.force * surge + DVec3::Y.cross(wind.force) * veer / 2.0);
        self.winds.iter().map(gusty).sum()
    }
}
