//! Runs a part's operations within the limits that all the parts share.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

use super::LatticeShape;
use super::classic::CellMove;
use super::operation::{Action, Operation};
use super::tally::{self, Tally};
use crate::base::{Budget, Diagnostic, limits};
use crate::geometry::Bounds;
use crate::voxel::{BRICK, Exhausted, Grid, SPACE, Volume};

/// What the parts of one model have used so far. Both sums only grow, so whether a model fits does not
/// depend on the order in which threads reach its parts.
#[derive(Debug)]
pub(crate) struct Usage {
    work: Mutex<Budget>,
    peak_bytes: AtomicU64,
}

/// One part's grid, some way through its operations.
#[derive(Clone, Debug, Default)]
pub(crate) struct Sculptor {
    pub(crate) grid: Grid,
    pub(crate) applied: usize,
    peak_bytes: u64,
    charged_work: u64,
    /// The last tally, and how many operations had been applied then.
    tallied: Option<(Tally, usize)>,
}

impl Default for Usage {
    fn default() -> Self {
        Self { work: Mutex::new(Budget::new(&limits::SCULPTING)), peak_bytes: AtomicU64::new(0) }
    }
}

impl Usage {
    pub(crate) fn work(&self) -> u64 {
        self.work.lock().unwrap_or_else(PoisonError::into_inner).spent()
    }

    fn spend(&self, steps: u64, operation: &Operation) -> Result<(), Diagnostic> {
        let mut work = self.work.lock().unwrap_or_else(PoisonError::into_inner);
        work.bill(operation.origin.clone());
        work.spend(steps)
    }
}

impl Sculptor {
    /// A sculptor that has made a start. If the list opens with very many plain boxes, as a terrain does, threads draw
    /// them, each in its own slab of the volume. Near a limit they are left to `catch_up`, which finds the one at fault.
    pub(crate) fn with_head_start(operations: &[Operation], volume: &Volume) -> Self {
        const SLABS: u64 = 4;
        const LEAST_BOXES: usize = 10_000;
        let boxes = || {
            operations.iter().map_while(|operation| match operation.action {
                Action::Fill(LatticeShape::Box(bounds), material) if operation.transform.is_identity() => {
                    Some((bounds, material))
                }
                _ => None,
            })
        };
        let Some(whole) = volume.declared().filter(|_| boxes().nth(LEAST_BOXES).is_some()) else {
            return Self::default();
        };
        // No two slabs may share a brick.
        let back = whole.min[2] - whole.min[2].rem_euclid(BRICK as i64);
        let depth = (((whole.end[2] - back) as u64).div_ceil(SLABS * BRICK as u64) * BRICK as u64) as i64;
        let draw = |slab: u64| {
            let mut grid = Grid::default();
            let mut count = 0;
            let mut clip = whole;
            (clip.min[2], clip.end[2]) = (back + slab as i64 * depth, back + (slab as i64 + 1) * depth);
            let clip = clip.intersection(&whole);
            for (bounds, material) in boxes() {
                count += 1;
                grid.fill_box(&bounds.intersection(&clip), Some(material)).ok()?;
                (grid.work() <= limits::WORK / SLABS && grid.bytes() <= limits::VOXEL_BYTES / SLABS).then_some(())?;
            }
            grid.settle();
            Some((grid, count))
        };
        let mut sculptor = Self::default();
        for (slab, count) in (0..SLABS).into_par_iter().map(draw).collect::<Option<Vec<_>>>().unwrap_or_default() {
            sculptor.grid.take_in(slab);
            sculptor.applied = count;
        }
        sculptor
    }

    /// Applies the operations that it has not seen yet. Without a volume, nothing may reach past the limit.
    pub(crate) fn catch_up(
        &mut self,
        operations: &[Operation],
        volume: &Volume,
        usage: &Usage,
    ) -> Result<(), Diagnostic> {
        for operation in &operations[self.applied..] {
            self.applied += 1;
            self.apply(operation, volume, usage).map_err(|error| error.from_origin(&operation.origin))?;
        }
        // A head start has not been charged yet, if nothing came after it.
        let last = operations.last().filter(|_| self.charged_work == 0 && self.grid.work() > 0);
        last.map_or(Ok(()), |last| self.charge(last, usage).map_err(|error| error.from_origin(&last.origin)))
    }

    /// Catches up, and returns the grid's tally with the number of bricks that it took to find it.
    pub(crate) fn tally(
        &mut self,
        operations: &[Operation],
        volume: &Volume,
        usage: &Usage,
    ) -> Result<(Tally, usize), Diagnostic> {
        let mut tally = self.tallied.filter(|&(_, applied)| applied == self.applied).map(|(tally, _)| tally);
        let mut looked_at = 0;
        // Once following each operation has cost as much as one scan, a scan is cheaper.
        while let (Some(known), Some(next)) = (tally, operations.get(self.applied)) {
            let region = tally::reach(next);
            let (before, bricks_before) = Tally::of(&self.grid, &region);
            self.catch_up(&operations[..=self.applied], volume, usage)?;
            let (after, bricks_after) = Tally::of(&self.grid, &region);
            looked_at += 1 + bricks_before.max(bricks_after);
            tally = known.replacing(before, after).filter(|_| looked_at <= self.grid.brick_count() / 2);
        }
        self.catch_up(operations, volume, usage)?;
        let scan = || (Tally { count: self.grid.count(), bounds: self.grid.bounds() }, self.grid.brick_count());
        let (tally, looked_at) = tally.map_or_else(scan, |tally| (tally, looked_at));
        self.tallied = Some((tally, self.applied));
        Ok((tally, looked_at))
    }

    fn apply(&mut self, operation: &Operation, volume: &Volume, usage: &Usage) -> Result<(), Diagnostic> {
        if volume.size.is_none() {
            destination(operation, &mut self.grid).map_or(Ok(()), |reach| volume.check_room_for(reach))?;
        }
        let spill = operation.apply(&mut self.grid, volume).map_err(|limit| match limit {
            // It was stopped, and would have spent at least all that its part had left.
            Exhausted::Work => {
                let least = (limits::WORK + 1).saturating_sub(self.charged_work);
                usage.spend(least, operation).err().unwrap_or_else(|| limit.into())
            }
            Exhausted::Memory => limit.into(),
        })?;
        spill.map_or(Ok(()), |reach| volume.check_room_for(reach))?;
        self.charge(operation, usage)
    }

    fn charge(&mut self, operation: &Operation, usage: &Usage) -> Result<(), Diagnostic> {
        let work = self.grid.work() - std::mem::replace(&mut self.charged_work, self.grid.work());
        let growth = self.grid.bytes().saturating_sub(self.peak_bytes);
        self.peak_bytes += growth;
        usage.spend(work, operation)?;
        if growth > 0 && usage.peak_bytes.fetch_add(growth, Relaxed) + growth > limits::VOXEL_BYTES {
            Err(limits::too_much_memory())
        } else {
            Ok(())
        }
    }
}

/// The box that a classic mirror, move or copy would take voxels to.
fn destination(operation: &Operation, grid: &mut Grid) -> Option<Bounds> {
    let CellMove { source, map } = operation.cell_move()?;
    grid.charge_scan(&SPACE);
    Some(grid.bounds()?.intersection(&source)).filter(|read| !read.is_empty()).map(|read| map.bounds(&read))
}
