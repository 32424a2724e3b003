//! Patterns that repeat exactly, for kits of tiles. Every feature is fitted to the tile a whole number of times.

use glam::DVec3;

use crate::geometry::{Axis, Bounds, Cell, Seed, point};

crate::choice! {
    pub enum Style {
        /// One colour.
        Plain = "plain",
        /// Courses in a running bond, with the accent as mortar.
        Brick = "brick",
        /// Streaked planks, with the accent in the seams.
        Wood = "wood",
        /// Irregular blocks, with the accent as mortar.
        Stone = "stone",
        /// Clusters of tones from the colour to the accent.
        Grain = "grain",
        /// Bands of tones from the colour up to the accent.
        Gradient = "gradient",
        /// The colour and the accent in turn.
        Stripes = "stripes",
        /// Cubes of the colour and the accent.
        Checker = "checker",
    }
}

/// The index of the accent among the tones of masonry and wood.
const ACCENT: usize = 3;

pub(super) struct Tiling {
    pub(super) tile: i64,
    pub(super) style: Style,
    pub(super) tones: usize,
    pub(super) size: f64,
    pub(super) axis: Axis,
    pub(super) seed: Seed,
}

/// The shape that a cell is painted as part of. Joints are planes, so they must know which way a wall runs.
pub(super) struct Wall<'a> {
    pub(super) bounds: Option<Bounds>,
    /// Whether the shape has the cells on both sides of this one along an axis.
    pub(super) is_within: &'a mut dyn FnMut(usize) -> bool,
}

impl Tiling {
    pub(super) fn tone(&self, cell: Cell, wall: &mut Wall) -> usize {
        let along = cell[self.axis.index()];
        let tones = self.tones as f64;
        let shade = |share: f64| usize::from(share > 0.5) + usize::from(share > 0.78);
        match self.style {
            Style::Brick | Style::Stone => {
                // The bed of mortar is under each course, so that a wall's top shows its blocks.
                let (course, is_bed) = self.slot(-1 - along, self.even_count(self.size));
                let is_bed = is_bed && wall.bounds.is_none_or(|bounds| along + 1 < bounds.end[self.axis.index()]);
                let seed = self.seed.with(course as u64);
                let is_brick = self.style == Style::Brick;
                let length = self.size * if is_brick { 7.0 / 3.0 } else { 1.0 + seed.with(1).fraction() };
                // No joint falls at a tile's edge, where it would cover the end of a wall.
                let stagger = if is_brick {
                    0.25 + 0.5 * (course % 2) as f64
                } else {
                    0.2 + 0.2 * seed.fraction() + 0.4 * (course % 2) as f64
                };
                let block = self.block(cell, (length, stagger), seed, wall).filter(|_| !is_bed);
                block.map_or(ACCENT, |block| shade(block.fraction()))
            }
            Style::Wood => self.block(cell, (self.size, 0.0), self.seed, wall).map_or(ACCENT, |plank| {
                let streak = self.noise(plank, cell, DVec3::ONE + self.axis.unit() * (3.0 * self.size - 1.0));
                shade(0.55 * streak + 0.45 * plank.fraction())
            }),
            Style::Grain => (self.noise(self.seed, cell, DVec3::splat(self.size)) * tones) as usize,
            Style::Gradient => {
                let share = (along.rem_euclid(self.tile) as f64 + 0.5) / self.size.min(self.tile as f64);
                (share * tones).min(tones - 1.0) as usize
            }
            Style::Checker => {
                cell.iter().map(|&place| self.slot(place, self.even_count(self.size)).0).sum::<i64>() as usize % 2
            }
            Style::Stripes | Style::Plain => self.slot(along, self.even_count(self.size)).0 as usize % 2,
        }
    }

    fn count(&self, size: f64) -> i64 {
        self.fitted(size, 1)
    }

    /// For what alternates.
    fn even_count(&self, size: f64) -> i64 {
        self.fitted(size, 2)
    }

    /// A multiple of `step` features of about this size. It divides the tile if it can, so that they are all alike.
    fn fitted(&self, size: f64, step: i64) -> i64 {
        let wanted = self.tile as f64 / size / step as f64;
        let strain = |count: &i64| (*count as f64 / wanted).max(wanted / *count as f64);
        let near = ((wanted / 1.4).ceil() as i64).max(1)..=(wanted * 1.4) as i64;
        let whole = near.filter(|count| self.tile % (count * step) == 0).min_by(|a, b| strain(a).total_cmp(&strain(b)));
        step * whole.unwrap_or((wanted.round() as i64).max(1))
    }

    /// Which of `count` slots in the tile a place is in, and whether it is in the joint at that slot's end.
    fn slot(&self, place: i64, count: i64) -> (i64, bool) {
        let at = |place: i64| place.rem_euclid(self.tile) * count / self.tile;
        let end = ((at(place) + 1) * self.tile + count - 1) / count;
        (at(place), end - place.rem_euclid(self.tile) <= (self.size as i64 / 5).max(1))
    }

    /// The seed of the brick or plank that a cell is in, or `None` in a joint across the axis.
    fn block(&self, cell: Cell, (length, stagger): (f64, f64), mut seed: Seed, wall: &mut Wall) -> Option<Seed> {
        let count = self.count(length);
        let [first, second] = [1, 2].map(|step| (self.axis.index() + step) % 3);
        let shift = (stagger * self.tile as f64 / count as f64).round() as i64;
        for (axis, other) in [(first, second), (second, first)] {
            // A thin wall is one block thick.
            let thin = wall
                .bounds
                .filter(|bounds| bounds.size()[axis] as f64 <= length && bounds.size()[other] as f64 > length);
            let (slot, is_joint) = self.slot(thin.map_or(cell[axis], |bounds| bounds.min[axis]) + shift, count);
            // A joint would cover a face that lies in it. At the tile's edge, that face may meet the next tile.
            let is_at_edge = (cell[axis] + 1).rem_euclid(self.tile) == 0
                && wall.bounds.is_some_and(|bounds| bounds.size()[axis] >= bounds.size()[other]);
            if is_joint && thin.is_none() && ((wall.is_within)(axis) || is_at_edge) {
                return None;
            }
            seed = seed.with(slot as u64);
        }
        Some(seed)
    }

    /// Evenly spread noise in patches of about `size` cells.
    fn noise(&self, seed: Seed, cell: Cell, size: DVec3) -> f64 {
        let counts = size.to_array().map(|size| self.count(size));
        let at = (point(cell.map(|place| place.rem_euclid(self.tile))) + 0.5) * point(counts) / self.tile as f64 - 0.5;
        let low = at.floor();
        let share = at - at.floor();
        let mut sum = 0.0;
        let mut squares = 0.0;
        for corner in Bounds::new([0; 3], [2; 3]).cells() {
            let weight = (1.0 - (point(corner) - share).abs()).element_product();
            let value = seed.at([0, 1, 2].map(|i| (low[i] as i64 + corner[i]).rem_euclid(counts[i]))).fraction();
            (sum, squares) = (sum + weight * (value - 0.5), squares + weight * weight);
        }
        // Blending narrows the spread, so it is widened again.
        (0.5 + sum / squares.sqrt()).clamp(0.0, 1.0 - f64::EPSILON)
    }
}
