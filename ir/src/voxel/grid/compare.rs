//! Compares grids, and lists their runs of cells, for tracing and the lints.

use super::brick::{Mask, both, without};
use super::edit::MASK_STEPS;
use super::{BRICK, EDGE, Exhausted, Grid, Key, Reach, Surroundings};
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

    pub(crate) fn runs(&self) -> Vec<Run> {
        // Each stretch is one brick, or several solid ones in a row along x.
        let mut stretches: Vec<_> = self.bricks.iter().map(|(&[x, y, z], brick)| ([y, z, x], 1, brick)).collect();
        stretches.sort_unstable_by_key(|&(key, ..)| super::rank(key));
        stretches.dedup_by(|(next, _, other), (first, count, brick)| {
            let goes_on = brick.is_solid()
                && other.is_solid()
                && next[..2] == first[..2]
                && i32::from(next[2]) == i32::from(first[2]) + *count;
            *count += i32::from(goes_on);
            goes_on
        });
        let mut runs = Vec::<Run>::new();
        let corner = |key: i16| i32::from(key) * EDGE as i32;
        for (slab, level) in
            stretches.chunk_by(|a, b| a.0[0] == b.0[0]).flat_map(|slab| (0..BRICK).map(move |level| (slab, level)))
        {
            for (line, row) in
                slab.chunk_by(|a, b| a.0[1] == b.0[1]).flat_map(|line| (0..BRICK).map(move |row| (line, row)))
            {
                for &([y, z, x], count, brick) in line {
                    let y = corner(y) + level as i32;
                    let z = corner(z) + row as i32;
                    let mut bits = u32::from(brick.occupancy()[level][row]);
                    while bits != 0 {
                        let skipped = bits.trailing_zeros();
                        let length = (bits >> skipped).trailing_ones();
                        bits &= u32::MAX << (skipped + length);
                        let start = corner(x) + skipped as i32;
                        let end = start + count * length as i32;
                        match runs.last_mut() {
                            Some(last) if (last.y, last.z, last.end) == (y, z, start) => last.end = end,
                            _ => runs.push(Run { y, z, start, end }),
                        }
                    }
                }
            }
        }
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
