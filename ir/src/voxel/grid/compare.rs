//! Compares grids, and lists their runs of cells, for tracing and the lints.

use super::brick::{Mask, both, without};
use super::edit::MASK_STEPS;
use super::{BRICK, EDGE, Exhausted, Grid, Key, Reach, Surroundings, brick_bounds};
use crate::geometry::Cell;
use crate::voxel::color::MaterialId;

/// Occupied cells in a line along x, with an empty one at each end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Run {
    pub(crate) y: i32,
    pub(crate) z: i32,
    pub(crate) start: i32,
    pub(crate) end: i32,
}

impl Grid {
    /// Whether writing another grid's voxels over this one would change it.
    pub(crate) fn differs_under(&self, stamp: &Grid) -> bool {
        stamp.bricks.iter().any(|(key, brick)| {
            let own = self.bricks.get(key);
            brick
                .by_material()
                .any(|(material, cells)| own.is_none_or(|own| both(&cells, &own.cells_holding(material)) != cells))
        })
    }

    /// For each voxel of `stamp`, writes `paint` of its material to the same cell of this grid.
    pub(crate) fn stamp(
        &mut self,
        stamp: &Grid,
        mut paint: impl FnMut(MaterialId) -> Option<MaterialId>,
    ) -> Result<(), Exhausted> {
        for (key, brick) in stamp.bricks() {
            for (material, cells) in brick.by_material() {
                self.work += 2 * MASK_STEPS;
                self.write(key, &cells, paint(material))?;
            }
        }
        Ok(())
    }

    /// The cells that both grids occupy and that `whole`, which holds them both, has on its surface.
    pub(crate) fn shared_surface(&self, other: &Grid, whole: &Grid) -> Vec<Cell> {
        let mut cells = Vec::new();
        for (key, brick) in self.bricks() {
            let Some(shared) = other.bricks.get(&key).map(|other| both(brick.occupancy(), other.occupancy())) else {
                continue;
            };
            cells.extend(super::cells_of(key, &both(&shared, &whole.surface(key))));
        }
        cells
    }

    /// Every run, sorted.
    pub(crate) fn runs(&self) -> Vec<Run> {
        let mut bricks = self.bricks();
        bricks.sort_by_key(|&([_, y, z], _)| (y, z));
        let mut runs: Vec<Run> = Vec::new();
        for line in bricks.chunk_by(|a, b| a.0[1..] == b.0[1..]) {
            let [_, bottom, back] = brick_bounds(line[0].0).min.map(|corner| corner as i32);
            for (row, &(key, brick)) in (0..BRICK * BRICK).flat_map(|row| line.iter().map(move |placed| (row, placed)))
            {
                let (y, z, left) =
                    (bottom + (row / BRICK) as i32, back + (row % BRICK) as i32, i32::from(key[0]) * EDGE as i32);
                let mut bits = u32::from(brick.occupancy().as_flattened()[row]);
                while bits != 0 {
                    let skipped = bits.trailing_zeros();
                    let length = (bits >> skipped).trailing_ones();
                    bits &= u32::MAX << (skipped + length);
                    let (start, end) = (left + skipped as i32, left + (skipped + length) as i32);
                    match runs.last_mut() {
                        Some(last) if (last.y, last.z, last.end) == (y, z, start) => last.end = end,
                        _ => runs.push(Run { y, z, start, end }),
                    }
                }
            }
        }
        runs.sort_unstable();
        runs
    }

    /// The cells of a brick that have an empty cell beside them.
    pub(super) fn surface(&self, key: Key) -> Mask {
        without(self.mask(key), &Surroundings::of(self, key).inner(Reach::Faces))
    }
}

impl Run {
    pub(crate) fn count(&self) -> u64 {
        (self.end - self.start) as u64
    }
    pub(crate) fn bounds(&self) -> crate::geometry::Bounds {
        crate::geometry::Bounds::new(
            [self.start, self.y, self.z].map(i64::from),
            [(self.end - self.start).into(), 1, 1],
        )
    }
}
