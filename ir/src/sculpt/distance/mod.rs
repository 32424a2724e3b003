//! Distance shapes, which have real-valued measures.
//!
//! A cell belongs to a shape if its centre does. So that thin shapes neither vanish nor fall apart, each also has a
//! spine whose cells always belong, and cells that touch only diagonally are joined by a face.
//!
//! Wherever a constructor takes a cell, c means the point c + 0.5, even if c is not whole.

mod outline;
mod primitive;
mod raster;
mod round;
mod straight;
mod warp;

use glam::{DAffine3, DMat3, DVec3};

pub use self::outline::{Outline, OutlineFault};
use self::primitive::Primitive;
pub(super) use self::round::spline;
pub(super) use self::warp::Warp;
use super::lattice::LatticeShape;
use super::skin::Ribs;
use crate::geometry::{Axis, Bounds, Seed, TOLERANCE, Transform, cell_at, point};
use crate::voxel::Chart;

/// A shape that is sampled, in a statement's own coordinates.
#[derive(Clone, Debug, PartialEq)]
pub struct DistanceShape {
    /// From the coordinates of the primitives, whose axis is y, to the statement's.
    frame: DAffine3,
    /// The shape is the union of these.
    primitives: Vec<Primitive>,
    spine: Vec<[DVec3; 2]>,
    /// What it is turned about, in the statement's coordinates.
    pivot: DVec3,
    /// The depth and the seed of its dents.
    dents: Option<(f64, Seed)>,
    /// Whether its length is along the primitives' z.
    is_beam: bool,
}

impl DistanceShape {
    /// Turned about its centre, or if it has none, the middle of the box around it.
    pub fn rotated(self, angles: DVec3) -> Self {
        let turn = DAffine3::from_mat3(Transform::rotation(angles));
        Self {
            frame: DAffine3::from_translation(self.pivot) * turn * DAffine3::from_translation(-self.pivot) * self.frame,
            ..self
        }
    }

    /// With smooth dents of up to this depth, and the same bounds.
    pub fn dented(self, depth: f64, seed: Seed) -> Self {
        Self { dents: (depth > 0.0).then_some((depth, seed)), ..self }
    }

    /// Half the least side of the box around it.
    pub fn half_thickness(&self) -> f64 {
        let [low, high] = self.extent();
        (high - low).min_element() / 2.0
    }

    /// A measure of what it costs to keep: the steps of its primitives, plus the segments of its spine.
    pub fn weight(&self) -> usize {
        self.primitives.iter().map(|primitive| primitive.steps() as usize).sum::<usize>() + self.spine.len()
    }

    pub(crate) fn is_dented(&self) -> bool {
        self.dents.is_some()
    }

    /// Its own coordinates: along and around a tube, and otherwise from the corner of the box around it.
    pub(crate) fn chart(&self, placement: DAffine3) -> Chart<'static> {
        let back = (placement * self.frame).inverse();
        let rods = self.primitives.iter().filter_map(|primitive| match primitive {
            Primitive::Rod { ends, radii } => Some([0, 1].map(|end| (ends[end], radii[end]))),
            _ => None,
        });
        let mut balls: Vec<_> = rods.flatten().collect();
        balls.dedup_by_key(|(center, _)| *center);
        if balls.len() > 1 {
            return Ribs::of_tube(&balls).chart(back);
        }
        let [low, high] = self.extent();
        let order = if self.is_beam { upright(Axis::Z, DVec3::ZERO).matrix3 } else { DMat3::IDENTITY };
        Chart {
            locate: Box::new(move |cell| (order * (back.transform_point3(point(cell) + 0.5) - low)).into()),
            extent: order * (high - low),
            is_long: false,
        }
    }

    /// Its pivot is the middle of the box around it, until it is given another.
    fn new(frame: DAffine3, primitives: Vec<Primitive>, spine: Vec<[DVec3; 2]>) -> Self {
        let mut solid = Self { frame, primitives, spine, pivot: DVec3::ZERO, dents: None, is_beam: false };
        let [low, high] = solid.extent();
        solid.pivot = frame.transform_point3((low + high) / 2.0);
        solid
    }

    fn nothing() -> Self {
        Self::new(DAffine3::IDENTITY, Vec::new(), Vec::new())
    }

    fn extent(&self) -> [DVec3; 2] {
        let extents = self.primitives.iter().map(Primitive::extent);
        extents.reduce(|[a, b], [low, high]| [a.min(low), b.max(high)]).unwrap_or_default()
    }

    /// A box of the model's cells around it, or `None` if it has no cells.
    pub(crate) fn placed_bounds(&self, transform: &Transform) -> Option<Bounds> {
        let matrix = transform.forward() * self.frame;
        self.primitives
            .iter()
            .map(|primitive| cells_touching(&matrix, primitive.extent(), -TOLERANCE))
            .reduce(Bounds::union)
    }
}

impl From<LatticeShape> for DistanceShape {
    fn from(shape: LatticeShape) -> Self {
        match shape {
            LatticeShape::Cell(_) | LatticeShape::Box(_) => Self::boxes([shape.bounds()]),
            LatticeShape::Edges(bounds) => Self::boxes(super::lattice::edges(bounds).filter(|_| !bounds.is_empty())),
            LatticeShape::Line(ends) => Self::tube(&ends.map(point), [0.0; 2]),
            LatticeShape::Sphere { center, radius } => Self::ellipsoid(point(center), DVec3::splat(radius as f64)),
            LatticeShape::Ellipsoid { radii, .. } if radii.contains(&0) => Self::boxes([shape.bounds()]),
            LatticeShape::Ellipsoid { center, radii } => Self::ellipsoid(point(center), point(radii)),
            LatticeShape::Cylinder { base, radius, height, axis } => {
                Self::cylinder(point(base), [radius as f64; 2], height as f64, axis, None)
            }
        }
    }
}

/// Takes y to an axis, and (x, z) to the other two as the picture along that axis shows them: across, and then up.
pub(super) fn upright(axis: Axis, origin: DVec3) -> DAffine3 {
    let [across, up] = [[DVec3::Z, DVec3::Y], [DVec3::X, DVec3::Z], [DVec3::X, DVec3::Y]][axis.index()];
    DAffine3::from_mat3_translation(DMat3::from_cols(across, axis.unit(), up), origin)
}

/// The cells that the image of a box comes within `margin` of; at least one.
pub(super) fn cells_touching(matrix: &DAffine3, [low, high]: [DVec3; 2], margin: f64) -> Bounds {
    let middle = matrix.transform_point3((low + high) / 2.0);
    let reach = matrix.matrix3.abs() * (high - low) / 2.0 + margin;
    Bounds::spanning(cell_at(middle - reach), cell_at(middle + reach))
}
