//! Finds the parts that are copies of others, so that one mesh serves them all.

use glam::{DAffine3, DMat3, DVec3};
use rustc_hash::FxHashMap;
use vxs_ir::{Bounds, Cell, Grid, MaterialId, PartId, point};

/// A larger part is not compared, since that would take a list of its voxels.
const MOST_VOXELS: u64 = 4_000_000;
/// The most different parts that one is compared with, among those of its size and colours.
const MOST_CANDIDATES: usize = 64;

/// A part that others may copy, with its voxels once they are needed.
struct Original<'a> {
    part: PartId,
    grid: &'a Grid,
    bounds: Bounds,
    voxels: Option<Vec<(Cell, MaterialId)>>,
}

/// What no turn changes: a part's fineness, the sides of its box in rising order, and its count of each material.
type Likeness = (i64, Cell, Vec<(MaterialId, u64)>);

#[derive(Default)]
pub(super) struct Originals<'a>(FxHashMap<Likeness, Vec<Original<'a>>>);

impl<'a> Originals<'a> {
    /// An earlier part with the same voxels, and the motion that takes it to this one. `suits` says whether a motion from
    /// a part would do. If there is no such part, this one becomes an original.
    pub(super) fn find(
        &mut self,
        part: PartId,
        grid: &'a Grid,
        suits: impl Fn(PartId, &DAffine3) -> bool,
    ) -> Option<(PartId, DAffine3)> {
        let (grid, fineness) = grid.shown();
        let in_model = |motion: DAffine3| fineness.to_model() * motion * fineness.to_model().inverse();
        let bounds = grid.bounds().filter(|_| grid.count() <= MOST_VOXELS)?;
        let mut sides = bounds.size();
        sides.sort_unstable();
        let alike =
            self.0.entry((fineness.count(), sides, grid.count_by_material().into_iter().collect())).or_default();
        let found = alike.iter_mut().rev().take(MOST_CANDIDATES).find_map(|original| {
            let from = original.bounds;
            let earlier = original.part;
            let fitting = turns().filter(|turn| (*turn * point(from.size())).abs() == point(bounds.size()));
            let motions =
                fitting.map(|turn| DAffine3::from_mat3_translation(turn, bounds.middle() - turn * from.middle()));
            motions
                .filter(|motion| suits(earlier, &in_model(*motion)))
                .find(|motion| original.becomes(grid, motion))
                .map(|motion| (earlier, in_model(motion)))
        });
        alike.extend(found.is_none().then_some(Original { part, grid, bounds, voxels: None }));
        found
    }
}

impl Original<'_> {
    fn becomes(&mut self, other: &Grid, motion: &DAffine3) -> bool {
        let voxels = self.voxels.get_or_insert_with(|| self.grid.voxels());
        let mut reader = other.reader();
        let moved = |cell: Cell| motion.transform_point3(point(cell) + 0.5).as_i64vec3().to_array();
        voxels.iter().all(|&(cell, material)| reader.get(moved(cell)) == Some(material))
    }
}

/// The 24 quarter turns. The first is none, and those about y come next.
fn turns() -> impl Iterator<Item = DMat3> {
    let ways = [DVec3::Y, DVec3::X, DVec3::Z, DVec3::NEG_X, DVec3::NEG_Z, DVec3::NEG_Y];
    let pairs = ways.into_iter().flat_map(move |y| ways.into_iter().map(move |x| (x, y)));
    pairs.filter(|(x, y)| x.dot(*y) == 0.0).map(|(x, y)| DMat3::from_cols(x, y, x.cross(y)))
}
