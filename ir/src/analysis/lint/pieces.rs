//! The connected pieces of each part, and which of them touch in a pose.
//!
//! Cells touch by a face, an edge or a corner, so that a diagonal line is one piece.

use glam::{DAffine3, DVec3};

use crate::analysis::contact::{Placing, Solids};
use crate::base::Order;
use crate::geometry::{Bounds, enclose};
use crate::rig::PartId;
use crate::voxel::{DisjointSets, Grid, Reach, Run, near};

/// The most pieces in a model. Every pair is compared, so the cost is quadratic.
const MOST_PIECES: usize = 5000;

pub(super) struct Piece {
    pub(super) part: PartId,
    pub(super) runs: Vec<Run>,
    pub(super) bounds: Bounds,
    pub(super) count: u64,
}

/// Every piece of every part, the largest first.
pub(super) fn find(grids: &[Grid]) -> Option<Vec<Piece>> {
    let mut pieces = Vec::new();
    for (part, grid) in PartId::enumerate(grids) {
        for runs in grid.pieces(Reach::Corners) {
            let bounds = runs.iter().map(Run::bounds).reduce(Bounds::union).filter(|_| pieces.len() < MOST_PIECES)?;
            pieces.push(Piece { part, bounds, count: runs.iter().map(Run::count).sum(), runs });
        }
    }
    pieces.order_by_key(|piece| std::cmp::Reverse(piece.count));
    Some(pieces)
}

/// For each piece, the largest one that it is joined to in a pose, through any others. `None` if `allowance`, in
/// steps of work, runs out.
pub(super) fn clusters(
    pieces: &[Piece],
    solids: Option<&Solids>,
    pose: &[DAffine3],
    allowance: &mut u64,
) -> Option<Vec<usize>> {
    let reaches: Vec<_> = pieces.iter().map(|piece| enclose(&pose[piece.part], &piece.bounds).grown(1)).collect();
    let mut sets = DisjointSets::new(pieces.len());
    for (index, piece) in pieces.iter().enumerate() {
        *allowance = allowance.checked_sub(index as u64)?;
        for (other_index, other) in pieces[..index].iter().enumerate() {
            if other.part != piece.part
                && !reaches[index].intersection(&reaches[other_index]).is_empty()
                && sets.name(index) != sets.name(other_index)
                && piece.touches(other, solids, &Placing::of(pose, [piece.part, other.part]), allowance)?
            {
                sets.join(index, other_index);
            }
        }
    }
    Some((0..pieces.len()).map(|index| sets.name(index)).collect())
}

impl Piece {
    /// Whether two pieces touch.
    fn touches(&self, other: &Piece, solids: Option<&Solids>, placing: &Placing, allowance: &mut u64) -> Option<bool> {
        const PROBE_STEPS: u64 = 40;
        let to_other = placing.to_other;
        // Scaled cells are no guide to what is beside them, so the whole parts are measured.
        if let Some(solids) = solids.filter(|_| placing.is_scaled()) {
            *allowance = allowance.checked_sub(PROBE_STEPS * solids[self.part].work())?;
            return Some(solids[self.part].touch(&solids[other.part], placing, 0.5, None).is_some());
        }
        let is_in_place = to_other.abs_diff_eq(DAffine3::IDENTITY, 1e-9);
        let reach = other.bounds.grown(1);
        let candidates = enclose(&to_other.inverse(), &reach);
        let is_beside = |run: Run| {
            (0..9).any(|row| {
                near(&other.runs, Run { y: run.y + row / 3 - 1, z: run.z + row % 3 - 1, ..run }).next().is_some()
            })
        };
        for run in &self.runs {
            let cells = run.bounds().intersection(&candidates);
            let probes = if cells.is_empty() {
                0
            } else if is_in_place {
                1
            } else {
                cells.size()[0] as u64
            };
            *allowance = allowance.checked_sub(1 + PROBE_STEPS * probes)?;
            let is_touching = |cell| {
                let moved = to_other.transform_point3(crate::geometry::point(cell) + DVec3::splat(0.5));
                // Asking the whole part is much quicker than searching one piece.
                solids.is_none_or(|solids| solids[other.part].is_beside(moved)) && {
                    let [x, y, z] = moved.floor().to_array().map(|part| part as i32);
                    is_beside(Run { y, z, start: x, end: x + 1 })
                }
            };
            if probes > 0 && if is_in_place { is_beside(*run) } else { cells.cells().any(is_touching) } {
                return Some(true);
            }
        }
        Some(false)
    }
}
