//! The extreme corners of a grid, which stand in for its voxels when only its reach matters.

use glam::{DAffine3, DVec3};

use super::Grid;
use crate::geometry::{Bounds, Cell, point};

impl Grid {
    /// The corners that are furthest in each of 124 directions. In any pose, one of them is close to the lowest point.
    pub(crate) fn outline(&self) -> Vec<DVec3> {
        /// A grid with more bricks than this is taken as its bounding box.
        const MOST_BRICKS: usize = 4096;
        let (grid, fineness) = self.shown();
        if fineness.is_fine() {
            return grid.outline().into_iter().map(|corner| corner * fineness.cell()).collect();
        }
        let boxes = if self.brick_count() > MOST_BRICKS { Vec::from_iter(self.bounds()) } else { self.rows() };
        let furthest = |direction: Cell| {
            let corner =
                |bounds: &Bounds| [0, 1, 2].map(|i| if direction[i] > 0 { bounds.end[i] } else { bounds.min[i] });
            boxes.iter().map(corner).max_by_key(|corner| (0..3).map(|i| corner[i] * direction[i]).sum::<i64>())
        };
        let directions = Bounds::new([-2; 3], [5; 3]).cells().filter(|&direction| direction != [0; 3]);
        let mut corners: Vec<_> = directions.filter_map(furthest).collect();
        // The lowest layer's own corners make the sole, however much wider the part is above it.
        let bottom = boxes.iter().filter(|bounds| bounds.min[1] == boxes[0].min[1]).copied().reduce(Bounds::union);
        corners
            .extend(bottom.into_iter().flat_map(|bottom| [bottom.min, [bottom.end[0], bottom.min[1], bottom.end[2]]]));
        corners.sort_unstable();
        corners.dedup();
        corners.into_iter().map(point).collect()
    }

    /// The lowest and highest corners of the smallest box around its voxels in a pose.
    #[doc(hidden)]
    pub fn posed_bounds(&self, matrix: &DAffine3) -> Option<[DVec3; 2]> {
        let (grid, fineness) = self.shown();
        if fineness.is_fine() {
            return grid.posed_bounds(&(*matrix * fineness.to_model()));
        }
        let around = |row: Bounds| {
            let middle = matrix.transform_point3(row.middle());
            let half = matrix.matrix3.abs() * point(row.size()) / 2.0;
            [middle - half, middle + half]
        };
        let keeps_axes = matrix.matrix3.to_cols_array().iter().filter(|part| part.abs() > 1e-12).count() <= 3;
        let boxes = if keeps_axes { Vec::from_iter(self.bounds()) } else { self.rows() };
        boxes.into_iter().map(around).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
    }

    /// The box around each row along x. Any gaps within a row make no difference to how far it reaches.
    fn rows(&self) -> Vec<Bounds> {
        let runs = self.runs();
        let rows = runs.chunk_by(|a, b| (a.y, a.z) == (b.y, b.z));
        rows.map(|row| row[0].bounds().union(row[row.len() - 1].bounds())).collect()
    }
}
