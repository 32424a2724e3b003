//! How a grid came to be, as boxes: all that a viewer needs to show it at any step, and to say who placed a voxel.

use crate::change::Change;
use crate::grid::{Exhausted, MEMBER};
use crate::sculptor::{Budget, Sculptor, clip_for};
use crate::{Action, Bounds, Diagnostic, Grid, MaterialId, Operation, Program, Trace, limits};

/// Runs the operations of one part or frame, and says what each does.
pub struct Replay<'a> {
    program: &'a Program,
    operations: &'a [Operation],
    so_far: Sculptor,
    budget: Budget,
}

impl<'a> Replay<'a> {
    /// For some of a program's operations, from [`Program::operations`] or [`Program::frame_operations`].
    pub fn new(program: &'a Program, operations: &'a [Operation]) -> Self {
        Self { program, operations, so_far: Sculptor::default(), budget: Budget::default() }
    }

    /// The boxes that the operation at an index writes, in order. One without a material is emptied.
    pub fn step(&mut self, index: usize) -> Result<Vec<(Bounds, Option<MaterialId>)>, Diagnostic> {
        if index < self.so_far.applied {
            (self.so_far, self.budget) = Default::default();
        }
        let (operation, volume) = (&self.operations[index], self.program.volume().size);
        if operation.action.reads_grid() {
            self.so_far.catch_up(&self.operations[..index], volume, &self.budget)?;
        }
        let change = net_change(operation, &mut self.so_far.grid, &clip_for(volume))
            .map_err(|limit| Diagnostic::from(limit).from_origin(&operation.origin))?;
        let clears = change.cleared.boxes().into_iter().map(|(bounds, _)| (bounds, None));
        Ok(clears
            .chain(change.written.boxes().into_iter().map(|(bounds, material)| (bounds, Some(material))))
            .collect())
    }

    /// The history of the voxels that all the operations leave.
    pub fn trace(&self) -> Result<Trace<'a>, Diagnostic> {
        Ok(Trace::within(self.program, self.operations, &mut { limits::WORK })?)
    }
}

fn net_change(operation: &Operation, grid: &mut Grid, clip: &Bounds) -> Result<Change, Exhausted> {
    let mut change = Change::default();
    match operation.action {
        Action::Fill(..) => operation.apply(&mut change.written, clip)?,
        Action::Clear(shape) => shape.draw(&operation.transform, &mut change.cleared, clip, Some(MEMBER))?,
        Action::Replace { from, to } => change.written.stamp(grid, |material| (material == from).then_some(to))?,
        _ => {
            let whole = match operation.change(grid, clip)? {
                Some(change) => change,
                None if matches!(operation.action, Action::Translate(_)) => {
                    Change { written: operation.moved_voxels(grid, clip)?, cleared: grid.clone(), spill: None }
                }
                None => Change { written: operation.moved_voxels(grid, clip)?, ..Change::default() },
            };
            // Its materials would only cut the boxes up.
            change.cleared.fill_set(&whole.cleared, Some(MEMBER))?;
            change.written = whole.written;
        }
    }
    Ok(change)
}
