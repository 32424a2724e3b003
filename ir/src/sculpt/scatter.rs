//! Places on a surface: seeded, or in rows.

use glam::{DAffine3, DMat3, DVec3};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::change::Site;
use super::filter::Filter;
use crate::geometry::{Bounds, Cell, Seed, Transform, beside, cell_at, point};
use crate::voxel::{Exhausted, Fineness, Grid, MEMBER, Reach, Side};

#[derive(Clone, Debug, PartialEq)]
pub struct Scatter {
    /// The box to keep within; by default the whole part.
    pub region: Option<Bounds>,
    /// The side of a voxel that must be open. By default that is the top, or for rows any.
    pub facing: Option<DVec3>,
    /// The direction that rows follow each other in, if the places are in rows.
    pub along: Option<DVec3>,
    /// What else a voxel must pass.
    pub filter: Option<Filter>,
    pub count: usize,
    /// The least distance between two chosen voxels.
    pub spacing: f64,
    pub seed: Seed,
}

/// A chosen voxel.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Spot {
    /// In the part's cells.
    pub(super) cell: Cell,
    /// The step to the open cell beside it.
    pub(super) step: Cell,
    /// The surface's normal in the statement's coordinates, in 4,096ths.
    normal: Cell,
    pub row: u32,
}

impl Spot {
    pub(super) fn new(side: Side, normal: DVec3, row: u32) -> Self {
        Self { cell: side.cell(), step: cell_at(side.out()), normal: cell_at(normal * 4096.0 + 0.5), row }
    }
}

impl Scatter {
    /// From a block's coordinates to the statement's. The block's first cell is the open one beside the voxel. In rows,
    /// its y is out of the surface and its z is along.
    pub fn frame(&self, spot: &Spot, transform: &Transform, fineness: Fineness) -> DAffine3 {
        let local = |cell: Cell| transform.inverse().transform_point3(point(cell) + 0.5);
        let Some(along) = self.along else {
            return DAffine3::from_translation(local(spot.cell).floor() + self.facing.unwrap_or(DVec3::Y));
        };
        let up = point(spot.normal).normalize();
        let across = [along, DVec3::NEG_Z, DVec3::NEG_Y]
            .map(|way| up.cross(way))
            .into_iter()
            .find(|across| across.length() > 0.05);
        let across = across.unwrap_or(DVec3::X).normalize();
        let turn = DMat3::from_cols(across, up, across.cross(up));
        DAffine3::from_mat3_translation(
            turn,
            local(beside(spot.cell, spot.step)) - turn * DVec3::splat(fineness.count() as f64 / 2.0).with_y(0.5),
        )
    }

    /// With a higher count, the first ones stay the same.
    pub(crate) fn spots(&self, site: &Site) -> Result<Vec<Spot>, Exhausted> {
        let facing = self.facing.unwrap_or(DVec3::Y);
        let open = if self.along.is_some() { Filter::Depth([1; 2]) } else { Filter::Facing(facing) };
        let mut candidates = open.select(&site.voxels_in(self.region)?, false, site)?;
        if let Some(region) = self.region.filter(|_| !site.transform.keeps_cells()) {
            candidates = within_turned(&candidates, &region, site)?;
        }
        if let Some(filter) = &self.filter {
            candidates = filter.select(&candidates, false, site)?;
        }
        if let Some(along) = self.along {
            let spots = super::rows::spots(&candidates, (along, self.facing), self.spacing, site)?;
            return Ok(spots.into_iter().take(self.count).collect());
        }
        let spot = |cell| Spot::new(Side::new(cell, site.transform.step(facing)), facing, 0);
        Ok(self.at_random(&candidates, site)?.into_iter().map(spot).collect())
    }

    fn at_random(&self, candidates: &Grid, site: &Site) -> Result<Vec<Cell>, Exhausted> {
        const CANDIDATE_STEPS: u64 = 100;
        site.meter.charge(CANDIDATE_STEPS * candidates.count())?;
        // Ranked by their place in the statement's coordinates, so that a mirrored copy is a mirror image.
        let inverse = site.transform.inverse();
        let rank = |cell: Cell| self.seed.at(cell_at(inverse.transform_point3(point(cell) + 0.5) * 64.0 + 0.5));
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

/// The voxels whose middles are in a box of the statement's cells.
fn within_turned(voxels: &Grid, region: &Bounds, site: &Site) -> Result<Grid, Exhausted> {
    site.meter.charge(20 * voxels.count())?;
    let back = site.transform.inverse();
    let mut inside = voxels.cells().filter(|&cell| region.contains(cell_at(back.transform_point3(point(cell) + 0.5))));
    site.meter.draw(|set| inside.try_for_each(|cell| set.fill_box(&Bounds::new(cell, [1; 3]), Some(MEMBER))))
}
