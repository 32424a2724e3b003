//! What an operation does to a grid: the cells that it empties and those that it writes. That is all that tracing,
//! replaying and action logs need to know of it.

use crate::geometry::{Bounds, Transform};
use crate::voxel::{Exhausted, Grid, MaterialId, Meter, Volume};

#[derive(Default)]
pub(crate) struct Change {
    /// The cells to empty, before `written` is applied.
    pub(crate) cleared: Grid,
    pub(crate) written: Grid,
    /// The box around what it would write, if some of that falls outside the volume.
    pub(crate) spill: Option<Bounds>,
}

/// Where the voxels that a change writes come from. Tracing needs this to carry their history along.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Provenance {
    /// They are new, even where they cover other voxels.
    New,
    /// Those that cover a voxel are that voxel in a new colour, and the rest are new.
    Painted,
    /// They are all voxels that were there, now in this material.
    Replaced(MaterialId),
    /// They come from other cells of the part, whatever material those have.
    Carried,
    /// The same, and they are all the part's voxels, so emptying their old cells removes nothing.
    Moved,
}

pub(crate) struct Site<'a> {
    /// The part's voxels so far.
    pub(crate) grid: &'a Grid,
    pub(crate) transform: &'a Transform,
    pub(crate) clip: Bounds,
    /// Whether `clip` is a declared volume, and not just the largest possible one.
    pub(crate) is_bounded: bool,
    pub(crate) meter: Meter,
}

impl Change {
    pub(crate) fn writing(written: Grid) -> Self {
        Self { written, ..Self::default() }
    }

    pub(crate) fn clearing(cleared: Grid) -> Self {
        Self { cleared, ..Self::default() }
    }

    pub(crate) fn apply(self, grid: &mut Grid) -> Result<(), Exhausted> {
        grid.fill_set(&self.cleared, None)?;
        grid.overlay(self.written)
    }
}

impl<'a> Site<'a> {
    pub(crate) fn new(grid: &'a Grid, transform: &'a Transform, volume: &Volume) -> Self {
        Self { grid, transform, clip: volume.clip(), is_bounded: volume.size.is_some(), meter: Meter::after(grid) }
    }

    /// The part's voxels in a box of the statement's cells, or all of them.
    pub(crate) fn voxels_in(&self, region: Option<Bounds>) -> Result<Grid, Exhausted> {
        self.grid.cropped(&self.region(region), &self.meter)
    }

    /// Converts a box from the statement's cells to the model's, within the volume. `None` gives the whole volume.
    pub(crate) fn region(&self, region: Option<Bounds>) -> Bounds {
        region.map_or(self.clip, |region| self.transform.bounds(&region).intersection(&self.clip))
    }

    pub(crate) fn overflow(&self, reach: Bounds) -> Option<Bounds> {
        Some(reach).filter(|reach| !reach.is_empty() && reach.intersection(&self.clip) != *reach)
    }
}
