//! Axes, cells and boxes of cells.

use std::ops::Range;

use glam::{DMat3, DVec3};

/// The coordinates of a cell, which covers x..x+1 on each axis.
pub type Cell = [i64; 3];

crate::choice! {
    pub enum Axis {
        /// The sideways axis.
        X = "x",
        /// Up.
        Y = "y",
        /// Forward.
        Z = "z",
    }
}

crate::choice! {
    pub enum Up {
        /// As in a script.
        Y = "y",
        /// The front then faces −y, as in Blender and in slicers.
        Z = "z",
    }
}

/// A box of cells. It is empty if `end` is not past `min` on some axis.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Bounds {
    /// The lowest cell.
    pub min: Cell,
    /// One past the highest cell.
    pub end: Cell,
}

impl Axis {
    /// 0 for x, 1 for y, 2 for z.
    pub fn index(self) -> usize {
        self as usize
    }

    /// The unit vector along it.
    pub fn unit(self) -> DVec3 {
        DVec3::AXES[self.index()]
    }

    /// The axis that a direction runs most nearly along. A tie goes to the earlier axis.
    pub fn nearest(direction: DVec3) -> Self {
        let size = direction.abs();
        let is_largest = |value: f64| value >= size.max_element() * (1.0 - 1e-9);
        if is_largest(size.x) {
            Self::X
        } else if is_largest(size.y) {
            Self::Y
        } else {
            Self::Z
        }
    }
}

impl Up {
    /// The turn from a script's axes to the file's.
    #[doc(hidden)]
    pub fn to_file(self) -> DMat3 {
        if self == Self::Z { DMat3::from_cols(DVec3::X, DVec3::Z, DVec3::NEG_Y) } else { DMat3::IDENTITY }
    }
}

impl Bounds {
    /// The box with this lowest corner and size.
    pub fn new(min: Cell, size: Cell) -> Self {
        Self { min, end: std::array::from_fn(|i| min[i] + size[i]) }
    }

    /// The smallest box that holds two cells.
    pub fn spanning(a: Cell, b: Cell) -> Self {
        Self { min: std::array::from_fn(|i| a[i].min(b[i])), end: std::array::from_fn(|i| a[i].max(b[i]) + 1) }
    }

    /// The highest cell.
    pub fn max(&self) -> Cell {
        self.end.map(|end| end - 1)
    }

    /// The number of cells along each axis.
    pub fn size(&self) -> Cell {
        std::array::from_fn(|i| (self.end[i] - self.min[i]).max(0))
    }

    /// Whether it holds no cell.
    pub fn is_empty(&self) -> bool {
        self.size().contains(&0)
    }

    /// Whether it holds this cell.
    #[inline]
    pub fn contains(&self, cell: Cell) -> bool {
        (0..3).all(|i| self.along(i).contains(&cell[i]))
    }

    pub(crate) fn intersection(&self, other: &Self) -> Self {
        Self {
            min: std::array::from_fn(|i| self.min[i].max(other.min[i])),
            end: std::array::from_fn(|i| self.end[i].min(other.end[i])),
        }
    }

    /// The smallest box around two that are not empty.
    pub fn union(self, other: Self) -> Self {
        Self {
            min: std::array::from_fn(|i| self.min[i].min(other.min[i])),
            end: std::array::from_fn(|i| self.end[i].max(other.end[i])),
        }
    }

    pub(crate) fn grown(&self, cells: i64) -> Self {
        Self { min: self.min.map(|min| min - cells), end: self.end.map(|end| end + cells) }
    }

    /// The point in its middle.
    pub fn middle(&self) -> DVec3 {
        (point(self.min) + point(self.end)) / 2.0
    }

    pub(crate) fn shifted(&self, by: Cell) -> Self {
        Self { min: std::array::from_fn(|i| self.min[i] + by[i]), end: std::array::from_fn(|i| self.end[i] + by[i]) }
    }

    pub(crate) fn cell_count(&self) -> u64 {
        self.size().iter().fold(1, |count, &cells| count.saturating_mul(cells as u64))
    }

    /// The eight points at its corners.
    pub fn corners(&self) -> [DVec3; 8] {
        std::array::from_fn(|corner| {
            point(std::array::from_fn(|i| if corner >> i & 1 == 0 { self.min[i] } else { self.end[i] }))
        })
    }

    /// Its cells, sorted by x, then y, then z.
    pub fn cells(self) -> impl Iterator<Item = Cell> {
        self.along(0).flat_map(move |x| self.along(1).flat_map(move |y| self.along(2).map(move |z| [x, y, z])))
    }

    pub(crate) fn along(&self, axis: usize) -> Range<i64> {
        self.min[axis]..self.end[axis]
    }
}

/// The point at a cell's lowest corner.
pub fn point(cell: Cell) -> DVec3 {
    DVec3::from_array(cell.map(|value| value as f64))
}

/// The cell that holds a point.
#[inline]
pub(crate) fn cell_at(point: DVec3) -> Cell {
    // `floor` is a slow call on many processors.
    point
        .to_array()
        .map(|value| value.clamp(-1e15, 1e15))
        .map(|value| value as i64 - i64::from(value as i64 as f64 > value))
}

/// The cell at an offset from another.
pub(crate) fn beside(cell: Cell, offset: Cell) -> Cell {
    std::array::from_fn(|i| cell[i] + offset[i])
}
