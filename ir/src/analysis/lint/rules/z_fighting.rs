//! `z-fighting`: two parts that show different colours on the same face, at rest.

use crate::analysis::lint::Lint;
use crate::analysis::lint::linter::{Linter, grid_of, warning};
use crate::analysis::lint::wording::cell_text;
use crate::base::limits::counted;
use crate::geometry::{Bounds, Cell, CellMap, Transform};
use crate::voxel::{Grid, SPACE};

/// The most bricks that we compare.
const MOST_COMPARED: usize = 2_000_000;

/// A part that rests exactly on the model's grid. The faces of other parts coincide only by chance.
struct Aligned {
    part: usize,
    grid: Grid,
    bounds: Bounds,
    back: CellMap,
}

pub(in crate::analysis::lint) fn check(linter: &mut Linter) -> Option<()> {
    let (model, mut whole, mut parts) = (linter.model, Grid::default(), Vec::new());
    linter.is_small_enough().then_some(())?;
    if model.grids().len() < 2 {
        return Some(());
    }
    for (part, (grid, matrix)) in model.grids().iter().zip(model.rig().rest_pose()).enumerate() {
        let maps = [matrix, matrix.inverse()].map(|matrix| Transform::default().after(matrix).ok()?.cell_map());
        let [Some(there), Some(back)] = maps else { continue };
        let grid = if there == CellMap::IDENTITY { grid.clone() } else { grid.moved(&SPACE, &there, &SPACE).ok()? };
        whole.stamp(&grid, |_| Some(crate::voxel::MaterialId(0))).ok()?;
        parts.extend(grid.bounds().map(|bounds| Aligned { part, grid, bounds, back }));
    }
    let mut allowance = MOST_COMPARED;
    for (index, later) in parts.iter().enumerate() {
        for earlier in parts[..index].iter().filter(|earlier| !earlier.bounds.intersection(&later.bounds).is_empty()) {
            allowance = allowance.checked_sub(later.grid.brick_count())?;
            let mut cells = later.grid.shared_surface(&earlier.grid, &whole);
            let (mut a, mut b) = (later.grid.reader(), earlier.grid.reader());
            let look = |id: Option<crate::voxel::MaterialId>| {
                id.map(|id| (model.palette()[id].color, model.palette()[id].finish))
            };
            cells.retain(|&cell| look(a.get(cell)) != look(b.get(cell)));
            if !cells.is_empty() {
                report(linter, [later, earlier], &cells, &whole)?;
            }
        }
    }
    Some(())
}

fn report(linter: &mut Linter, parts: [&Aligned; 2], cells: &[Cell], whole: &Grid) -> Option<()> {
    let (traces, mut reader) = (linter.traces()?, whole.reader());
    let sides = cells.iter().flat_map(|&cell| {
        (0..6)
            .map(move |side| std::array::from_fn(|i| cell[i] + i64::from(i == side / 2) * (2 * (side as i64 % 2) - 1)))
    });
    let faces = sides.filter(|&beyond| !reader.is_occupied(beyond)).count() as u64;
    let [later, earlier] = parts.map(|part| {
        let color = part.grid.get(cells[0]).map(|material| linter.model.palette()[material].color)?;
        Some((linter.part_name(part.part), color, *traces[part.part].history(part.back.cell(cells[0])).first()?))
    });
    let ((name, color, fill), (other, other_color, other_fill)) = (later?, earlier?);
    let message = format!(
        "`{name}` and `{other}` will flicker on {} that they share, such as at {}, where one is {color} and the other {other_color}",
        counted(faces, "visible face"),
        cell_text(cells[0])
    );
    let remedy = "clear those cells from one part, give both the same colour there, or make one a cell thinner";
    let flagged = grid_of(cells.iter().map(|&cell| Bounds::new(parts[0].back.cell(cell), [1; 3])));
    let warning = warning(Lint::ZFighting, message, remedy)
        .with_note(other_fill.origin.span, format!("`{other}` is sculpted there by this"));
    linter.report(warning, &fill.origin, Some((parts[0].part, flagged)));
    Some(())
}
