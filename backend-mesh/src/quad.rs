//! Quads, which meshes are made of, and the limit on their number.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use vxs_ir::{Axis, Cell, Diagnostic, GridReader, MaterialId, limits};

const MOST_QUADS: usize = 8_000_000;

/// With the frames of its flipbooks. A GLB of so many is near 3 GB, and the format ends at 4.
const MOST_QUADS_IN_FRAMES: usize = 24_000_000;

/// Counts the quads that any number of threads make for one model.
pub(crate) struct QuadCount {
    made: AtomicUsize,
    most: usize,
}

/// One side of a flat box of cells that share a material.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Quad {
    /// The lowest of the cells.
    pub min: [i16; 3],
    /// The number of cells on each axis, which is 1 along the face's.
    pub size: [u16; 3],
    pub face: Face,
    pub material: MaterialId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Face {
    pub axis: Axis,
    pub is_positive: bool,
}

impl QuadCount {
    pub(crate) fn of_model() -> Self {
        Self { made: AtomicUsize::new(0), most: MOST_QUADS }
    }

    pub(crate) fn of_flipbook() -> Self {
        Self { made: AtomicUsize::new(0), most: MOST_QUADS_IN_FRAMES }
    }

    pub(crate) fn add(&self, quads: usize) -> Result<(), Diagnostic> {
        if quads > 0 && self.made.fetch_add(quads, Relaxed) + quads > self.most {
            let error = limits::exceeded(
                "the surface is too intricate",
                format!("{} quads", limits::grouped(self.most as u64)),
            );
            return Err(error.with_hint(match self.most {
                MOST_QUADS => "flat areas of one colour merge into one quad; speckles and curves do not",
                _ => "each frame has its own: bake one --animation, or fewer --fps",
            }));
        }
        Ok(())
    }
}

impl Quad {
    /// The number of cells along each of its face's axes.
    pub(crate) fn extent(&self) -> [usize; 2] {
        self.face.axes_along().map(|axis| self.size[axis].into())
    }

    /// A rectangle within it, given along those axes.
    pub(crate) fn piece(mut self, from: [usize; 2], extent: [usize; 2]) -> Self {
        for (i, axis) in self.face.axes_along().into_iter().enumerate() {
            (self.min[axis], self.size[axis]) = (self.min[axis] + from[i] as i16, extent[i] as u16);
        }
        self
    }

    /// Its unit faces, row by row.
    pub(crate) fn faces(self) -> impl Iterator<Item = Self> {
        let [width, height] = self.extent();
        (0..width * height).map(move |index| self.piece([index % width, index / width], [1; 2]))
    }
    /// Its corners, counter-clockwise as seen from outside.
    #[inline]
    pub fn corners(&self) -> [[i16; 3]; 4] {
        let [x, y, z] = self.min;
        let [width, height, depth] = self.size.map(u16::cast_signed);
        let right = x + width;
        let top = y + height;
        let front = z + depth;
        match (self.face.axis, self.face.is_positive) {
            (Axis::X, true) => [[right, y, z], [right, top, z], [right, top, front], [right, y, front]],
            (Axis::Y, true) => [[x, top, z], [x, top, front], [right, top, front], [right, top, z]],
            (Axis::Z, true) => [[x, y, front], [right, y, front], [right, top, front], [x, top, front]],
            (Axis::X, false) => [[x, y, z], [x, y, front], [x, top, front], [x, top, z]],
            (Axis::Y, false) => [[x, y, z], [right, y, z], [right, y, front], [x, y, front]],
            (Axis::Z, false) => [[x, y, z], [x, top, z], [right, top, z], [right, y, z]],
        }
    }
}

impl Face {
    pub const ALL: [Self; 6] = {
        const fn face(axis: Axis, is_positive: bool) -> Face {
            Face { axis, is_positive }
        }
        use Axis::{X, Y, Z};
        [face(X, false), face(X, true), face(Y, false), face(Y, true), face(Z, false), face(Z, true)]
    };

    pub fn index(self) -> usize {
        2 * self.axis.index() + usize::from(self.is_positive)
    }

    pub fn normal(self) -> [i8; 3] {
        let mut normal = [0; 3];
        normal[self.axis.index()] = if self.is_positive { 1 } else { -1 };
        normal
    }

    /// The normal after a transform, which may scale unevenly.
    pub fn normal_under(self, linear: &vxs_ir::DMat3) -> vxs_ir::DVec3 {
        let [u, v] = self.axes_along().map(|axis| linear.col(axis));
        u.cross(v).normalize_or(vxs_ir::DVec3::Y) * if self.is_positive { 1.0 } else { -1.0 }
    }

    /// The two axes in the face's plane: those that follow its own axis in the cycle x, y, z.
    #[inline]
    pub fn axes_along(self) -> [usize; 2] {
        [1, 2].map(|step| (self.axis.index() + step) % 3)
    }

    /// The share of the sky that this side of a cell sees at (0, 0), (1, 0), (0, 1) and (1, 1) along those axes.
    #[inline]
    pub fn openness(self, reader: &mut GridReader, mut cell: Cell) -> [f32; 4] {
        /// Indexed by the number of occupied cells around the corner.
        const OPENNESS: [f32; 4] = [1.0, 0.70, 0.55, 0.42];
        cell[self.axis.index()] += if self.is_positive { 1 } else { -1 };
        let around = reader.occupied_around(cell, self.axis);
        [(0, 0), (2, 0), (0, 2), (2, 2)].map(|(u, v): (usize, usize)| {
            let side = around[1][u];
            let other_side = around[v][1];
            let diagonal = around[v][u] || (side && other_side);
            OPENNESS[usize::from(side) + usize::from(other_side) + usize::from(diagonal)]
        })
    }
}
