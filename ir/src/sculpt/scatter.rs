//! Seeded places on a surface.

use glam::DVec3;
use rustc_hash::FxHashMap;

use super::change::Site;
use super::filter::Filter;
use crate::geometry::{Bounds, Cell, Seed, beside, point};
use crate::voxel::{Exhausted, Reach};

#[derive(Clone, Debug, PartialEq)]
pub struct Scatter {
    /// The box to keep within; by default the whole part.
    pub region: Option<Bounds>,
    /// The side of a voxel that must be open.
    pub facing: DVec3,
    /// What else a voxel must pass.
    pub filter: Option<Filter>,
    pub count: usize,
    /// The least distance between two chosen voxels.
    pub spacing: f64,
    pub seed: Seed,
}

impl Scatter {
    /// The chosen voxels, in the model's cells. With a higher count, the first ones stay the same.
    pub(crate) fn voxels(&self, site: &Site) -> Result<Vec<Cell>, Exhausted> {
        const CANDIDATE_STEPS: u64 = 100;
        let mut candidates = Filter::Facing(self.facing).select(&site.voxels_in(self.region)?, false, site)?;
        if let Some(filter) = &self.filter {
            candidates = filter.select(&candidates, false, site)?;
        }
        site.meter.charge(CANDIDATE_STEPS * candidates.count())?;
        // Ranked by their place in the statement's coordinates, so that a mirrored copy is a mirror image.
        let inverse = site.transform.inverse();
        let rank = |cell: Cell| {
            self.seed.at(crate::geometry::cell_at(inverse.transform_point3(point(cell) + 0.5) * 64.0 + 0.5))
        };
        let mut ranked: Vec<_> = candidates.cells().map(|cell| (rank(cell), cell)).collect();
        ranked.sort_unstable();
        let mut taken = FxHashMap::<Cell, Vec<Cell>>::default();
        let side = self.spacing.ceil().max(1.0) as i64;
        let has_room = |&cell: &Cell| {
            let home = cell.map(|place| place.div_euclid(side));
            let mut others = Reach::Corners.offsets().filter_map(|offset| taken.get(&beside(home, offset))).flatten();
            let has_room = others.all(|&other| point(other).distance(point(cell)) >= self.spacing);
            drop(others);
            taken.entry(home).or_default().extend(has_room.then_some(cell));
            has_room
        };
        Ok(ranked.into_iter().map(|(_, cell)| cell).filter(has_room).take(self.count).collect())
    }
}
