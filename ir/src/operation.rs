//! One step of sculpting.

use std::sync::Arc;

use crate::change::{Change, Site};
use crate::grid::{Exhausted, SPACE};
use crate::transform::CellMap;
use crate::{Axis, Bounds, Cell, Edit, Grid, MaterialId, Origin, Shape, Stamp, Stroke, Transform};

/// An action on one part, with where it was written and the transform around it.
#[derive(Clone, Debug, PartialEq)]
pub struct Operation {
    /// What it does, in the statement's own coordinates.
    pub action: Action,
    /// From those coordinates to the model's.
    pub transform: Transform,
    /// The statement that asked for it.
    pub origin: Origin,
}

/// What an operation does.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Action {
    /// Writes a material to the cells of a shape.
    Fill(Shape, MaterialId),
    /// Empties the cells of a shape.
    Clear(Shape),
    /// Copies each voxel in slice s < `at` to slice 2·`at` − 1 − s.
    Mirror {
        /// The axis that the slices are counted along.
        plane: Axis,
        /// The first slice past the mirror.
        at: i64,
    },
    /// Gives every cell of one material another.
    Replace {
        /// The old material.
        from: MaterialId,
        /// The new material.
        to: MaterialId,
    },
    /// Moves the whole part.
    Translate(Cell),
    /// Copies the voxels of a box by an offset.
    Copy(Bounds, Cell),
    /// Applies a shape in a way that the classic operations cannot.
    Stroke(Arc<Stroke>),
    /// Applies flat art.
    Stamp(Arc<Stamp>),
    /// Edits what is there.
    Edit(Arc<Edit>),
    /// Writes given voxels.
    Patch(Arc<crate::Patch>),
}

/// The cells that an edit reads, and where it takes them, in the model's coordinates.
pub(crate) struct Motion {
    pub(crate) source: Bounds,
    pub(crate) map: CellMap,
}

impl Action {
    /// Whether it takes cells from one place to another.
    pub(crate) fn moves_cells(&self) -> bool {
        match self {
            Self::Edit(edit) => matches!(**edit, Edit::Move(..)),
            _ => matches!(self, Self::Mirror { .. } | Self::Translate(_) | Self::Copy(..)),
        }
    }

    /// Whether the cells that it writes depend on those that are there.
    pub(crate) fn reads_grid(&self) -> bool {
        match self {
            Self::Stroke(stroke) => stroke.reads_grid(),
            action => !matches!(action, Self::Fill(..) | Self::Clear(_) | Self::Patch(_)),
        }
    }

    /// Whether it makes sense only under a transform that keeps cells whole.
    pub(crate) fn needs_whole_cells(&self) -> bool {
        self.moves_cells() || matches!(self, Self::Stamp(stamp) if stamp.is_projected)
    }
}

impl Operation {
    /// Applies it to a grid, dropping whatever falls outside `clip`.
    pub(crate) fn apply(&self, grid: &mut Grid, clip: &Bounds) -> Result<(), Exhausted> {
        match self.action {
            Action::Fill(shape, material) => shape.draw(&self.transform, grid, clip, Some(material)),
            Action::Clear(shape) => shape.draw(&self.transform, grid, clip, None),
            Action::Replace { from, to } => grid.replace(from, to),
            Action::Translate(_) => self.moved_voxels(grid, clip).map(|moved| *grid = moved),
            Action::Mirror { .. } | Action::Copy(..) => {
                let moved = self.moved_voxels(grid, clip)?;
                grid.overlay(moved)
            }
            Action::Stroke(_) | Action::Stamp(_) | Action::Edit(_) | Action::Patch(_) => {
                self.change(grid, clip)?.unwrap_or_default().apply(grid)
            }
        }
    }

    /// What it would do to a grid, unless it is classic. The grid is charged for the work.
    pub(crate) fn change(&self, grid: &mut Grid, clip: &Bounds) -> Result<Option<Change>, Exhausted> {
        let site = Site::new(grid, &self.transform, clip);
        let change = match &self.action {
            Action::Stroke(stroke) => stroke.change(&site)?,
            Action::Stamp(stamp) => stamp.change(&site)?,
            Action::Edit(edit) => edit.change(&site)?,
            Action::Patch(patch) => patch.change(&site)?,
            _ => return Ok(None),
        };
        let steps = site.meter.spent() - grid.work();
        grid.charge(steps).map(|()| Some(change))
    }

    /// The voxels that this edit takes from a grid, where it puts them.
    pub(crate) fn moved_voxels(&self, grid: &mut Grid, clip: &Bounds) -> Result<Grid, Exhausted> {
        let Some(Motion { source, map }) = self.motion() else { return Ok(Grid::default()) };
        grid.charge_scan(&source);
        grid.moved(&source, &map, clip)
    }

    /// `None` unless the action moves cells. The builder accepts those only under transforms that keep cells.
    pub(crate) fn motion(&self) -> Option<Motion> {
        let frame = self.transform.cell_map()?;
        let shift = |source, by| Motion { source, map: CellMap::shift(frame.vector(by)) };
        match self.action {
            Action::Translate(by) => Some(shift(SPACE, by)),
            Action::Copy(bounds, by) => Some(shift(frame.bounds(&bounds), by)),
            Action::Mirror { plane, at } => {
                let (plane, is_reversed) = frame.axis(plane);
                let (at, mut source) = (frame.point([at; 3])[plane.index()], SPACE);
                let cut = if is_reversed { &mut source.min } else { &mut source.end };
                cut[plane.index()] = at;
                Some(Motion { source, map: CellMap::mirror(plane, at) })
            }
            _ => None,
        }
    }
}
