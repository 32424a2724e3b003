//! `z-fighting`: two parts that show different colours on the same face.
//!
//! Parts whose cells line up at rest are compared here, brick by brick. `shared_faces` has the rest.

use std::collections::BTreeMap;

use glam::DAffine3;

use crate::analysis::lint::Lint;
use crate::analysis::lint::findings::{About, Cause};
use crate::analysis::lint::linter::{Linter, grid_of, warning};
use crate::analysis::lint::wording::cell_text;
use crate::base::limits::counted;
use crate::base::{Order, Origin, Span};
use crate::geometry::{Bounds, Cell, beside, cell_at, enclose, point};
use crate::program::{Aligned, Lattice, Model};
use crate::voxel::{Grid, MaterialId};

/// The most bricks that we compare, and the most cells of two parts that we trace.
const MOST_COMPARED: usize = 2_000_000;
const MOST_TRACED: usize = 50_000;

pub(in crate::analysis::lint) fn check(linter: &mut Linter) -> Option<()> {
    linter.is_small_enough().then_some(())?;
    let model = linter.model;
    let pose = linter.model.rig().rest_pose();
    let mut allowance = MOST_COMPARED;
    for lattice in Lattice::all(model.rig(), &pose, |part| &model.grids()[part]) {
        let parts = lattice.aligned(|part| &model.grids()[part]).ok()?;
        let mut whole = Grid::default();
        parts.iter().try_for_each(|part| whole.stamp(&part.grid, |_| Some(MaterialId(0)))).ok()?;
        for (index, later) in parts.iter().enumerate() {
            for earlier in
                parts[..index].iter().filter(|earlier| !earlier.bounds.intersection(&later.bounds).is_empty())
            {
                allowance = allowance.checked_sub(later.grid.brick_count())?;
                let mut cells = later.grid.shared_surface(&earlier.grid, &whole);
                let mut a = later.grid.reader();
                let mut b = earlier.grid.reader();
                let look =
                    |id: Option<MaterialId>| id.map(|id| (model.palette()[id].color, model.palette()[id].finish));
                cells.retain(|&cell| look(a.get(cell)) != look(b.get(cell)));
                if !cells.is_empty() {
                    let shown = visible_faces(model, (&pose, &lattice.frames[0]), &cells, &whole);
                    report(linter, [later, earlier], &shown)?;
                }
            }
        }
    }
    super::shared_faces::check(linter)
}

/// Each of a lattice's cells that has faces which no part covers, with their number.
fn visible_faces(
    model: &Model,
    (pose, frame): (&[DAffine3], &DAffine3),
    cells: &[Cell],
    whole: &Grid,
) -> Vec<(Cell, usize)> {
    const SIDES: [Cell; 6] = [[1, 0, 0], [-1, 0, 0], [0, 1, 0], [0, -1, 0], [0, 0, 1], [0, 0, -1]];
    let region =
        cells.iter().map(|&cell| Bounds::new(cell, [1; 3])).reduce(Bounds::union).map(|region| region.grown(1));
    let others = model.grids().iter().zip(pose).map(|(grid, matrix)| (grid, matrix.inverse() * *frame));
    let is_near = |(grid, to_part): &(&Grid, DAffine3)| {
        region.zip(grid.bounds()).is_some_and(|(region, own)| !enclose(to_part, &region).intersection(&own).is_empty())
    };
    let others = Vec::from_iter(others.filter(is_near));
    let mut whole = whole.reader();
    let mut is_open = |cell: Cell| {
        !whole.is_occupied(cell)
            && others
                .iter()
                .all(|(grid, to_part)| grid.get(cell_at(to_part.transform_point3(point(cell) + 0.5))).is_none())
    };
    let faces = cells
        .iter()
        .take(MOST_TRACED)
        .map(|&cell| (cell, SIDES.into_iter().filter(|&side| is_open(beside(cell, side))).count()));
    faces.filter(|(_, faces)| *faces > 0).collect()
}

/// Reports each statement that has made the two parts' colours differ in some of these cells.
fn report(linter: &mut Linter, parts: [&Aligned; 2], cells: &[(Cell, usize)]) -> Option<()> {
    let traces = linter.traces()?;
    let mut blamed = BTreeMap::new();
    for &(cell, faces) in cells {
        let [later, earlier] = parts.map(|part| {
            let colorings: Vec<_> = traces[part.part]
                .history(part.back.cell(cell))
                .into_iter()
                .filter(|operation| !operation.action.moves_cells())
                .collect();
            colorings.last().map(|last| (colorings.len() > 1, &last.origin))
        });
        let later = later?;
        let earlier = earlier?;
        // A statement that has painted over a colour comes before one that only placed a voxel.
        let is_earlier = (earlier.0, order(earlier.1)) > (later.0, order(later.1));
        let origins = if is_earlier { [earlier.1, later.1] } else { [later.1, earlier.1] };
        let (_, count, cells) = blamed.entry((origins[0].span, is_earlier)).or_insert((origins, 0, Vec::new()));
        *count += faces;
        cells.push(cell);
    }
    let mut blamed = Vec::from_iter(blamed);
    blamed.order_by_key(|(_, (_, faces, _))| std::cmp::Reverse(*faces));
    for ((_, is_earlier), ([origin, other_origin], faces, cells)) in blamed {
        let [own, other] = if is_earlier { [parts[1], parts[0]] } else { parts };
        let [name, other_name] = [own, other].map(|part| linter.part_name(part.part));
        let [color, other_color] =
            [own, other].map(|part| part.grid.get(cells[0]).map(|material| linter.model.palette()[material].color));
        let message = format!(
            "`{name}` and `{other_name}` will flicker on {} that they share, such as at {}, where one is {} and the other {}",
            counted(faces, "visible face"),
            cell_text(own.back.cell(cells[0])),
            color?,
            other_color?
        );
        let remedy = "`settle-z-fighting` mends this in the whole model; or make one part a cell thinner there";
        let flagged = grid_of(cells.iter().map(|&cell| Bounds::new(own.back.cell(cell), [1; 3])));
        let warning = warning(Lint::ZFighting, message, remedy)
            .with_note(other_origin.span, format!("`{other_name}` is coloured there by this"));
        let about = About {
            parts: vec![own.part, other.part],
            amount: faces as f64,
            causes: vec![Cause::Parts, Cause::Statement],
            ..About::cells(Some((own.part, flagged)))
        };
        linter.report(warning, origin, about);
    }
    Some(())
}

/// Sorts statements as they ran, from the outermost `use` in.
fn order(origin: &Origin) -> Vec<Span> {
    let mut places: Vec<_> = [origin.span].into_iter().chain(origin.steps().map(|step| step.origin.span)).collect();
    places.reverse();
    places
}
