//! The connected pieces of each part, and which of them touch in a pose.
//!
//! Cells touch by a face, an edge or a corner, so that a diagonal line is one piece.

use glam::{DAffine3, DVec3};

use crate::grid::Run;
use crate::transform::enclose;
use crate::{Bounds, Grid};

/// Pieces in a model at most, since every two are compared.
const MOST_PIECES: usize = 5000;

pub(super) struct Piece {
    pub(super) part: usize,
    pub(super) runs: Vec<Run>,
    pub(super) bounds: Bounds,
    pub(super) count: u64,
}

/// Sets that can be joined. Each is named by its lowest member.
struct Sets(Vec<usize>);

/// Every piece of every part, the largest first.
pub(super) fn find(grids: &[Grid]) -> Option<Vec<Piece>> {
    let mut pieces = Vec::new();
    for (part, grid) in grids.iter().enumerate() {
        let runs = grid.runs();
        let mut sets = Sets((0..runs.len()).collect());
        for (index, run) in runs.iter().enumerate() {
            for (y, z) in [(run.y, run.z - 1), (run.y - 1, run.z - 1), (run.y - 1, run.z), (run.y - 1, run.z + 1)] {
                near(&runs[..index], Run { y, z, ..*run }).for_each(|other| sets.join(index, other));
            }
        }
        let mut piece_of = vec![0; runs.len()];
        for (index, run) in runs.into_iter().enumerate() {
            let first = sets.name(index);
            if first == index {
                piece_of[index] = pieces.len();
                pieces.push(Piece { part, runs: Vec::new(), bounds: run.bounds(), count: 0 });
            }
            let piece = pieces.get_mut(piece_of[first]).filter(|_| piece_of[first] < MOST_PIECES)?;
            (piece.bounds, piece.count) =
                (piece.bounds.union(run.bounds()), piece.count + (run.end - run.start) as u64);
            piece.runs.push(run);
        }
    }
    pieces.sort_by_key(|piece| std::cmp::Reverse(piece.count));
    Some(pieces)
}

/// For each piece, the largest one that it is joined to in a pose, through any others. `None` if `allowance`, in
/// steps of work, runs out.
pub(super) fn clusters(pieces: &[Piece], pose: &[DAffine3], allowance: &mut u64) -> Option<Vec<usize>> {
    let reaches: Vec<_> = pieces.iter().map(|piece| grown(enclose(&pose[piece.part], &piece.bounds))).collect();
    let mut sets = Sets((0..pieces.len()).collect());
    for (index, piece) in pieces.iter().enumerate() {
        *allowance = allowance.checked_sub(index as u64)?;
        for (other_index, other) in pieces[..index].iter().enumerate() {
            if other.part != piece.part
                && !reaches[index].intersection(&reaches[other_index]).is_empty()
                && sets.name(index) != sets.name(other_index)
                && piece.touches(other, pose[other.part].inverse() * pose[piece.part], allowance)?
            {
                sets.join(index, other_index);
            }
        }
    }
    Some((0..pieces.len()).map(|index| sets.name(index)).collect())
}

impl Piece {
    /// `to_other` takes this piece's coordinates to the other's.
    fn touches(&self, other: &Piece, to_other: DAffine3, allowance: &mut u64) -> Option<bool> {
        const PROBE_STEPS: u64 = 40;
        let (is_in_place, reach) = (to_other.abs_diff_eq(DAffine3::IDENTITY, 1e-9), grown(other.bounds));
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
            let moved = |cell| {
                let [x, y, z] = to_other
                    .transform_point3(crate::space::point(cell) + DVec3::splat(0.5))
                    .floor()
                    .to_array()
                    .map(|part| part as i32);
                Run { y, z, start: x, end: x + 1 }
            };
            if probes > 0 && if is_in_place { is_beside(*run) } else { cells.cells().map(moved).any(is_beside) } {
                return Some(true);
            }
        }
        Some(false)
    }
}

impl Sets {
    fn name(&mut self, mut member: usize) -> usize {
        while self.0[member] != member {
            self.0[member] = self.0[self.0[member]];
            member = self.0[member];
        }
        member
    }

    fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.name(a), self.name(b));
        self.0[a.max(b)] = a.min(b);
    }
}

/// The indices of the sorted runs that are in the probe's row, and overlap it or end where it does.
fn near(runs: &[Run], probe: Run) -> impl Iterator<Item = usize> {
    let first = runs.partition_point(|run| (run.y, run.z, run.end) < (probe.y, probe.z, probe.start));
    (first..runs.len())
        .take_while(move |&index| (runs[index].y, runs[index].z, runs[index].start) <= (probe.y, probe.z, probe.end))
}

fn grown(bounds: Bounds) -> Bounds {
    Bounds { min: bounds.min.map(|min| min - 1), end: bounds.end.map(|end| end + 1) }
}
