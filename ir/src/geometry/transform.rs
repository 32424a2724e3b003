//! Where a statement's own coordinates sit in the model.

use std::sync::Arc;

use glam::{DAffine3, DMat3, DVec3};

use super::space::{Axis, Bounds, Cell, point};
use crate::base::{Diagnostic, limits};

/// How near two reals must be to count as the same. It absorbs the rounding of sines and products.
pub(crate) const TOLERANCE: f64 = 1e-7;

/// An invertible affine map from a statement's coordinates to the model's. It is cheap to clone.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Transform(Option<Arc<Maps>>);

#[derive(Debug, PartialEq)]
enum Maps {
    /// A separate, small variant, because a loop may make a million of these.
    Cells(CellMap),
    /// The forward map and its inverse.
    Any(Box<[DAffine3; 2]>),
}

/// A transform that takes whole cells to whole cells: quarter turns, mirrors and whole moves.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct CellMap {
    /// For each axis of the result, the axis that it is taken from.
    source: [usize; 3],
    sign: Cell,
    offset: Cell,
}

impl Transform {
    /// The transform that applies `inner` first and then this one.
    pub fn after(&self, inner: DAffine3) -> Result<Self, Diagnostic> {
        const SCALES: std::ops::RangeInclusive<f64> = 0.999_999e-4..=1.000_001e4;
        let is_whole = |value: f64| value as i32 as f64 == value;
        if let Some(outer) = self.cell_map()
            && inner.matrix3 == DMat3::IDENTITY
            && inner.translation.to_array().into_iter().all(is_whole)
        {
            let map = CellMap { offset: outer.point(inner.translation.to_array().map(|part| part as i64)), ..outer };
            if map.offset.iter().all(|part| part.abs() <= limits::COORDINATE) {
                return Ok(Self::from_cell_map(map));
            }
        }
        let forward = DAffine3::from_cols_array(&(self.forward() * inner).to_cols_array().map(snap));

        let inverse = forward.inverse();
        let is_sane = |map: DAffine3| DVec3::AXES.iter().all(|&axis| SCALES.contains(&(map.matrix3 * axis).length()));
        if !is_sane(forward) || !is_sane(inverse) {
            return Err(limits::exceeded("the scale is out of range", "from 0.0001 to 10,000"));
        }
        if !forward.is_finite() || forward.translation.abs().max_element() > limits::COORDINATE as f64 {
            return Err(limits::exceeded("the block is moved too far", limits::grouped(limits::COORDINATE as u64)));
        }
        Ok(CellMap::matching(&forward)
            .map_or_else(|| Self(Some(Arc::new(Maps::Any(Box::new([forward, inverse]))))), Self::from_cell_map))
    }

    /// The same placing, for measures in a fine part's cells: into that part, or with `is_to_model` into the model.
    pub fn refined(&self, cell: f64, is_to_model: bool) -> Result<Self, Diagnostic> {
        if cell == 1.0 {
            return Ok(self.clone());
        }
        let to_model = DAffine3::from_scale(DVec3::splat(cell));
        let outer = if is_to_model { DAffine3::IDENTITY } else { to_model.inverse() };
        Self::default().after(outer * self.forward() * to_model)
    }

    /// How much it enlarges lengths, on average.
    pub fn scale(&self) -> f64 {
        snap(libm::cbrt(self.forward().matrix3.determinant().abs()))
    }

    /// The rotation by three angles, signed as joints are: about x first, then y, then z.
    pub fn rotation(angles: DVec3) -> DMat3 {
        turn(Axis::Z, angles.z) * turn(Axis::Y, angles.y) * turn(Axis::X, angles.x)
    }

    /// The angles for which [`Transform::rotation`] gives this matrix.
    pub fn angles(rotation: DMat3) -> DVec3 {
        let (z, y, x) = rotation.to_euler(glam::EulerRot::ZYX);
        DVec3::new(-x, y, z).map(snap)
    }

    /// The rotation that takes +z along a direction. Turning about y last keeps the top upward.
    pub fn facing(DVec3 { x, y, z }: DVec3) -> DMat3 {
        Self::rotation(DVec3::new(libm::atan2(y, libm::hypot(x, z)), libm::atan2(x + 0.0, z + 0.0), 0.0))
    }

    pub(crate) fn is_identity(&self) -> bool {
        self.0.is_none()
    }

    /// Whether it takes whole cells to whole cells.
    pub(crate) fn keeps_cells(&self) -> bool {
        self.cell_map().is_some()
    }

    /// From the statement's coordinates to the model's.
    pub fn forward(&self) -> DAffine3 {
        match self.0.as_deref() {
            None => DAffine3::IDENTITY,
            Some(Maps::Cells(map)) => map.affine(),
            Some(Maps::Any(maps)) => maps[0],
        }
    }

    /// From the model's coordinates to the statement's.
    pub fn inverse(&self) -> DAffine3 {
        match self.0.as_deref() {
            Some(Maps::Any(maps)) => maps[1],
            _ => self.forward().inverse(),
        }
    }

    /// Where a point of the statement lies in the model.
    pub fn point(&self, local: DVec3) -> DVec3 {
        self.forward().transform_point3(local).map(snap)
    }

    /// The smallest box of the model's cells around a box of the statement's.
    pub(crate) fn bounds(&self, local: &Bounds) -> Bounds {
        self.cell_map().map_or_else(|| enclose(&self.forward(), local), |map| map.bounds(local))
    }

    /// The step along one of the model's axes that is nearest to a direction of the statement's.
    pub(crate) fn step(&self, direction: DVec3) -> Cell {
        let direction = self.forward().matrix3 * direction;
        (Axis::nearest(direction).unit() * direction.signum()).to_array().map(|part| part as i64)
    }

    /// The smallest box of the statement's cells around a box of the model's.
    pub fn local_bounds(&self, bounds: &Bounds) -> Bounds {
        enclose(&self.inverse(), bounds)
    }

    pub(crate) fn cell_map(&self) -> Option<CellMap> {
        match self.0.as_deref() {
            None => Some(CellMap::IDENTITY),
            Some(Maps::Cells(map)) => Some(*map),
            Some(Maps::Any(_)) => None,
        }
    }

    fn from_cell_map(map: CellMap) -> Self {
        Self((map != CellMap::IDENTITY).then(|| Arc::new(Maps::Cells(map))))
    }
}

impl CellMap {
    pub(crate) const IDENTITY: Self = Self { source: [0, 1, 2], sign: [1; 3], offset: [0; 3] };

    pub(crate) fn shift(offset: Cell) -> Self {
        Self { offset, ..Self::IDENTITY }
    }

    /// The mirror in the plane that lies before slice `at`.
    pub(crate) fn mirror(plane: Axis, at: i64) -> Self {
        let mut map = Self::IDENTITY;
        map.sign[plane.index()] = -1;
        map.offset[plane.index()] = 2 * at;
        map
    }

    fn matching(affine: &DAffine3) -> Option<Self> {
        let mut map = Self::IDENTITY;
        for i in 0..3 {
            let row = affine.matrix3.row(i);
            let axis = Axis::nearest(row);
            if row.abs() != axis.unit() || affine.translation[i].fract() != 0.0 {
                return None;
            }
            (map.source[i], map.sign[i]) = (axis.index(), row[axis.index()] as i64);
            map.offset[i] = affine.translation[i] as i64;
        }
        Some(map)
    }

    fn affine(&self) -> DAffine3 {
        let [x, y, z] = [[1, 0, 0], [0, 1, 0], [0, 0, 1]].map(|axis| point(self.vector(axis)));
        DAffine3::from_cols(x, y, z, point(self.offset))
    }

    pub(crate) fn vector(&self, vector: Cell) -> Cell {
        std::array::from_fn(|i| self.sign[i] * vector[self.source[i]])
    }

    pub(crate) fn point(&self, point: Cell) -> Cell {
        let turned = self.vector(point);
        std::array::from_fn(|i| turned[i] + self.offset[i])
    }

    pub(crate) fn cell(&self, cell: Cell) -> Cell {
        self.bounds(&Bounds::new(cell, [1; 3])).min
    }

    pub(crate) fn bounds(&self, bounds: &Bounds) -> Bounds {
        let a = self.point(bounds.min);
        let b = self.point(Bounds::new(bounds.min, bounds.size()).end);
        Bounds { min: std::array::from_fn(|i| a[i].min(b[i])), end: std::array::from_fn(|i| a[i].max(b[i])) }
    }

    /// The axis that `axis` becomes, and whether it then runs backwards.
    pub(crate) fn axis(&self, axis: Axis) -> (Axis, bool) {
        let image = point(self.vector(axis.unit().to_array().map(|part| part as i64)));
        (Axis::nearest(image), image.element_sum() < 0.0)
    }
}

/// The rotation about one axis. About x the sign is reversed, so that more means nose up.
pub(crate) fn turn(axis: Axis, angle: f64) -> DMat3 {
    match axis {
        Axis::X => DMat3::from_rotation_x(-angle),
        Axis::Y => DMat3::from_rotation_y(angle),
        Axis::Z => DMat3::from_rotation_z(angle),
    }
}

/// The smallest box of cells around the image of a box.
pub(crate) fn enclose(map: &DAffine3, bounds: &Bounds) -> Bounds {
    const FAR: f64 = (1u64 << 50) as f64;
    let corners = bounds.corners().map(|corner| map.transform_point3(corner));
    let low = corners.into_iter().fold(DVec3::INFINITY, DVec3::min) + TOLERANCE;
    let high = corners.into_iter().fold(DVec3::NEG_INFINITY, DVec3::max) - TOLERANCE;
    let cell = |point: DVec3| point.to_array().map(|value| value.clamp(-FAR, FAR) as i64);
    Bounds { min: cell(low.floor()), end: cell(high.ceil()) }
}

/// Rounds a value that is within rounding error of a whole number, and turns −0 into 0.
pub(crate) fn snap(value: f64) -> f64 {
    (if (value - value.round()).abs() < 1e-9 { value.round() } else { value }) + 0.0
}
