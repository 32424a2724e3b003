//! Connected pieces, found from runs of cells.

use super::{Exhausted, Grid, MEMBER, Meter, Reach, Run};

/// Sets that can be joined. Each is named by its lowest member.
pub struct DisjointSets(Vec<usize>);

impl Grid {
    /// The sorted runs of each piece, in the order of their first runs.
    pub(crate) fn pieces(&self, reach: Reach) -> Vec<Vec<Run>> {
        let runs = self.runs();
        let mut sets = DisjointSets::new(runs.len());
        let (rows, inset) = if reach == Reach::Faces { (2, 1) } else { (4, 0) };
        for (dy, dz) in [(0, -1), (-1, 0), (-1, -1), (-1, 1)].into_iter().take(rows) {
            // The probes are sorted as the runs are, so each search goes on from the last.
            let mut first = 0;
            for (index, run) in runs.iter().enumerate() {
                let probe = Run { y: run.y + dy, z: run.z + dz, start: run.start + inset, end: run.end - inset };
                first += runs[first..index].iter().take_while(|run| is_before(run, probe)).count();
                near_from(&runs[..index], first, probe).for_each(|other| sets.join(index, other));
            }
        }
        let mut pieces = Vec::<Vec<Run>>::new();
        let mut piece_of = vec![0; runs.len()];
        for (index, run) in runs.into_iter().enumerate() {
            let first = sets.name(index);
            if first == index {
                piece_of[index] = pieces.len();
                pieces.push(Vec::new());
            }
            pieces[piece_of[first]].push(run);
        }
        pieces
    }

    /// The enclosed empty cells: those that cannot be reached from outside through the faces of empty cells.
    pub(crate) fn cavities(&self, meter: &Meter) -> Result<Grid, Exhausted> {
        let Some(bounds) = self.bounds() else { return Ok(Grid::default()) };
        let air = meter.draw(|set| set.fill_box(&bounds, Some(MEMBER)))?.outside(self, meter)?;
        let inner = bounds.grown(-1);
        let is_enclosed = |piece: &Vec<Run>| piece.iter().all(|run| run.bounds().intersection(&inner) == run.bounds());
        air.chosen_pieces(Reach::Faces, meter, |pieces| pieces.retain(is_enclosed))
    }

    /// The cells of the connected pieces that `choose` leaves in the list.
    pub(crate) fn chosen_pieces(
        &self,
        reach: Reach,
        meter: &Meter,
        choose: impl FnOnce(&mut Vec<Vec<Run>>),
    ) -> Result<Grid, Exhausted> {
        const RUN_STEPS: u64 = 40;
        let starts = |brick: &super::Brick| {
            brick.occupancy().as_flattened().iter().map(|row| u64::from((row & !(row << 1)).count_ones())).sum::<u64>()
        };
        meter.charge(
            self.bricks.values().map(|brick| if brick.is_solid() { 256 } else { RUN_STEPS * starts(brick) }).sum(),
        )?;
        let mut pieces = self.pieces(reach);
        choose(&mut pieces);
        meter.draw(|set| pieces.iter().flatten().try_for_each(|run| set.fill_box(&run.bounds(), Some(MEMBER))))
    }
}

impl DisjointSets {
    pub fn new(count: usize) -> Self {
        Self((0..count).collect())
    }

    /// The name of the set that holds a member.
    pub fn name(&mut self, mut member: usize) -> usize {
        while self.0[member] != member {
            self.0[member] = self.0[self.0[member]];
            member = self.0[member];
        }
        member
    }

    pub fn join(&mut self, a: usize, b: usize) {
        let a = self.name(a);
        let b = self.name(b);
        self.0[a.max(b)] = a.min(b);
    }
}

/// The indices of the sorted runs that are in the probe's row, and overlap it or touch one of its ends.
pub(crate) fn near(runs: &[Run], probe: Run) -> impl Iterator<Item = usize> {
    near_from(runs, runs.partition_point(|run| is_before(run, probe)), probe)
}

fn is_before(run: &Run, probe: Run) -> bool {
    (run.y, run.z, run.end) < (probe.y, probe.z, probe.start)
}

fn near_from(runs: &[Run], first: usize, probe: Run) -> impl Iterator<Item = usize> {
    (first..runs.len())
        .take_while(move |&index| (runs[index].y, runs[index].z, runs[index].start) <= (probe.y, probe.z, probe.end))
}
