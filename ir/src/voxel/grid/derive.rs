//! New grids made from others, for the back ends.

use super::brick::Stencil;
use super::{BRICK, EDGE, Exhausted, Grid, brick_bounds};
use crate::base::Diagnostic;
use crate::geometry::Bounds;
use crate::voxel::color::MaterialId;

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

    /// The grid at half the resolution. A cell is occupied if any of its eight is, so that nothing thin vanishes,
    /// and takes the commonest material among those on the surface.
    pub fn halved(&self) -> Result<Self, Diagnostic> {
        let mut halved = Self::default();
        self.bricks().into_iter().try_for_each(|(key, _)| self.halve_brick(key, &mut halved))?;
        Ok(halved)
    }

    /// The box around the voxels of the lowest layer that has any.
    pub(crate) fn lowest_layer(&self) -> Option<Bounds> {
        let mut layer = self.bounds()?;
        layer.end[1] = layer.min[1] + 1;
        self.cropped(&layer, &super::Meter::after(self)).ok()?.bounds()
    }

    fn halve_brick(&self, key: super::Key, halved: &mut Grid) -> Result<(), Exhausted> {
        let (brick, corner) = (&self.bricks[&key], brick_bounds(key).min.map(|corner| corner / 2));
        if brick.is_solid() || brick.cells_holding(brick.material([0; 3])).is_whole_brick() {
            return halved.fill_box(&Bounds::new(corner, [EDGE / 2; 3]), Some(brick.material([0; 3])));
        }
        let (surface, mut votes) = (self.surface(key), Vec::<(MaterialId, u32)>::new());
        for block in Bounds::new([0; 3], [EDGE / 2; 3]).cells() {
            votes.clear();
            for cell in Bounds::new(block.map(|place| 2 * place), [2; 3]).cells() {
                let [x, y, z] = cell.map(|place| place as usize % BRICK);
                if brick.occupancy()[y][z] >> x & 1 == 1 {
                    let (material, weight) = (brick.material([x, y, z]), 1 + 8 * u32::from(surface[y][z] >> x & 1));
                    match votes.iter_mut().find(|(known, _)| *known == material) {
                        Some((_, count)) => *count += weight,
                        None => votes.push((material, weight)),
                    }
                }
            }
            // A tie goes to the later material, which is usually a detail on the earlier one.
            if let Some(&(material, _)) = votes.iter().max_by_key(|&&(material, count)| (count, material)) {
                halved.fill_box(&Bounds::new([0, 1, 2].map(|i| corner[i] + block[i]), [1; 3]), Some(material))?;
            }
        }
        Ok(())
    }
}
