//! The line through a shape whose cells always belong, so that a thin shape neither vanishes nor falls apart.

use glam::DVec3;

use crate::geometry::{Bounds, TOLERANCE, cell_at, point};
use crate::voxel::{Exhausted, Grid, MEMBER, Meter};

/// Adds every cell that a segment touches. `at` says where each share of the way ends up, which takes `steps` of work.
pub(super) fn thread(
    ends: [DVec3; 2],
    (steps, at): (u64, impl Fn(f64) -> DVec3),
    clip: &Bounds,
    grid: &mut Grid,
    meter: &Meter,
) -> Result<(), Exhausted> {
    let Some([start, end]) = crossing(ends, &clip.grown(1)).filter(|_| !clip.is_empty()) else { return Ok(()) };
    let pieces = (ends[0].distance(ends[1]) * (end - start)).ceil().max(1.0);
    meter.charge(pieces as u64 * steps)?;
    let at = |piece: u32| at(start + (end - start) * f64::from(piece) / pieces);
    for piece in (0..pieces as u32).map(|piece| [at(piece), at(piece + 1)]) {
        let around =
            Bounds::spanning(cell_at(piece[0].min(piece[1]) - TOLERANCE), cell_at(piece[0].max(piece[1]) + TOLERANCE));
        let cells = around.intersection(clip).cells().map(|cell| Bounds::new(cell, [1; 3]));
        cells.filter(|cell| crossing(piece, cell).is_some()).try_for_each(|cell| grid.fill_box(&cell, Some(MEMBER)))?;
    }
    Ok(())
}

/// Where a segment enters and leaves a box, from 0 to 1 along it. Touching the box counts.
fn crossing([from, to]: [DVec3; 2], bounds: &Bounds) -> Option<[f64; 2]> {
    let low = point(bounds.min) - from - TOLERANCE;
    let high = point(bounds.end) - from + TOLERANCE;
    let step = to - from;
    let mut start = 0.0f64;
    let mut end = 1.0f64;
    for axis in 0..3 {
        if step[axis] != 0.0 {
            let [a, b] = [low[axis] / step[axis], high[axis] / step[axis]];
            (start, end) = (start.max(a.min(b)), end.min(a.max(b)));
        } else if low[axis] > 0.0 || high[axis] < 0.0 {
            return None;
        }
    }
    (start <= end).then_some([start, end])
}
