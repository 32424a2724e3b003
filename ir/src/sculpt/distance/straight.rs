//! Distance shapes with flat faces.

use glam::{DAffine3, DMat3, DVec3};

use super::{DistanceShape, Outline, Primitive, upright};
use crate::geometry::{Axis, Bounds, Transform, point};

impl DistanceShape {
    /// A box whose edges are cut back by `bevel` cells, or by less if that would shrink its bounds.
    pub fn beveled_box(bounds: Bounds, bevel: f64) -> Self {
        let size = point(bounds.size());
        let middle = bounds.middle();
        let planes = (0..12).map(|edge| {
            let i = (edge / 4 + 1) % 3;
            let j = (edge / 4 + 2) % 3;
            let cut = bevel.min(((size[i].min(size[j]) - 1.0) / 2.0).floor());
            let normal = DVec3::AXES[i] * [-1.0, 1.0][edge & 1] + DVec3::AXES[j] * [-1.0, 1.0][edge >> 1 & 1];
            (cut > 0.0).then(|| plane(normal, middle + normal * (size - cut - 0.5) / 2.0))
        });
        Self::block(DAffine3::IDENTITY, [point(bounds.min), point(bounds.end)], planes.flatten().collect())
    }

    pub fn pyramid(bounds: Bounds) -> Self {
        let size = point(bounds.size());
        let apex = bounds.middle().with_y(bounds.end[1] as f64);
        let slopes = [DVec3::X, DVec3::NEG_X, DVec3::Z, DVec3::NEG_Z]
            .map(|out| plane(out * size.y + DVec3::Y * size.dot(out.abs()) / 2.0, apex));
        let mut pyramid = Self::sloping(DAffine3::IDENTITY, [point(bounds.min), point(bounds.end)], slopes.into());
        pyramid
            .spine
            .extend((!bounds.is_empty()).then(|| [apex.with_y(bounds.min[1] as f64 + 0.5), apex - DVec3::Y / 2.0]));
        pyramid
    }

    /// A box that slopes down towards `facing`, which is along x or z.
    pub fn wedge(bounds: Bounds, facing: DVec3) -> Self {
        let (frame, size) = looking(bounds, facing);

        let slope = plane(DVec3::new(0.0, size.z, size.y), DVec3::new(0.0, size.y, 0.0));
        let mut wedge = Self::sloping(frame, [DVec3::ZERO, size], vec![slope]);
        // The back wall is whole too, however steep the slope is.
        wedge.primitives.extend((!bounds.is_empty()).then(|| cuboid([DVec3::ZERO, size.with_z(1.0)])));
        wedge
    }

    /// Steps that are climbed from the side `facing`, which is along x or z. Each has at least a cell each way.
    pub fn stairs(bounds: Bounds, facing: DVec3, steps: u32) -> Self {
        let (frame, size) = looking(bounds, facing);
        let count = f64::from(steps).min(size.y).min(size.z);
        let step = |step: u32| {
            let [below, top] = [step, step + 1].map(|step| (size.y * f64::from(step) / count).round());
            [DVec3::Y * below, DVec3::new(size.x, top, size.z - (size.z * f64::from(step) / count).round())]
        };
        Self::blocks(frame, (0..count as u32).map(step))
    }

    /// A bar from one cell to another, `width` across and `height` up.
    pub fn beam(ends: [DVec3; 2], width: f64, height: f64) -> Self {
        Self::rolled_beam(ends, [width, height], None)
    }

    /// The same, with its top as near to facing `up` as it can be. `up` must not lie along it.
    pub fn rolled_beam([from, to]: [DVec3; 2], [width, height]: [f64; 2], up: Option<DVec3>) -> Self {
        let half = DVec3::new(width.max(1.0), height.max(1.0), from.distance(to) + 1.0) / 2.0;
        let level = Transform::facing(to - from);
        // A post has no top. Rolled towards its lean, it would show its edges.
        let is_post = level.z_axis.y.abs() > libm::cos(30f64.to_radians());
        let is_along_x = level.y_axis.x.abs() > level.y_axis.z.abs() + 1e-9;
        let side = if is_along_x { DVec3::X * level.y_axis.x.signum() } else { DVec3::Z * level.y_axis.z.signum() };
        let turn = up
            .or(is_post.then_some(side))
            .and_then(|up| up.cross(level.z_axis).try_normalize())
            .map_or(level, |across| glam::DMat3::from_cols(across, level.z_axis.cross(across), level.z_axis));
        let frame = DAffine3::from_mat3_translation(turn, (from + to) / 2.0 + 0.5);
        Self { is_beam: true, ..Self::block(frame, [-half, half], Vec::new()) }
    }

    /// An outline of points measured from `at`, drawn out along +axis.
    pub fn prism(at: DVec3, outline: Outline, height: f64, axis: Axis) -> Self {
        Self::new(
            upright(axis, at),
            (height > 0.0).then_some(Primitive::Extruded { outline, height }).into_iter().collect(),
            Vec::new(),
        )
    }

    pub(super) fn boxes(boxes: impl IntoIterator<Item = Bounds>) -> Self {
        Self::blocks(DAffine3::IDENTITY, boxes.into_iter().map(|bounds| [point(bounds.min), point(bounds.end)]))
    }

    fn blocks(frame: DAffine3, extents: impl Iterator<Item = [DVec3; 2]>) -> Self {
        let extents: Vec<_> = extents.filter(|[low, high]| low.cmplt(*high).all()).collect();
        Self::new(frame, extents.iter().copied().map(cuboid).collect(), extents.iter().copied().map(backbone).collect())
    }

    fn block(frame: DAffine3, extent: [DVec3; 2], planes: Vec<(DVec3, f64)>) -> Self {
        let mut block = Self::blocks(frame, [extent].into_iter());
        block
            .primitives
            .iter_mut()
            .for_each(|primitive| *primitive = Primitive::Convex { extent, planes: planes.clone() });
        block
    }

    /// A box cut by sloping planes. Its bottom layer stays whole, however flat the slopes are.
    fn sloping(frame: DAffine3, extent @ [low, high]: [DVec3; 2], planes: Vec<(DVec3, f64)>) -> Self {
        if low.cmpge(high).any() {
            return Self::nothing();
        }
        let base = [low, high.with_y(low.y + 1.0)];
        Self::new(frame, vec![Primitive::Convex { extent, planes }, cuboid(base)], vec![backbone(base)])
    }
}

fn cuboid(extent: [DVec3; 2]) -> Primitive {
    Primitive::Convex { extent, planes: Vec::new() }
}

/// The line along the middle of a box. It is nudged down, to break ties on a cell boundary as the box's cells do.
fn backbone([low, high]: [DVec3; 2]) -> [DVec3; 2] {
    let middle = (low + high) / 2.0 - 1e-5;
    let reach = Axis::nearest(high - low).unit() * (high - low - 1.0) / 2.0;
    [middle - reach, middle + reach]
}

fn plane(normal: DVec3, through: DVec3) -> (DVec3, f64) {
    let normal = normal.normalize_or(DVec3::Y);
    (normal, normal.dot(through))
}

/// A frame in which a box runs from the origin to its size, with +z along `facing`.
fn looking(bounds: Bounds, facing: DVec3) -> (DAffine3, DVec3) {
    let turn = DMat3::from_cols(DVec3::Y.cross(facing), DVec3::Y, facing);
    let size = (turn.transpose() * point(bounds.size())).abs();
    (DAffine3::from_mat3_translation(turn, bounds.middle() - turn * size / 2.0), size)
}
