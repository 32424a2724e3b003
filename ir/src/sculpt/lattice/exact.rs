//! Draws lattice shapes in exact integer arithmetic, with the same cells as the classic tool.

use std::ops::Range;

use super::{Canvas, LatticeShape, edges};
use crate::geometry::{Axis, Bounds, Cell};
use crate::voxel::Exhausted;

/// Draws a shape. The canvas's clip must lie within the shape's bounds.
pub(super) fn draw(shape: &LatticeShape, canvas: &mut Canvas) -> Result<(), Exhausted> {
    let Canvas { clip, paint, .. } = *canvas;
    if let Some((center, radii)) = shape.round_radii() {
        return canvas
            .grid
            .fill_rows(clip, paint, |y, z| around(center[0], ellipsoid_reach(radii, y - center[1], z - center[2])));
    }
    match *shape {
        LatticeShape::Edges(bounds) => edges(bounds).try_for_each(|edge| canvas.fill_box(&edge)),
        LatticeShape::Line(ends) => draw_line(ends, canvas),
        LatticeShape::Cylinder { base, radius, axis, .. } => canvas.grid.fill_rows(clip, paint, |y, z| {
            let dy = y - base[1];
            let dz = z - base[2];
            match axis {
                Axis::X if disc_reach(radius, dy).is_some_and(|reach| dz.abs() <= reach) => clip.along(0),
                Axis::X => 0..0,
                Axis::Y => around(base[0], disc_reach(radius, dz)),
                Axis::Z => around(base[0], disc_reach(radius, dy)),
            }
        }),
        _ => canvas.fill_box(clip),
    }
}

pub(super) fn draw_line(ends: [Cell; 2], canvas: &mut Canvas) -> Result<(), Exhausted> {
    line_cells(ends, *canvas.clip).try_for_each(|cell| canvas.fill_box(&Bounds::new(cell, [1; 3])))
}

/// The cells of a line that lie within `clip` along its longest axis.
pub(super) fn line_cells([from, to]: [Cell; 2], clip: Bounds) -> impl Iterator<Item = Cell> {
    let distance: Cell = std::array::from_fn(|i| (to[i] - from[i]).abs());
    let longest = (0..3).max_by_key(|&i| distance[i]).unwrap_or(0);
    let steps = i128::from(distance[longest].max(1));
    let reached = Bounds::spanning(from, to).intersection(&clip).along(longest);
    reached.map(move |position| {
        let step = i128::from((position - from[longest]).abs());
        std::array::from_fn(|i| {
            let moved = (2 * step * i128::from(distance[i]) + steps) / (2 * steps);
            from[i] + (to[i] - from[i]).signum() * moved as i64
        })
    })
}

fn around(middle: i64, reach: Option<i64>) -> Range<i64> {
    reach.map_or(0..0, |reach| middle - reach..middle + reach + 1)
}

/// The largest a with a² + b² ≤ r², for |b| ≤ r.
fn disc_reach(radius: i64, b: i64) -> Option<i64> {
    radius.unsigned_abs().pow(2).checked_sub(b.unsigned_abs().pow(2)).map(|room| room.isqrt() as i64)
}

/// The largest dx with (dx·ry·rz)² + (dy·rx·rz)² + (dz·rx·ry)² ≤ (rx·ry·rz)², for offsets within the radii.
fn ellipsoid_reach(radii: Cell, dy: i64, dz: i64) -> Option<i64> {
    let [rx, ry, rz] = radii.map(i64::unsigned_abs);
    let squared = |a: u64, b: u64| u128::from(a * b).pow(2);
    let whole = squared(ry, rz);
    let room = whole.checked_sub(squared(dy.unsigned_abs(), rz))?.checked_sub(squared(dz.unsigned_abs(), ry))?;
    let bound = wide_product(rx * rx, room);
    let fits = |dx: u64| dx <= rx && wide_product(dx * dx, whole) <= bound;
    // The estimate in reals is within one of the answer.
    let estimate = (rx as f64 * (room as f64 / whole as f64).sqrt()) as u64;
    (estimate.saturating_sub(1)..=estimate + 1).rev().find(|&dx| fits(dx)).map(|dx| dx as i64)
}

/// A 192-bit product, as its upper 128 and lower 64 bits.
fn wide_product(a: u64, b: u128) -> (u128, u64) {
    let low = u128::from(a) * u128::from(b as u64);
    (u128::from(a) * (b >> 64) + (low >> 64), low as u64)
}
