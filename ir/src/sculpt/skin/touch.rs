//! The cells that a triangle touches. Those of a whole surface leave no hole, and are joined by faces.

use glam::{DVec2, DVec3};

use crate::geometry::{Bounds, Cell, cell_at, point};
use crate::voxel::{Exhausted, Meter};

/// A cell that comes this near counts as touched, so that rounding decides nothing.
pub(super) const TOUCH: f64 = 1e-7;

/// Visits each cell that meets the triangle's plane, and its outline as seen along each axis.
pub(super) fn touched(
    corners @ [a, b, c]: [DVec3; 3],
    clip: &Bounds,
    meter: &Meter,
    mut visit: impl FnMut(Cell),
) -> Result<(), Exhausted> {
    let half = 0.5 + TOUCH;
    let around =
        Bounds::spanning(cell_at(a.min(b).min(c) - TOUCH), cell_at(a.max(b).max(c) + TOUCH)).intersection(clip);
    let normal = (b - a).cross(c - a);
    // The triangles beside one with no area cover it.
    if around.is_empty() || normal.length_squared() < 1e-18 {
        return meter.charge(2);
    }
    let seen = |point: DVec3, axis: usize| DVec2::new(point[(axis + 1) % 3], point[(axis + 2) % 3]);
    // Across each edge: a direction, and the range that a cell's centre must be in.
    let slabs = [0, 1, 2].map(|axis| {
        let flat = corners.map(|corner| seen(corner, axis));
        [0, 1, 2].map(|edge| {
            let across = (flat[(edge + 1) % 3] - flat[edge]).perp();
            let [on, opposite] = [edge, (edge + 2) % 3].map(|corner| across.dot(flat[corner]));
            let reach = half * across.abs().element_sum() + 1e-9;
            (across, on.min(opposite) - reach, on.max(opposite) + reach)
        })
    });
    let meets = |cell: Cell, axis: usize| {
        let centre = seen(point(cell) + 0.5, axis);
        slabs[axis].iter().all(|(across, low, high)| (*low..=*high).contains(&across.dot(centre)))
    };
    let w = normal.abs().max_position();
    let [u, v] = [(w + 1) % 3, (w + 2) % 3];
    let slope = normal / normal[w];
    let reach = half * slope.abs().element_sum();
    meter.charge(8 + 2 * (around.size()[u] * around.size()[v]) as u64)?;
    let mut cell = around.min;
    for column in around.along(u).flat_map(|first| around.along(v).map(move |second| (first, second))) {
        (cell[u], cell[v], cell[w]) = (column.0, column.1, 0);
        if meets(cell, w) {
            let depth = slope.dot(a - point(cell) - 0.5);
            let [above, last, _] = cell_at(DVec3::new(reach - depth, depth + reach, 0.0));
            for place in (-above).max(around.min[w])..(last + 1).min(around.end[w]) {
                cell[w] = place;
                if meets(cell, u) && meets(cell, v) {
                    visit(cell);
                }
            }
        }
    }
    Ok(())
}
