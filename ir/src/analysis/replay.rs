//! Replays operations as boxes, so that a viewer can show a grid at any step and say which statement placed a voxel.

use super::trace::Trace;
use crate::base::Diagnostic;
use crate::geometry::Bounds;
use crate::program::Program;
use crate::rig::PartId;
use crate::sculpt::{Operation, Sculptor, Usage};
use crate::voxel::{Grid, MEMBER, MaterialId};

/// Runs the operations of one part or frame, and says what each does.
pub struct Replay<'a> {
    program: &'a Program,
    part: PartId,
    operations: &'a [Operation],
    so_far: Sculptor,
    usage: Usage,
}

impl<'a> Replay<'a> {
    /// The operations are those of the part, or of one of its frames. The boxes are in that part's own cells.
    pub fn new(program: &'a Program, part: PartId, operations: &'a [Operation]) -> Self {
        Self { program, part, operations, so_far: Sculptor::default(), usage: Usage::default() }
    }

    /// The boxes that the operation at an index writes, in order. One without a material is emptied.
    pub fn step(&mut self, index: usize) -> Result<Vec<(Bounds, Option<MaterialId>)>, Diagnostic> {
        if index < self.so_far.applied {
            (self.so_far, self.usage) = Default::default();
        }
        let operation = &self.operations[index];
        let volume = &self.program.volume().refined(self.program.rig().parts[self.part].fineness);
        let grid = if operation.action.reads_grid() {
            self.so_far.catch_up(&self.operations[..index], volume, &self.usage)?;
            &mut self.so_far.grid
        } else {
            &mut Grid::default()
        };
        let at_limit = |limit| Diagnostic::from(limit).from_origin(&operation.origin);
        let mut cleared = Grid::default();
        let change = operation.change(grid, volume).map_err(at_limit)?;
        // One material for all the emptied cells gives fewer boxes.
        cleared.fill_set(&change.cleared, Some(MEMBER)).map_err(at_limit)?;
        let clears = cleared.boxes().into_iter().map(|(bounds, _)| (bounds, None));
        Ok(clears
            .chain(change.written.boxes().into_iter().map(|(bounds, material)| (bounds, Some(material))))
            .collect())
    }

    /// The history of the voxels that all the operations leave.
    pub fn trace(&self) -> Result<Trace<'a>, Diagnostic> {
        Trace::whole(self.program, self.part, self.operations)
    }
}
