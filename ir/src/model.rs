//! A checked program, and the voxels that it compiles to.

use rayon::prelude::*;

use crate::sculptor::{Budget, Sculptor};
use crate::{Background, Bounds, Cell, Diagnostic, Grid, Operation, Palette, Rig, Volume};

/// Operations and rig declarations that a [`Builder`](crate::Builder) has checked.
#[derive(Clone, Debug)]
pub struct Program {
    pub(crate) volume: Volume,
    pub(crate) is_rig: bool,
    pub(crate) palette: Palette,
    pub(crate) rig: Rig,
    /// One list for each part of the rig.
    pub(crate) operations: Vec<Vec<Operation>>,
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

    /// The number of voxels, summed over the parts.
    pub fn count(&self) -> u64 {
        self.grids.iter().map(Grid::count).sum()
    }
}
