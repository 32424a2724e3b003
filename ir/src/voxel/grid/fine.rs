//! Grids of a part whose cells are finer than the model's.
//!
//! Such a part has two. Counts, lints and formats with one grid see its sample, in the model's cells. The sample carries
//! the fine grid, for whatever draws the part.

use std::sync::Arc;

use super::{Exhausted, Grid, Meter, SPACE};
use crate::geometry::Bounds;

/// How many of a part's cells there are along one of the model's: 1, 2 or 4.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Fineness {
    halvings: u8,
}

impl Fineness {
    pub const FINEST: Self = Self { halvings: 2 };

    /// That of cells of this size, in the model's.
    pub fn of_cell(side: f64) -> Option<Self> {
        (0..=Self::FINEST.halvings).map(|halvings| Self { halvings }).find(|fineness| fineness.cell() == side)
    }

    pub fn is_fine(self) -> bool {
        self.halvings > 0
    }

    pub fn count(self) -> i64 {
        1 << self.halvings
    }

    /// The side of a cell, in the model's.
    pub fn cell(self) -> f64 {
        (self.count() as f64).recip()
    }

    /// From its cells to the model's.
    pub fn to_model(self) -> glam::DAffine3 {
        glam::DAffine3::from_scale(glam::DVec3::splat(self.cell()))
    }

    /// A box of the model's cells, in its own.
    pub(crate) fn inward(self, bounds: &Bounds) -> Bounds {
        Bounds { min: bounds.min.map(|at| at * self.count()), end: bounds.end.map(|at| at * self.count()) }
    }

    /// The model's cells around a box of its own.
    pub(crate) fn outward(self, bounds: &Bounds) -> Bounds {
        Bounds { min: bounds.min.map(|at| at >> self.halvings), end: bounds.end.map(|at| -(-at >> self.halvings)) }
    }
}

#[doc(hidden)]
impl Grid {
    /// The voxels to draw, and how fine they are.
    pub fn shown(&self) -> (&Grid, Fineness) {
        self.fine.as_deref().map_or((self, Fineness::default()), |(grid, fineness)| (grid, *fineness))
    }

    /// Its sample in the model's cells, if its own are this fine.
    pub(crate) fn sampled(self, fineness: Fineness) -> Result<Self, Exhausted> {
        if !fineness.is_fine() {
            return Ok(self);
        }
        let sample = self.resampled([fineness, Fineness::default()])?;
        Ok(Self { fine: Some(Arc::new((self, fineness))), ..sample })
    }

    /// The same shape, from cells of one fineness to those of another.
    pub(crate) fn resampled(&self, [from, to]: [Fineness; 2]) -> Result<Self, Exhausted> {
        if from > to {
            return (to.halvings + 1..from.halvings).try_fold(self.halve()?, |grid, _| grid.halve());
        }
        let ratio = Fineness { halvings: to.halvings - from.halvings };
        let mut enlarged = Self::default();
        for (bounds, material) in self.boxes() {
            enlarged.fill_box(&ratio.inward(&bounds).intersection(&SPACE), Some(material))?;
        }
        Ok(enlarged)
    }

    /// Some of a sample's voxels, with the fine ones that they stand for.
    pub(crate) fn excerpt(&self, some: Grid, meter: &Meter) -> Result<Self, Exhausted> {
        let Some((fine, fineness)) = self.fine.as_deref() else { return Ok(some) };
        let own = fine.within(&some.resampled([Fineness::default(), *fineness])?, meter)?;
        Ok(Self { fine: Some(Arc::new((own, *fineness))), ..some })
    }
}
