//! New grids made from others, for the back ends.

use super::Grid;
use crate::base::Diagnostic;
use crate::geometry::Bounds;
use crate::voxel::color::MaterialId;

#[doc(hidden)]
impl Grid {
    /// Merges several grids; a later one wins. `change` maps a grid's index and a voxel's material to the new material.
    pub fn united<'a>(
        grids: impl IntoIterator<Item = &'a Grid>,
        change: impl Fn(usize, MaterialId) -> MaterialId,
    ) -> Result<Self, Diagnostic> {
        let mut united = Self::default();
        grids
            .into_iter()
            .enumerate()
            .try_for_each(|(index, grid)| united.stamp(grid, |material| Some(change(index, material))))?;
        Ok(united)
    }

    /// The box around the voxels of the lowest layer that has any.
    pub(crate) fn lowest_layer(&self) -> Option<Bounds> {
        let mut layer = self.bounds()?;
        layer.end[1] = layer.min[1] + 1;
        self.cropped(&layer, &super::Meter::after(self)).ok()?.bounds()
    }
}
