//! A part's voxels as plain bits, with its surface in small patches, so that two posed parts are quick to compare.

use std::sync::OnceLock;

use glam::{DAffine3, DVec3, IVec3};

use crate::geometry::{Bounds, point};
use crate::rig::PartId;
use crate::voxel::Grid;

/// The side of a patch, and of a cell of the coarse map.
const PATCH: i32 = 4;
/// The most cells in the boxes around all the parts.
const MOST_CELLS: u64 = 1 << 29;

pub(crate) struct Solids<'a>(Vec<(&'a Grid, OnceLock<Solid>)>);

pub(crate) struct Solid {
    /// The lowest cell and the size of the box around it.
    corner: IVec3,
    size: IVec3,
    /// A bit for each cell of that box: by y, then z, then x.
    bits: Vec<u64>,
    /// For each patch-sized block of a slightly larger box, whether there is a voxel in it or in a block beside it.
    is_near: Vec<bool>,
    /// The middle of each patch, and the middles of its surface cells.
    patches: Vec<(DVec3, Vec<DVec3>)>,
    pub(crate) count: u64,
}

/// Where one part is to another. Distances that are measured with it are in the model's voxels, under any scale.
#[derive(Clone, Copy)]
pub(crate) struct Placing {
    pub(crate) to_other: DAffine3,
    /// The size of a cell of the other, and half that of one of its own, along the other's axes.
    cell: DVec3,
    own_half: DVec3,
}

impl Placing {
    const UNSCALED_POINT: Self = Self { to_other: DAffine3::IDENTITY, cell: DVec3::ONE, own_half: DVec3::ZERO };

    pub(crate) fn of(pose: &[DAffine3], [own, other]: [PartId; 2]) -> Self {
        let to_other = pose[other].inverse() * pose[own];
        let cell = cell_size(&pose[other]);
        let rows = DVec3::from_array([0, 1, 2].map(|axis| to_other.matrix3.row(axis).length()));
        Self { to_other, cell, own_half: rows * cell / 2.0 }
    }

    pub(crate) fn is_scaled(&self) -> bool {
        !self.cell.abs_diff_eq(DVec3::ONE, 1e-6) || !self.own_half.abs_diff_eq(DVec3::splat(0.5), 1e-6)
    }

    /// The gap between a cell of each, given their middles in the other's space.
    fn between(&self, own: DVec3, other: DVec3) -> f64 {
        (((own - other).abs() - 0.5) * self.cell - self.own_half).max(DVec3::ZERO).length()
    }
}

/// How long a matrix makes a cell along each of its axes.
pub(crate) fn cell_size(matrix: &DAffine3) -> DVec3 {
    DVec3::from_array([0, 1, 2].map(|axis| matrix.matrix3.col(axis).length()))
}

impl<'a> Solids<'a> {
    /// `None` if they would take too much memory.
    pub(crate) fn of(grids: &'a [Grid]) -> Option<Self> {
        let cells: u64 = grids.iter().filter_map(Grid::bounds).map(|bounds| bounds.cell_count()).sum();
        (cells <= MOST_CELLS).then(|| Self(grids.iter().map(|grid| (grid, OnceLock::new())).collect()))
    }
}

impl std::ops::Index<PartId> for Solids<'_> {
    type Output = Solid;

    fn index(&self, part: PartId) -> &Solid {
        self.0[part].1.get_or_init(|| Solid::of(self.0[part].0))
    }
}

impl Solid {
    fn of(grid: &Grid) -> Self {
        let bounds = grid.bounds().unwrap_or(Bounds::new([0; 3], [0; 3]));
        let corner = point(bounds.min).as_ivec3();
        let size = point(bounds.size()).as_ivec3();
        let runs = grid.runs();
        let mut solid =
            Self { corner, size, bits: Vec::new(), is_near: Vec::new(), patches: Vec::new(), count: grid.count() };
        solid.bits = vec![0; solid.words() * (size.y * size.z) as usize];
        for run in &runs {
            let row = solid.row_start(run.y - corner.y, run.z - corner.z);
            let [start, end] = [run.start, run.end].map(|x| x - corner.x);
            for word in start / 64..=(end - 1) / 64 {
                let first = (start - 64 * word).max(0);
                let last = (end - 1 - 64 * word).min(63);
                solid.bits[row + word as usize] |= (u64::MAX << first) & (u64::MAX >> (63 - last));
            }
        }
        solid.find_surface();
        solid
    }

    fn words(&self) -> usize {
        (self.size.x as usize).div_ceil(64)
    }

    fn row_start(&self, y: i32, z: i32) -> usize {
        (y * self.size.z + z) as usize * self.words()
    }

    /// One word of a row, which is empty outside the box.
    fn word(&self, word: i32, y: i32, z: i32) -> u64 {
        let is_inside =
            (word as usize) < self.words() && (y as u32) < self.size.y as u32 && (z as u32) < self.size.z as u32;
        if is_inside { self.bits[self.row_start(y, z) + word as usize] } else { 0 }
    }

    fn find_surface(&mut self) {
        let blocks = self.blocks();
        let mut patch_of = vec![u32::MAX; blocks.element_product() as usize];
        let mut is_filled = vec![false; blocks.element_product() as usize];
        let index = |block: IVec3| ((block.y * blocks.z + block.z) * blocks.x + block.x) as usize;
        for (y, z) in (0..self.size.y).flat_map(|y| (0..self.size.z).map(move |z| (y, z))).collect::<Vec<_>>() {
            for word in 0..self.words() as i32 {
                let own = self.word(word, y, z);
                let along = (own << 1 | self.word(word - 1, y, z) >> 63) & (own >> 1 | self.word(word + 1, y, z) << 63);
                let around = [(y - 1, z), (y + 1, z), (y, z - 1), (y, z + 1)].map(|(y, z)| self.word(word, y, z));
                let mut surface = own & !around.into_iter().fold(along, |all, row| all & row);
                for nibble in (0..16).filter(|nibble| own >> (4 * nibble) & 15 != 0) {
                    is_filled[index(IVec3::new(16 * word + nibble, y / PATCH, z / PATCH) + 1)] = true;
                }
                while surface != 0 {
                    let cell = IVec3::new(64 * word + surface.trailing_zeros() as i32, y, z);
                    let patch = &mut patch_of[index(cell / PATCH + 1)];
                    if *patch == u32::MAX {
                        *patch = self.patches.len() as u32;
                        self.patches.push(((self.corner + cell / PATCH * PATCH + PATCH / 2).as_dvec3(), Vec::new()));
                    }
                    self.patches[*patch as usize].1.push((self.corner + cell).as_dvec3() + 0.5);
                    surface &= surface - 1;
                }
            }
        }
        // The border of empty blocks keeps a step along an axis from running into the next row.
        for step in [IVec3::X, IVec3::Y, IVec3::Z].map(index) {
            let at = |block: usize| is_filled.get(block).copied().unwrap_or(false);
            is_filled = (0..is_filled.len())
                .map(|block| at(block) || at(block + step) || at(block.wrapping_sub(step)))
                .collect();
        }
        self.is_near = is_filled;
    }

    fn blocks(&self) -> IVec3 {
        (self.size + PATCH - 1) / PATCH + 2
    }

    /// The cell of its box that a point is in. Casting truncates, so we first move every point that matters above 0.
    fn cell_at(&self, point: DVec3) -> IVec3 {
        const MARGIN: i32 = 1 << 12;
        (point.clamp(DVec3::splat(-1e6), DVec3::splat(1e6)) + f64::from(MARGIN)).as_ivec3() - MARGIN - self.corner
    }

    fn has(&self, cell: IVec3) -> bool {
        self.word(cell.x >> 6, cell.y, cell.z) >> (cell.x & 63) & 1 != 0
    }

    /// Whether a point is in one of its voxels.
    pub(crate) fn holds(&self, point: DVec3) -> bool {
        self.has(self.cell_at(point))
    }

    /// False only if there is no voxel within a patch's side of a point.
    pub(crate) fn may_be_near(&self, point: DVec3) -> bool {
        let block: IVec3 = (self.cell_at(point) >> 2) + 1;
        let blocks = self.blocks();
        block.as_uvec3().cmplt(blocks.as_uvec3()).all()
            && self.is_near[((block.y * blocks.z + block.z) * blocks.x + block.x) as usize]
    }

    /// Whether the cell that a point is in has a voxel, or touches one.
    pub(crate) fn is_beside(&self, point: DVec3) -> bool {
        let cell = self.cell_at(point);
        self.may_be_near(point) && (0..27).any(|nth| self.has(cell + IVec3::new(nth % 3, nth / 3 % 3, nth / 9) - 1))
    }

    /// The distance from a point to its nearest voxel, if that is at most `reach`.
    pub(crate) fn distance(&self, point: DVec3, reach: f64) -> Option<f64> {
        self.gap_to_cell(&Placing::UNSCALED_POINT, point, reach)
    }

    /// The same for a point of a part that is placed against this one.
    pub(crate) fn distance_from(&self, placing: &Placing, point: DVec3, reach: f64) -> Option<f64> {
        self.gap_to_cell(&Placing { own_half: DVec3::ZERO, ..*placing }, point, reach)
    }

    fn gap_to_cell(&self, placing: &Placing, middle: DVec3, reach: f64) -> Option<f64> {
        let middle = placing.to_other.transform_point3(middle);
        let window = (placing.own_half + reach) / placing.cell;
        let low = self.cell_at(middle - window).max(IVec3::ZERO);
        let high = self.cell_at(middle + window).min(self.size - 1);
        let mut least = f64::INFINITY;
        for (y, z) in (low.y..=high.y).flat_map(|y| (low.z..=high.z).map(move |z| (y, z))) {
            for cell in (low.x..=high.x).map(|x| IVec3::new(x, y, z)).filter(|&cell| self.has(cell)) {
                least = least.min(placing.between(middle, (self.corner + cell).as_dvec3() + 0.5));
            }
        }
        Some(least).filter(|&distance| distance <= reach)
    }

    /// The middles of its surface cells that may be within 1.4 voxels of another solid. `to_other` takes them there.
    pub(crate) fn surface_near<'a>(&'a self, other: &'a Self, to_other: &'a DAffine3) -> impl Iterator<Item = DVec3> {
        let near = self.patches.iter().filter(|(middle, _)| other.may_be_near(to_other.transform_point3(*middle)));
        near.flat_map(|(_, cells)| cells).copied()
    }

    /// The middles of its surface cells that are inside another solid.
    pub(crate) fn surface_in<'a>(&'a self, other: &'a Self, to_other: &'a DAffine3) -> impl Iterator<Item = DVec3> {
        self.surface_near(other, to_other).filter(|&cell| other.holds(to_other.transform_point3(cell)))
    }

    /// A surface cell that is within `gap` of another solid, which is at most 0.9. `likely` is tried first.
    pub(crate) fn touch(&self, other: &Self, placing: &Placing, gap: f64, likely: Option<DVec3>) -> Option<DVec3> {
        let Placing { to_other, cell, own_half } = placing;
        let is_near = |cell: &DVec3| other.gap_to_cell(placing, *cell, gap).is_some();
        // The coarse map reaches only a patch's side.
        let reach = (f64::from(PATCH) * own_half + gap) / cell;
        let may_be_near = |middle: DVec3| match reach.max_element() <= f64::from(PATCH) {
            true => other.may_be_near(middle),
            false => {
                middle.clamp(other.corner.as_dvec3() - reach, (other.corner + other.size).as_dvec3() + reach) == middle
            }
        };
        let near = self.patches.iter().filter(|(middle, _)| may_be_near(to_other.transform_point3(*middle)));
        likely
            .filter(is_near)
            .or_else(|| self.surface_in(other, to_other).next())
            .or_else(|| near.flat_map(|(_, cells)| cells).copied().find(is_near))
    }

    /// The gap to another solid, and the surface cell where it is narrowest. Wide gaps are measured more roughly.
    pub(crate) fn gap(&self, other: &Self, placing: &Placing) -> (f64, DVec3) {
        const MOST_PATCHES: usize = 256;
        let [own, others] = [self, other].map(|solid| {
            Vec::from_iter(solid.patches.iter().step_by(solid.patches.len().div_ceil(MOST_PATCHES).max(1)))
        });
        let apart = |a: &DVec3, b: &DVec3| placing.between(placing.to_other.transform_point3(*a), *b);
        let mut pairs: Vec<_> =
            own.iter().flat_map(|a| others.iter().map(move |b| (apart(&a.0, &b.0), &a.1, &b.1))).collect();
        pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
        let cells = pairs
            .iter()
            .take(12)
            .flat_map(|(_, own, others)| own.iter().flat_map(|a| others.iter().map(move |b| (apart(a, b), *a))));
        cells.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default()
    }

    /// The middles of its surface cells.
    pub(crate) fn surface(&self) -> impl Iterator<Item = DVec3> {
        self.patches.iter().flat_map(|(_, cells)| cells).copied()
    }

    pub(crate) fn work(&self) -> u64 {
        self.patches.len() as u64
    }
}
