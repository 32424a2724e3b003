//! A checked program, and the voxels that it compiles to.

use rayon::prelude::*;

use crate::grid::SPACE;
use crate::sculptor::{Budget, Sculptor};
use crate::transform::CellMap;
use crate::{Background, Bounds, Cell, Color, Diagnostic, Grid, Operation, Origin, Palette, Rig, Span, Volume};

/// Operations and rig declarations that a [`Builder`](crate::Builder) has checked.
#[derive(Clone, Debug)]
pub struct Program {
    pub(crate) volume: Volume,
    pub(crate) is_rig: bool,
    pub(crate) palette: Palette,
    pub(crate) rig: Rig,
    /// One list for each part of the rig.
    pub(crate) operations: Vec<Vec<Operation>>,
    /// What a fault of the whole model points at: the volume, or else the start of the script.
    pub(crate) origin: Origin,
    /// The codes of the lints that are allowed, within a block or everywhere.
    pub(crate) allowances: Vec<(&'static str, Option<Span>)>,
    /// Sorted.
    pub(crate) declared_colors: Option<Vec<Color>>,
}

/// A program with the voxels of each part.
#[derive(Clone, Debug)]
pub struct Model {
    program: Program,
    grids: Vec<Grid>,
}

impl Program {
    /// The space that it sculpts in.
    pub fn volume(&self) -> &Volume {
        &self.volume
    }

    /// Whether it is a rig, and not a static model whose one part is called `model`.
    pub fn is_rig(&self) -> bool {
        self.is_rig
    }

    /// Its materials.
    pub fn palette(&self) -> &Palette {
        &self.palette
    }

    /// Its parts, joints and animations.
    pub fn rig(&self) -> &Rig {
        &self.rig
    }

    /// The operations of the part at this index of the rig, in order.
    pub fn operations(&self, part: usize) -> &[Operation] {
        &self.operations[part]
    }

    /// Runs the operations, with the parts spread over threads. Only a limit can make this fail.
    pub fn compile(self) -> Result<Model, Diagnostic> {
        let budget = Budget::default();
        let sculpt = |operations: &Vec<Operation>| {
            let mut sculptor = Sculptor::default();
            sculptor.catch_up(operations, self.volume.size, &budget).map(|()| sculptor.grid)
        };
        let grids: Vec<_> = self.operations.par_iter().map(sculpt).collect();
        Ok(Model { grids: grids.into_iter().collect::<Result<_, _>>()?, program: self })
    }
}

impl Model {
    /// What it was compiled from.
    pub fn program(&self) -> &Program {
        &self.program
    }

    /// Its parts, joints and animations.
    pub fn rig(&self) -> &Rig {
        &self.program.rig
    }

    /// Its materials.
    pub fn palette(&self) -> &Palette {
        &self.program.palette
    }

    /// What lies behind it in pictures.
    pub fn background(&self) -> Background {
        self.program.volume.background
    }

    /// The voxels of each part, in the rig's order.
    pub fn grids(&self) -> &[Grid] {
        &self.grids
    }

    /// The declared volume, or else the one that reaches from the origin around the voxels.
    pub fn size(&self) -> Cell {
        self.program.volume.size.unwrap_or_else(|| self.bounds().map_or([0; 3], |bounds| bounds.end))
    }

    /// The smallest box around all the parts, unposed.
    pub fn bounds(&self) -> Option<Bounds> {
        self.grids.iter().filter_map(Grid::bounds).reduce(Bounds::union)
    }

    /// The model with only the cells of a box, unposed, to show what is inside.
    pub fn cropped(&self, kept: &Bounds) -> Result<Self, Diagnostic> {
        let crop = |grid: &Grid| grid.moved(kept, &CellMap::IDENTITY, &SPACE);
        Ok(Self { program: self.program.clone(), grids: self.grids.iter().map(crop).collect::<Result<_, _>>()? })
    }

    /// The number of voxels, summed over the parts.
    pub fn count(&self) -> u64 {
        self.grids.iter().map(Grid::count).sum()
    }
}
