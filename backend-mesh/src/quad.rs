//! Quads, which meshes are made of, and the limit on their number.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use vxs_ir::{Axis, Cell, DMat3, DVec3, Diagnostic, GridReader, MaterialId, limits};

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
    pub lean: Lean,
}

/// How far a smooth material's normal is from its face's, towards each of that face's axes. It is the stereographic
/// image of the normal, so its steps are about 1° everywhere.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Lean(pub [i8; 2]);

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

impl Lean {
    const UNIT: f64 = 127.0;

    pub(crate) fn of(normal: DVec3, face: Face) -> Self {
        // A normal that faced away from its quad would light it from behind.
        let out = normal[face.axis.index()] * if face.is_positive { 1.0 } else { -1.0 };
        let own = glam::DVec2::from(face.axes_along().map(|axis| normal[axis])).extend(out.max(0.02)).normalize();
        Self([own.x, own.y].map(|part| (part / (1.0 + own.z) * Self::UNIT).round() as i8))
    }

    /// The normal on a face, after a transform.
    pub fn normal_under(self, face: Face, linear: &DMat3) -> DVec3 {
        if self == Self::default() {
            return face.normal_under(linear);
        }
        let [s, t] = self.0.map(|part| f64::from(part) / Self::UNIT);
        let [u, v] = face.axes_along().map(|axis| linear.col(axis));
        let w = linear.col(face.axis.index());
        let out = (1.0 - s * s - t * t) * if face.is_positive { 1.0 } else { -1.0 };
        (2.0 * s * v.cross(w) + 2.0 * t * w.cross(u) + out * u.cross(v)).normalize_or(DVec3::Y)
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
    pub fn faces(self) -> impl Iterator<Item = Self> {
        let [width, height] = self.extent();
        (0..width * height).map(move |index| self.piece([index % width, index / width], [1; 2]))
    }

    /// Cuts it into rectangles whose faces have one value. `values` is row by row. `may_grow` says whether a value's
    /// rectangle may be longer than one face, along each axis.
    pub(crate) fn cut<T: Copy + PartialEq>(
        self,
        values: &[T],
        may_grow: impl Fn(T) -> [bool; 2],
        mut emit: impl FnMut(Self, T),
    ) {
        let [width, height] = self.extent();
        let mut left: Vec<_> = values.iter().copied().map(Some).collect();
        for first in 0..left.len() {
            let Some(value) = left[first] else { continue };
            let place = [first % width, first / width];
            let [widest, tallest] = [0, 1].map(|i| if may_grow(value)[i] { [width, height][i] - place[i] } else { 1 });
            let is_alike = |other: &Option<T>| *other == Some(value);
            let across = left[first..][..widest].iter().take_while(|other| is_alike(other)).count();
            let up = (0..tallest).take_while(|row| left[first + row * width..][..across].iter().all(is_alike)).count();
            (0..up).for_each(|row| left[first + row * width..][..across].fill(None));
            emit(self.piece(place, [across, up]), value);
        }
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
    pub fn normal_under(self, linear: &DMat3) -> DVec3 {
        let [u, v] = self.axes_along().map(|axis| linear.col(axis));
        u.cross(v).normalize_or(DVec3::Y) * if self.is_positive { 1.0 } else { -1.0 }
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
