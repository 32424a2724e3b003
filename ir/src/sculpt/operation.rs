//! One step of sculpting.

use std::sync::Arc;

use super::change::{Change, Provenance, Site};
use super::classic::{self, CellMove};
use super::edit::Edit;
use super::filter::Filter;
use super::lattice::LatticeShape;
use super::stamp::Stamp;
use super::stroke::{Form, Stroke};
use crate::base::{Code, Diagnostic, Origin, limits};
use crate::geometry::{Axis, Bounds, Cell, CellMap, Transform};
use crate::voxel::{Exhausted, Grid, MaterialId, Paint, SPACE, Volume};

/// An action on one part, with where it was written and the transform around it.
#[derive(Clone, Debug, PartialEq)]
pub struct Operation {
    /// What it does, in the statement's own coordinates.
    pub action: Action,
    /// From those coordinates to the model's.
    pub transform: Transform,
    pub origin: Origin,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Fill(LatticeShape, MaterialId),
    Clear(LatticeShape),
    /// Copies each voxel in slice s < `at` to slice 2·`at` − 1 − s.
    Mirror {
        /// The axis that the slices are counted along.
        plane: Axis,
        /// The first slice past the mirror.
        at: i64,
    },
    /// Gives every cell of one material another.
    Replace {
        from: MaterialId,
        to: MaterialId,
    },
    Translate(Cell),
    /// Copies the voxels of a box by an offset.
    Copy(Bounds, Cell),
    /// Applies a shape in a way that the classic operations cannot.
    Stroke(Arc<Stroke>),
    Stamp(Arc<Stamp>),
    Edit(Arc<Edit>),
    Patch(Arc<super::patch::Patch>),
}

impl Action {
    /// Whether it only carries voxels, within a part or from another.
    pub fn is_move(&self) -> bool {
        self.moves_cells() || matches!(self, Self::Patch(patch) if patch.source.is_some())
    }

    pub(crate) fn moves_cells(&self) -> bool {
        match self {
            Self::Mirror { .. } | Self::Translate(_) | Self::Copy(..) => true,
            Self::Edit(edit) => matches!(**edit, Edit::Move(..)),
            Self::Fill(..)
            | Self::Clear(_)
            | Self::Replace { .. }
            | Self::Stroke(_)
            | Self::Stamp(_)
            | Self::Patch(_) => false,
        }
    }

    /// Whether the cells that it changes depend on those that are there.
    pub(crate) fn reads_grid(&self) -> bool {
        match self {
            Self::Fill(..) | Self::Patch(_) => false,
            Self::Stroke(stroke) => stroke.reads_grid(),
            Self::Clear(_)
            | Self::Mirror { .. }
            | Self::Replace { .. }
            | Self::Translate(_)
            | Self::Copy(..)
            | Self::Stamp(_)
            | Self::Edit(_) => true,
        }
    }

    pub(crate) fn paints(&self) -> Vec<&Paint> {
        match self {
            Self::Stroke(stroke) => stroke.paint.iter().collect(),
            Self::Stamp(stamp) => stamp.layers.iter().filter_map(|(paint, _)| paint.as_ref()).collect(),
            Self::Edit(edit) => match &**edit {
                Edit::Grow { paint: Some(paint), .. } | Edit::Flood(_, paint) | Edit::Scatter(_, paint, _) => {
                    vec![paint]
                }
                Edit::Path(path) => vec![&path.paint],
                Edit::Recolor(swaps) => swaps.iter().map(|(_, paint)| paint).collect(),
                _ => Vec::new(),
            },
            _ => Vec::new(),
        }
    }

    /// Whether it moves the colours that are there, or chooses cells by them.
    pub(crate) fn takes_up_colors(&self) -> bool {
        match self {
            Self::Replace { .. } => true,
            Self::Stroke(stroke) => stroke.filter.as_ref().is_some_and(Filter::tests_materials),
            Self::Edit(edit) if matches!(**edit, Edit::Recolor(_)) => true,
            _ => self.moves_cells(),
        }
    }

    /// Where the voxels that it writes come from.
    pub(crate) fn provenance(&self) -> Provenance {
        match self {
            Self::Fill(..) | Self::Clear(_) => Provenance::New,
            Self::Stroke(stroke) if !stroke.reads_grid() => Provenance::New,
            Self::Replace { to, .. } => Provenance::Replaced(*to),
            Self::Translate(_) => Provenance::Moved,
            Self::Mirror { .. } | Self::Copy(..) => Provenance::Carried,
            Self::Edit(edit) if edit.only_carries_materials() => Provenance::Carried,
            Self::Stroke(_) | Self::Stamp(_) | Self::Edit(_) | Self::Patch(_) => Provenance::Painted,
        }
    }

    /// Whether its numbers are small enough for exact arithmetic, with no negative size or radius.
    fn is_in_range(&self) -> bool {
        match *self {
            Self::Fill(shape, _) | Self::Clear(shape) => shape.is_in_range(),
            Self::Mirror { at, .. } => LatticeShape::Cell([at; 3]).is_in_range(),
            Self::Translate(by) => LatticeShape::Cell(by).is_in_range(),
            Self::Copy(bounds, by) => LatticeShape::Box(bounds).is_in_range() && LatticeShape::Cell(by).is_in_range(),
            Self::Stroke(ref stroke) => !matches!(stroke.form, Form::Classic(shape) if !shape.is_in_range()),
            Self::Replace { .. } | Self::Stamp(_) | Self::Edit(_) | Self::Patch(_) => true,
        }
    }
}

impl Operation {
    /// Refuses an operation that cannot be applied to any grid.
    pub(crate) fn check(&self) -> Result<(), Diagnostic> {
        if !self.action.is_in_range() {
            let limit = limits::grouped(limits::COORDINATE as u64);
            let message = format!("a size is negative, or a number is past the limit of {limit}");
            return Err(Code::OutOfRange.error(message));
        }
        let is_projected = matches!(&self.action, Action::Stamp(stamp) if stamp.is_projected);
        if (self.action.moves_cells() || is_projected) && !self.transform.keeps_cells() {
            return Err(Code::BadTransform
                .error("cells cannot be moved inside this transform")
                .with_hint("only whole moves, mirrors and quarter turns keep cells whole; use `symmetric` or `for`"));
        }
        Ok(())
    }

    /// The box that it adds voxels in and the least work that it takes, if those are known without sculpting.
    pub(crate) fn forecast(&self, clip: &Bounds) -> Option<(Bounds, u64)> {
        let transform = &self.transform;
        match &self.action {
            Action::Fill(shape, _) => {
                shape.placed_bounds(transform).map(|bounds| (bounds, shape.work(transform, &bounds.intersection(clip))))
            }
            Action::Stroke(stroke) if stroke.mode.adds() => stroke.placed_bounds(transform).map(|bounds| (bounds, 0)),
            Action::Patch(patch) => patch.placed_bounds(transform).map(|bounds| (bounds, 0)),
            _ => None,
        }
    }

    /// What it would do to a grid, within the volume. The grid is charged for the work.
    pub(crate) fn change(&self, grid: &mut Grid, volume: &Volume) -> Result<Change, Exhausted> {
        let site = Site::new(grid, &self.transform, volume);
        let change = match &self.action {
            Action::Fill(shape, material) => classic::fill(shape, *material, &site),
            Action::Clear(shape) => classic::clear(shape, &site),
            Action::Replace { from, to } => classic::replace(*from, *to, &site),
            Action::Translate(_) => {
                classic::copy(self.cell_move(), &site).map(|copy| Change { cleared: site.grid.clone(), ..copy })
            }
            Action::Mirror { .. } | Action::Copy(..) => classic::copy(self.cell_move(), &site),
            Action::Stroke(stroke) => stroke.change(&site),
            Action::Stamp(stamp) => stamp.change(&site),
            Action::Edit(edit) => edit.change(&site),
            Action::Patch(patch) => patch.change(&site),
        }?;
        let steps = site.meter.spent() - grid.work();
        grid.charge(steps).map(|()| change)
    }

    /// Makes its change to a grid, and returns that change's spill.
    ///
    /// Classic operations are nearly all of a long script, so they write straight into the grid and report no spill.
    pub(crate) fn apply(&self, grid: &mut Grid, volume: &Volume) -> Result<Option<Bounds>, Exhausted> {
        let clip = &volume.clip();
        match (&self.action, self.cell_move()) {
            (Action::Fill(shape, material), _) => shape.draw(&self.transform, grid, clip, Some(*material))?,
            (Action::Clear(shape), _) => shape.draw(&self.transform, grid, clip, None)?,
            (Action::Replace { from, to }, _) => grid.replace(*from, *to)?,
            (action, Some(CellMove { source, map })) => {
                grid.charge_scan(&source);
                let moved = grid.moved(&source, &map, clip)?;
                if let Action::Translate(_) = action { *grid = moved } else { grid.overlay(moved)? }
            }
            (_, None) => {
                let change = self.change(grid, volume)?;
                let spill = change.spill;
                return change.apply(grid).map(|()| spill);
            }
        }
        Ok(None)
    }

    /// For a classic mirror, move or copy: the cells that it reads, and where it takes them.
    pub(crate) fn cell_move(&self) -> Option<CellMove> {
        let frame = || self.transform.cell_map();
        let shift = |source, by| Some(CellMove { source, map: CellMap::shift(frame()?.vector(by)) });
        match self.action {
            Action::Translate(by) => shift(SPACE, by),
            Action::Copy(bounds, by) => shift(frame()?.bounds(&bounds), by),
            Action::Mirror { plane, at } => {
                let (plane, is_reversed) = frame()?.axis(plane);
                let at = frame()?.point([at; 3])[plane.index()];
                let mut source = SPACE;
                let cut = if is_reversed { &mut source.min } else { &mut source.end };
                cut[plane.index()] = at;
                Some(CellMove { source, map: CellMap::mirror(plane, at) })
            }
            _ => None,
        }
    }
}
