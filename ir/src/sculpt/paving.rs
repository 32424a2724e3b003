//! The tops and undersides of masonry.
//!
//! Courses are planes, so a flat top that lies in one is all mortar, and any other shows the walls' joints as streaks.
//! Which cells are tops is known only once the sculpting that stacks and carves them is done, so they are laid then.

use super::change::Site;
use crate::geometry::{Cell, beside};
use crate::voxel::{Exhausted, Grid, GridReader, Masonry, MaterialId, Paint, Surroundings};

/// New tones for the voxels of a masonry whose face across its courses is bare.
pub(super) fn paved(paint: &Paint, site: &Site) -> Result<Grid, Exhausted> {
    let grid = site.grid;
    let meter = &site.meter;
    let Some(masonry) = paint.masonry() else { return Ok(Grid::default()) };
    let own = grid.holding(grid, paint.tones(), meter)?;
    let mut paved = Grid::default();
    // A cell that is both an underside and a top is a top.
    for way in [-1, 1] {
        let outward = step(masonry.axis, way);
        meter.charge(300 * own.brick_count() as u64)?;
        let face = own.filtered(meter, |key| {
            let around = Surroundings::of(grid, key);
            std::array::from_fn(|y| std::array::from_fn(|z| !around.row(y, z, outward)))
        })?;
        let mut paver = Paver { masonry: &masonry, outward, own: own.reader(), face: face.reader() };
        paved.overlay(face.mapped(4 * Paint::CELL_STEPS, meter, |cell| paver.tone(cell))?)?;
    }
    Ok(paved)
}

struct Paver<'a> {
    masonry: &'a Masonry<'a>,
    outward: Cell,
    /// All the voxels of the masonry, and those that are bare on the outward side.
    own: GridReader<'a>,
    face: GridReader<'a>,
}

fn step(axis: usize, count: i64) -> Cell {
    std::array::from_fn(|i| if i == axis { count } else { 0 })
}

impl Paver<'_> {
    /// `None` to leave a cell as it is.
    fn tone(&mut self, cell: Cell) -> Option<MaterialId> {
        let sides = self.masonry.sides();
        let mut is_rim = false;
        for (axis, way) in sides.into_iter().flat_map(|axis| [(axis, -1), (axis, 1)]) {
            if !self.own.is_occupied(beside(cell, step(axis, way))) {
                // On a slope, the courses must show.
                if self.own.is_occupied(beside(beside(cell, step(axis, -way)), self.outward)) {
                    return None;
                }
                is_rim = true;
            }
        }
        let narrow = sides.into_iter().filter_map(|axis| Some((self.narrow_span(cell, axis)?, axis)));
        match narrow.min_by_key(|&([back, front], axis)| (back + front, std::cmp::Reverse(axis))) {
            // The blocks of a thin wall go right through it.
            Some(([_, front], axis)) => self.rim_tone(beside(cell, step(axis, front))),
            None if is_rim => self.rim_tone(cell),
            None => None,
        }
        .or(Some(self.masonry.paving(cell, is_rim)))
    }

    /// How far the face goes on each way along an axis, if it is no wider than a block.
    fn narrow_span(&mut self, cell: Cell, axis: usize) -> Option<[i64; 2]> {
        let widest = self.masonry.widest_block();
        let [back, front] = [-1, 1].map(|way| {
            (1..=widest).take_while(|count| self.face.is_occupied(beside(cell, step(axis, way * count)))).count() as i64
        });
        (back + front < widest).then_some([back, front])
    }

    /// A cell on the edge is part of the wall too. Its course grows into any bed of mortar there.
    fn rim_tone(&mut self, cell: Cell) -> Option<MaterialId> {
        let inner = self.own.get(beside(cell, self.outward.map(|part| -part * self.masonry.joint())))?;
        self.own.get(cell).filter(|&tone| tone != self.masonry.mortar()).or(Some(inner))
    }
}
