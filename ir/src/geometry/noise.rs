//! Seeded randomness. Stored scripts depend on its exact results, so the hash is our own, and must not change within
//! a version of the language.

use glam::DVec3;

use super::space::Cell;

/// A state that depends on everything stirred into it so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Seed(u64);

impl Seed {
    /// Stirs in one word, with SplitMix64's constants.
    pub fn with(self, word: u64) -> Self {
        let sum = (self.0 ^ word).wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = [(30, 0xbf58_476d_1ce4_e5b9), (27, 0x94d0_49bb_1331_11eb)]
            .into_iter()
            .fold(sum, |bits, (shift, factor): (u32, u64)| (bits ^ bits >> shift).wrapping_mul(factor));
        Self(mixed ^ mixed >> 31)
    }

    pub fn with_real(self, real: f64) -> Self {
        self.with((real + 0.0).to_bits())
    }

    /// A number from 0 up to 1.
    pub fn fraction(self) -> f64 {
        (self.0 >> 11) as f64 / (1u64 << 53) as f64
    }

    /// Random values from 0 to 1 at whole coordinates, blended smoothly between them.
    pub fn noise(self, point: DVec3) -> f64 {
        let low = point.floor();
        let share = point - point.floor();
        let eased = share * share * (3.0 - 2.0 * share);
        let blend = |seed: Self, axis: usize, value: &dyn Fn(Self) -> f64| {
            let [near, far] = [low[axis], low[axis] + 1.0].map(|place| value(seed.with_real(place)));
            near + (far - near) * eased[axis]
        };
        blend(self, 0, &|seed| blend(seed, 1, &|seed| blend(seed, 2, &Self::fraction)))
    }

    pub(crate) fn at(self, cell: Cell) -> Self {
        cell.into_iter().fold(self, |seed, place| seed.with(place as u64))
    }

    /// Noise whose values are about evenly spread, in patches of about `size` cells.
    pub(crate) fn patches(self, cell: Cell, size: DVec3) -> f64 {
        /// The standard deviation of [`Seed::noise`], times √2.
        const SPREAD: f64 = 0.27;
        if size.max_element() <= 1.0 {
            return self.at(cell).fraction();
        }
        let value = self.noise((super::space::point(cell) + 0.5) / size);
        (0.5 + 0.5 * libm::erf((value - 0.5) / SPREAD)).min(1.0 - f64::EPSILON)
    }

    pub(crate) fn bits(self) -> u64 {
        self.0
    }
}
