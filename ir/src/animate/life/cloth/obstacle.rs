//! A part that cloth stays out of, as the signed distance to its surface.

use glam::DVec3;

use crate::geometry::{Cell, cell_at, point};
use crate::rig::PartId;
use crate::voxel::{Grid, Reach};

/// The samples round the part.
const MARGIN: i64 = 3;
const MOST_SAMPLES: u64 = 500_000;

pub(super) struct Obstacle {
    pub(super) part: PartId,
    /// The first sample, and the voxels from one to the next.
    corner: DVec3,
    step: f64,
    size: Cell,
    distances: Vec<f32>,
}

impl Obstacle {
    pub(super) fn of(part: PartId, grid: &Grid) -> Option<Self> {
        let bounds = grid.bounds()?;
        let step = (1..).find(|&step: &i64| bounds.cell_count() / (step as u64).pow(3) <= MOST_SAMPLES)?;
        let size = bounds.size().map(|side| (side + step - 1) / step + 2 * MARGIN);
        let index = |[x, y, z]: Cell| (x + size[0] * (y + size[1] * z)) as usize;
        let mut is_inside = vec![false; size.iter().product::<i64>() as usize];
        grid.cells()
            .for_each(|cell| is_inside[index([0, 1, 2].map(|i| (cell[i] - bounds.min[i]) / step + MARGIN))] = true);
        // Two sweeps carry the distance to the nearest sample of the other kind, from neighbour to neighbour.
        let stride = |[x, y, z]: Cell| (x + size[0] * (y + size[1] * z)) as isize;
        let steps = Vec::from_iter(Reach::Corners.offsets().map(|by| (stride(by), point(by).length() as f32)));
        let mut distances = vec![MARGIN as f32 * 100.0; is_inside.len()];
        let count = distances.len();
        for (at, sign) in (0..count).map(|at| (at, -1)).chain((0..count).rev().map(|at| (at, 1))) {
            for &(stride, length) in steps.iter().filter(|(stride, _)| stride.signum() == sign) {
                if let Some(other) = at.checked_add_signed(stride).filter(|&other| other < count) {
                    let there = if is_inside[other] == is_inside[at] { distances[other] } else { -0.5 };
                    distances[at] = distances[at].min(there + length);
                }
            }
        }
        distances.iter_mut().zip(is_inside).for_each(|(own, is_inside)| *own *= if is_inside { -1.0 } else { 1.0 });
        let step = step as f64;
        Some(Self { part, corner: point(bounds.min) + step * (0.5 - MARGIN as f64), step, size, distances })
    }

    /// How far outside a place is and which way is out, if it is anywhere near.
    pub(super) fn distance(&self, place: DVec3) -> Option<(f64, DVec3)> {
        let at = (place - self.corner) / self.step;
        let is_near = at.cmpge(DVec3::ZERO).all() && at.cmplt(point(self.size) - 1.0).all();
        let [x, y, z] = is_near.then(|| cell_at(at))?;
        let share = at - point([x, y, z]);
        let mut distance = 0.0;
        let mut way = DVec3::ZERO;
        for corner in 0..8 {
            let [i, j, k] = [corner & 1, corner >> 1 & 1, corner >> 2];
            let value = f64::from(self.distances[(x + i + self.size[0] * (y + j + self.size[1] * (z + k))) as usize]);
            let signs = 2.0 * point([i, j, k]) - 1.0;
            let weights = 0.5 + signs * (share - 0.5);
            distance += value * weights.element_product();
            way += value * signs * DVec3::new(weights.y * weights.z, weights.z * weights.x, weights.x * weights.y);
        }
        Some((distance * self.step, way.normalize_or(DVec3::Y)))
    }
}
