//! A whole model as one solid that a slicer accepts: no cavities, and no cells that meet only at an edge or a corner.

use glam::DVec3;

use super::Baker;
use crate::base::{Diagnostic, limits};
use crate::geometry::{Axis, Bounds, Cell, CellMap, beside, point};
use crate::program::{Builder, Model};
use crate::rig::{Drive, JointDraft, JointKind};
use crate::voxel::{Grid, Meter, Reach, SPACE};

/// Cells that barely meet are joined by a fillet of this many to a voxel, if the volume has room.
const FINENESS: i64 = 4;

impl Model {
    /// The model as one part, with each joint at a value; and the number of separate pieces that it is in.
    #[doc(hidden)]
    pub fn solid(&self, values: &[f64]) -> Result<(Self, usize), Diagnostic> {
        let is_unmoved =
            self.rig().pose(values).iter().all(|matrix| matrix.abs_diff_eq(glam::DAffine3::IDENTITY, 1e-9));
        let (grid, corner) = match is_unmoved {
            true => {
                let corner = self.volume().min;
                let united = Grid::united(self.grids(), |_, material| material)?;
                (united.moved(&SPACE, &CellMap::shift(corner.map(|at| -at)), &SPACE)?, corner)
            }
            false => Baker::new(self)?.bake(values, 0.0).map(|baked| (baked.grid, baked.origin))?,
        };
        let meter = &Meter::after(&grid);
        let (mut grid, fineness) = filleted(grid, meter)?;
        let filling = grid.count_by_material().into_keys().next();
        grid.fill_set(&grid.cavities(meter)?, filling)?;

        // A fixed joint takes the cells back to where the script has them.
        let mut builder = Builder::default();
        let origin = &self.program.origin;
        builder.root_part(origin)?;
        let joint =
            JointDraft::new("placement".into(), Builder::ROOT.into(), JointKind::Scale, Axis::Y, origin.clone());
        let rest = 1.0 / fineness as f64;
        let pivot = Some(DVec3::ZERO);
        builder.define_joint(JointDraft {
            offset: point(corner),
            is_uniform: true,
            rest,
            pivot,
            drive: Drive::Auto,
            ..joint
        })?;
        let mut program = self.program.bare(builder.finish().0.rig);
        (program.volume.at, program.volume.size, program.rig.origin) = (None, None, Some(self.origin()));
        let pieces = grid.pieces(Reach::Faces).len();
        Ok((Self { program, grids: vec![grid], frames: Vec::new() }, pieces))
    }
}

/// The grid with every pinch filled, and how many of its cells make a voxel.
fn filleted(grid: Grid, meter: &Meter) -> Result<(Grid, i64), Diagnostic> {
    let surface = grid.outside(&grid.eroded(1, |_| Reach::Faces, meter)?, meter)?;
    let mut pinches = Vec::new();
    meter.charge(64 * surface.count())?;
    let mut reader = grid.reader();
    for cell in surface.cells() {
        let corners = Bounds::new(cell, [2; 3]).cells();
        pinches.extend(corners.filter(|&corner| pinch(corner, |cell| reader.is_occupied(cell)).is_some()));
    }
    pinches.sort_unstable();
    pinches.dedup();
    let Some(bounds) = grid.bounds().filter(|_| !pinches.is_empty()) else { return Ok((grid, 1)) };
    let fineness = (limits::EXTENT / bounds.end.into_iter().fold(1, i64::max)).min(FINENESS);
    let finer = |cell: Cell| cell.map(|place| place * fineness);
    let mut fine = Grid::default();
    for (bounds, material) in grid.boxes() {
        fine.fill_box(&Bounds { min: finer(bounds.min), end: finer(bounds.end) }, Some(material))?;
    }
    let along = |corner: Cell| {
        (0..3).flat_map(move |axis| {
            (0..fineness)
                .map(move |step| beside(finer(corner), std::array::from_fn(|i| if i == axis { step } else { 0 })))
        })
    };
    let mut waiting: Vec<_> = pinches.into_iter().flat_map(along).collect();
    while let Some(corner) = waiting.pop() {
        meter.charge(8)?;
        let Some(cells) = pinch(corner, |cell| fine.get(cell).is_some()) else { continue };
        let material = cells.cells().find_map(|cell| fine.get(cell));
        for cell in Vec::from_iter(cells.cells().filter(|&cell| fine.get(cell).is_none())) {
            fine.fill_box(&Bounds::new(cell, [1; 3]), material)?;
            waiting.extend(Bounds::new(cell, [2; 3]).cells());
        }
    }
    Ok((fine, fineness))
}

/// The cells to fill, if the surface touches itself at a corner of the grid or along an edge that ends there.
fn pinch(corner: Cell, mut is_occupied: impl FnMut(Cell) -> bool) -> Option<Bounds> {
    let block = Bounds::new(beside(corner, [-1; 3]), [2; 3]);
    let cells: [bool; 8] =
        std::array::from_fn(|nth| is_occupied([0, 1, 2].map(|i| block.min[i] + (nth >> i & 1) as i64)));
    for (axis, side) in (0..3).flat_map(|axis| [(axis, 0), (axis, 1)]) {
        let first = side << axis;
        let [u, v] = [1, 2].map(|step| 1 << ((axis + step) % 3));
        if cells[first] == cells[first | u | v]
            && cells[first | u] == cells[first | v]
            && cells[first] != cells[first | u]
        {
            let mut face = block;
            (face.min[axis], face.end[axis]) = (block.min[axis] + side as i64, block.min[axis] + side as i64 + 1);
            return Some(face);
        }
    }
    let is_odd_pair =
        |nth: usize| (0..8).all(|other| (cells[other] == cells[nth]) == (other == nth || other == 7 - nth));
    (0..4).any(is_odd_pair).then_some(block)
}
