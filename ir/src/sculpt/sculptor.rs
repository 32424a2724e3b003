//! Runs a part's operations within the limits that all the parts share.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::classic::CellMove;
use super::operation::Operation;
use crate::base::{Diagnostic, limits};
use crate::geometry::{Bounds, Cell};
use crate::voxel::{Grid, SPACE};

/// What the parts of one model have used so far. Both sums only grow, so whether a model fits does not
/// depend on the order in which threads reach its parts.
#[derive(Debug, Default)]
pub(crate) struct Budget {
    work: AtomicU64,
    peak_bytes: AtomicU64,
}

/// One part's grid, some way through its operations.
#[derive(Clone, Debug, Default)]
pub(crate) struct Sculptor {
    pub(crate) grid: Grid,
    pub(crate) applied: usize,
    peak_bytes: u64,
    charged_work: u64,
}

impl Sculptor {
    /// Applies the operations that it has not seen yet. Without a volume, nothing may reach past the limit.
    pub(crate) fn catch_up(
        &mut self,
        operations: &[Operation],
        volume: Option<Cell>,
        budget: &Budget,
    ) -> Result<(), Diagnostic> {
        for operation in &operations[self.applied..] {
            self.applied += 1;
            let spills = volume.is_none() && spills(operation, &mut self.grid);
            let outcome = if spills { Err(limits::too_wide()) } else { self.apply(operation, volume, budget) };
            outcome.map_err(|error| error.from_origin(&operation.origin))?;
        }
        Ok(())
    }

    fn apply(&mut self, operation: &Operation, volume: Option<Cell>, budget: &Budget) -> Result<(), Diagnostic> {
        let spill = operation.apply(&mut self.grid, &clip_for(volume))?;
        if volume.is_none() && spill.is_some_and(|reach| is_too_wide(&reach)) {
            return Err(limits::too_wide());
        }
        let work = self.grid.work() - std::mem::replace(&mut self.charged_work, self.grid.work());
        let growth = self.grid.bytes().saturating_sub(self.peak_bytes);
        self.peak_bytes += growth;
        if budget.work.fetch_add(work, Relaxed) + work > limits::WORK {
            Err(limits::too_much_work())
        } else if growth > 0 && budget.peak_bytes.fetch_add(growth, Relaxed) + growth > limits::VOXEL_BYTES {
            Err(limits::too_much_memory())
        } else {
            Ok(())
        }
    }
}

/// The cells that operations may write.
pub(crate) fn clip_for(volume: Option<Cell>) -> Bounds {
    volume.map_or(SPACE, |size| Bounds::new([0; 3], size))
}

/// Whether a classic mirror, move or copy would take voxels past the largest possible volume.
fn spills(operation: &Operation, grid: &mut Grid) -> bool {
    let Some(CellMove { source, map }) = operation.cell_move() else { return false };
    grid.charge_scan(&SPACE);
    let read = grid.bounds().map(|bounds| bounds.intersection(&source)).filter(|read| !read.is_empty());
    read.is_some_and(|read| is_too_wide(&map.bounds(&read)))
}

/// Whether a box that reaches into the largest volume there can be also goes past it.
pub(crate) fn is_too_wide(bounds: &Bounds) -> bool {
    bounds.end.iter().all(|&end| end > 0) && bounds.end.iter().any(|&end| end > limits::EXTENT)
}
