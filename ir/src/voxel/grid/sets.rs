//! Grids as sets of cells, which is what modes, filters and edits are made from.

use super::brick::{Mask, NONE, both, count, without};
use super::edit::MASK_STEPS;
use super::{BRICK, EDGE, Exhausted, Grid, Key, brick_bounds};
use crate::base::limits;
use crate::geometry::{Bounds, Cell};
use crate::voxel::color::MaterialId;

/// The material of a grid that is only a set.
pub(crate) const MEMBER: MaterialId = MaterialId(0);

/// Counts the work of one operation over all the grids that it makes on the way.
pub(crate) struct Meter {
    spent: std::cell::Cell<u64>,
    most: u64,
}

impl Meter {
    /// A meter that starts from the work already spent on a grid.
    pub(crate) fn after(grid: &Grid) -> Self {
        Self { spent: grid.work.into(), most: limits::WORK }
    }

    pub(crate) fn unlimited() -> Self {
        Self { spent: 0.into(), most: u64::MAX }
    }

    pub(crate) fn spent(&self) -> u64 {
        self.spent.get()
    }

    pub(crate) fn charge(&self, steps: u64) -> Result<(), Exhausted> {
        self.spent.set(self.spent.get().saturating_add(steps));
        if self.spent.get() > self.most { Err(Exhausted::Work) } else { Ok(()) }
    }

    /// Fails now if this many more steps would pass the limit, so that hopeless work is never begun.
    pub(crate) fn expect(&self, steps: u64) -> Result<(), Exhausted> {
        if self.spent.get().saturating_add(steps) > self.most { Err(Exhausted::Work) } else { Ok(()) }
    }

    pub(crate) fn draw(&self, draw: impl FnOnce(&mut Grid) -> Result<(), Exhausted>) -> Result<Grid, Exhausted> {
        let mut grid = Grid::default();
        draw(&mut grid)?;
        self.charge(std::mem::take(&mut grid.work)).map(|()| grid)
    }
}

impl Grid {
    pub(crate) fn mask(&self, key: Key) -> &Mask {
        self.bricks.get(&key).map_or(&NONE, |brick| brick.occupancy())
    }

    /// The voxels that `keep` gives for each brick, with their materials.
    pub(crate) fn filtered(&self, meter: &Meter, mut keep: impl FnMut(Key) -> Mask) -> Result<Grid, Exhausted> {
        meter.draw(|kept| {
            for (&key, brick) in &self.bricks {
                meter.charge(MASK_STEPS)?;
                let dropped = without(brick.occupancy(), &keep(key));
                if dropped != *brick.occupancy() {
                    kept.mask_bytes += brick.heap_bytes();
                    kept.bricks.insert(key, brick.clone());
                    if dropped != NONE {
                        kept.write(key, &dropped, None)?;
                    }
                }
            }
            Ok(())
        })
    }

    pub(crate) fn within(&self, other: &Grid, meter: &Meter) -> Result<Grid, Exhausted> {
        self.filtered(meter, |key| *other.mask(key))
    }

    pub(crate) fn outside(&self, other: &Grid, meter: &Meter) -> Result<Grid, Exhausted> {
        self.filtered(meter, |key| without(&super::ALL, other.mask(key)))
    }

    /// The cells that hold one of these materials in another grid.
    pub(crate) fn holding(&self, other: &Grid, materials: &[MaterialId], meter: &Meter) -> Result<Grid, Exhausted> {
        meter.charge(MASK_STEPS * (self.bricks.len() * materials.len()) as u64)?;
        self.filtered(meter, |key| {
            let Some(brick) = other.bricks.get(&key) else { return NONE };
            let others =
                materials.iter().fold(super::ALL, |others, &material| without(&others, &brick.cells_holding(material)));
            without(brick.occupancy(), &others)
        })
    }

    /// The voxels inside a box. Only the bricks that it touches are looked at.
    pub(crate) fn cropped(&self, bounds: &Bounds, meter: &Meter) -> Result<Grid, Exhausted> {
        meter.draw(|cropped| {
            cropped.work += self.scan_steps(bounds);
            for key in self.keys_within(bounds) {
                let whole = brick_bounds(key);
                let brick = &self.bricks[&key];
                cropped.mask_bytes += brick.heap_bytes();
                cropped.bricks.insert(key, brick.clone());
                cropped.charge(MASK_STEPS)?;
                for (axis, is_high) in (0..3).flat_map(|axis| [(axis, false), (axis, true)]) {
                    let mut cut = whole;
                    if is_high {
                        cut.min[axis] = bounds.end[axis]
                    } else {
                        cut.end[axis] = bounds.min[axis]
                    }
                    cropped.fill_box(&cut.intersection(&whole), None)?;
                }
            }
            Ok(())
        })
    }

    /// The same cells, each with what `material` gives for it, which takes about `steps` a cell.
    pub(crate) fn mapped(
        &self,
        steps: u64,
        meter: &Meter,
        mut material: impl FnMut(Cell) -> Option<MaterialId>,
    ) -> Result<Grid, Exhausted> {
        meter.charge(steps.saturating_mul(self.count()))?;
        let mut found: Vec<(MaterialId, Mask)> = Vec::new();
        meter.draw(|mapped| {
            for (key, brick) in self.bricks() {
                for cell in cells_of(key, brick.occupancy()) {
                    let Some(material) = material(cell) else { continue };
                    let index = found.iter().rposition(|(known, _)| *known == material).unwrap_or_else(|| {
                        found.push((material, NONE));
                        found.len() - 1
                    });
                    let [x, y, z] = super::within_brick(cell);
                    found[index].1[y][z] |= 1 << x;
                }
                mapped.work += MASK_STEPS * found.len() as u64;
                found.drain(..).try_for_each(|(material, cells)| mapped.write(key, &cells, Some(material)))?;
            }
            Ok(())
        })
    }

    /// Writes a material, or emptiness, to the cells that another grid occupies.
    pub(crate) fn fill_set(&mut self, cells: &Grid, paint: Option<MaterialId>) -> Result<(), Exhausted> {
        self.work += MASK_STEPS * cells.bricks.len() as u64;
        cells.bricks.iter().try_for_each(|(&key, brick)| self.write(key, brick.occupancy(), paint))
    }

    pub(crate) fn count_shared(&self, other: &Grid) -> u64 {
        self.bricks.iter().map(|(&key, brick)| count(&both(brick.occupancy(), other.mask(key)))).sum()
    }

    /// Every occupied cell, brick by brick.
    pub(crate) fn cells(&self) -> impl Iterator<Item = Cell> {
        self.bricks().into_iter().flat_map(|(key, brick)| cells_of(key, brick.occupancy()))
    }
}

/// The cells of a mask, if it were that of the brick with this key.
pub(crate) fn cells_of(key: Key, mask: &Mask) -> impl Iterator<Item = Cell> {
    let [left, bottom, back] = brick_bounds(key).min;
    mask.as_flattened().iter().enumerate().filter(|(_, bits)| **bits != 0).flat_map(move |(row, &bits)| {
        let y = bottom + (row / BRICK) as i64;
        let z = back + (row % BRICK) as i64;
        (0..EDGE).filter(move |x| bits >> x & 1 == 1).map(move |x| [left + x, y, z])
    })
}
