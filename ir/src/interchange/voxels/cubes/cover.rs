//! Covers voxels with few boxes, whatever their colours, since a texture carries those.

use rustc_hash::FxHashMap;

use crate::base::{Diagnostic, Order};
use crate::geometry::{Bounds, Cell};
use crate::interchange::voxels::boxes::boxes;
use crate::voxel::{Grid, MEMBER, Meter, Palette};

/// Past this many cells in all boxes, we do not look for needless ones.
const MOST_VISITS: u64 = 8_000_000;

/// The boxes of what is opaque, and those of glass. The first may overlap, since two faces with the same texels look like one.
pub(super) fn of(grid: &Grid, palette: &Palette) -> Result<[Vec<Bounds>; 2], Diagnostic> {
    let meter = &Meter::unlimited();
    let clear = Vec::from_iter(grid.count_by_material().into_keys().filter(|&id| palette[id].is_see_through()));
    let glass = grid.holding(grid, &clear, meter)?;
    let opaque = Grid::united([&grid.outside(&glass, meter)?], |_, _| MEMBER)?;
    let glass = Grid::united([&glass], |_, _| MEMBER)?;
    let [overlapping, apart, glass] =
        [boxes(&opaque), opaque.boxes(), glass.boxes()].map(|boxes| Vec::from_iter(boxes.into_iter().map(|own| own.0)));
    Ok([std::cmp::min_by_key(needed(overlapping), apart, Vec::len), glass])
}

/// Without those that the others cover between them.
fn needed(mut boxes: Vec<Bounds>) -> Vec<Bounds> {
    if boxes.iter().map(Bounds::cell_count).sum::<u64>() > MOST_VISITS {
        return boxes;
    }
    let mut layers = FxHashMap::<Cell, u32>::default();
    boxes.iter().flat_map(|bounds| bounds.cells()).for_each(|cell| *layers.entry(cell).or_default() += 1);
    boxes.order_by_key(Bounds::cell_count);
    boxes.retain(|bounds| {
        let is_needed = bounds.cells().any(|cell| layers[&cell] == 1);
        bounds.cells().filter(|_| !is_needed).for_each(|cell| *layers.entry(cell).or_default() -= 1);
        is_needed
    });
    boxes
}
