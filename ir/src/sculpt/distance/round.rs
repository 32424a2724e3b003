//! Distance shapes that are turned or swept.

use std::f64::consts::TAU;

use glam::{DAffine3, DVec3};

use super::{DistanceShape, Outline, Primitive, upright};
use crate::geometry::Axis;

impl DistanceShape {
    pub fn ellipsoid(center: DVec3, radii: DVec3) -> Self {
        // A flat ellipsoid is thickened, so that it holds a layer of cell centres wherever it lies.
        let thickened =
            if radii.max_element() > 1.0 { radii.max(DVec3::splat(0.6)) } else { radii.max(DVec3::splat(0.01)) };
        let spine = DVec3::AXES.map(|axis| axis * (radii - 0.51).max(DVec3::ZERO)).map(|reach| [-reach, reach]);
        Self::new(
            DAffine3::from_translation(center + 0.5),
            vec![Primitive::Ball { radii: thickened, planes: Vec::new() }],
            spine.into(),
        )
    }

    /// An icosahedron whose faces are each cut into four, `detail` times, with its corners at `radius`.
    pub fn icosphere(center: DVec3, radius: f64, detail: u32) -> Self {
        let golden = (1.0 + 5f64.sqrt()) / 2.0;
        let corner = |index: usize| {
            let parts = [0.0, [-1.0, 1.0][index & 1], [-golden, golden][index >> 1 & 1]];
            DVec3::from([0, 1, 2].map(|axis| parts[(axis + index / 4) % 3])).normalize()
        };
        let triples = (0..12).flat_map(|a| (0..a).flat_map(move |b| (0..b).map(move |c| [a, b, c].map(corner))));
        let mut faces: Vec<_> = triples.filter(|[a, b, c]| a.dot(*b).min(b.dot(*c)).min(c.dot(*a)) > 0.0).collect();
        for _ in 0..detail {
            let quarters = |[a, b, c]: [DVec3; 3]| {
                let [ab, bc, ca] = [a + b, b + c, c + a].map(DVec3::normalize);
                [[a, ab, ca], [b, bc, ab], [c, ca, bc], [ab, bc, ca]]
            };
            faces = faces.into_iter().flat_map(quarters).collect();
        }
        let planes = faces.into_iter().filter_map(|[a, b, c]| {
            let normal = (b - a).cross(c - a).normalize();
            let normal = normal * normal.dot(a).signum();
            (normal.min_element() > -1e-9).then(|| (normal, normal.dot(a) * radius))
        });
        let ball = Primitive::Ball { radii: DVec3::splat(radius), planes: planes.collect() };
        Self::new(DAffine3::from_translation(center + 0.5), vec![ball], vec![[DVec3::ZERO; 2]])
    }

    /// Layers from the cell `base` along +axis, whose radius goes from the first to the second. The first layer is whole.
    pub fn cylinder(base: DVec3, [first, last]: [f64; 2], height: f64, axis: Axis, sides: Option<u32>) -> Self {
        if height <= 0.0 {
            return Self::nothing();
        }
        let base_layer = [[first, 0.6], [first + (last - first) / height, 1.0]].into_iter().filter(|_| last < first);
        let profile = [[0.0; 2], [first, 0.0]].into_iter().chain(base_layer).chain([[last, height], [0.0, height]]);
        Self::lathe(base, Outline::turned(profile), axis, sides)
    }

    /// A profile turned about an axis through the cell `base`. Its heights start where that cell does.
    pub fn lathe(base: DVec3, profile: Outline, axis: Axis, sides: Option<u32>) -> Self {
        let ends = [profile.points()[0].y, profile.points()[profile.points().len() - 1].y];
        let low = ends[0].min(ends[1]);
        let high = ends[0].max(ends[1]);
        let inset = ((high - low) / 2.0).min(0.5);
        let spine = vec![[low + inset, high - inset].map(|height| DVec3::Y * (height - 1e-5))];
        let frame = upright(axis, base + 0.5 - axis.unit() / 2.0);
        Self { pivot: base + 0.5, ..Self::new(frame, vec![Primitive::Turned { profile, sides }], spine) }
    }

    /// A ring about an axis. `radius` reaches the middle of its tube.
    pub fn torus(center: DVec3, radius: f64, tube: f64, axis: Axis) -> Self {
        let pieces = if tube < 2.0 && radius < 1e4 { 8 * (radius.sqrt().ceil() as u32 + 2) } else { 0 };
        let around = |piece: u32| {
            let angle = TAU * f64::from(piece) / f64::from(pieces);
            DVec3::new(libm::cos(angle), 0.0, libm::sin(angle)) * radius
        };
        let spine = (0..pieces).map(|piece| [piece, piece + 1].map(around)).collect();
        Self::new(upright(axis, center + 0.5), vec![Primitive::Ring { radius, tube }], spine)
    }

    /// A round tube along a smooth curve through some cells, whose radius goes from the first to the second. With two
    /// cells it is a capsule.
    pub fn tube(cells: &[DVec3], [first, last]: [f64; 2]) -> Self {
        let path = spline(cells);
        let length = path.windows(2).map(|ends| ends[0].distance(ends[1])).sum::<f64>();
        let mut travelled = 0.0;
        let spine: Vec<_> = path.windows(2).map(|ends| [ends[0], ends[1]]).collect();
        let rods = spine.iter().map(|&ends| {
            let start = travelled;
            travelled += ends[0].distance(ends[1]);
            let shares = if length > 0.0 { [start / length, travelled / length] } else { [0.0, 1.0] };
            Primitive::Rod { ends, radii: shares.map(|share| first + (last - first) * share) }
        });
        Self::new(DAffine3::from_translation(DVec3::splat(0.5)), rods.collect(), spine)
    }
}

/// Points along a Catmull-Rom curve. If it ends where it starts, it is smooth there too.
pub(in crate::sculpt) fn spline(points: &[DVec3]) -> Vec<DVec3> {
    let Some(last) = points.len().checked_sub(1).filter(|&last| last > 1) else { return points.into() };
    let tangent = |index: usize| match index {
        _ if (index == 0 || index == last) && points[0] == points[last] => (points[1] - points[last - 1]) / 2.0,
        0 => points[1] - points[0],
        _ if index == last => points[last] - points[last - 1],
        _ => (points[index + 1] - points[index - 1]) / 2.0,
    };
    let span = |index: usize| {
        let from = points[index];
        let to = points[index + 1];
        // A tangent longer than a short span would tie a loop in it.
        let [leaving, arriving] = [index, index + 1].map(|end| tangent(end).clamp_length_max(1.5 * from.distance(to)));
        let pieces = (2.0 * from.distance(to).sqrt()).ceil().clamp(1.0, 64.0);
        (0..pieces as u32).map(move |piece| {
            let t = f64::from(piece) / pieces;
            let rest = 1.0 - f64::from(piece) / pieces;
            from.lerp(to, t * t * (3.0 - 2.0 * t)) + (leaving * rest - arriving * t) * t * rest
        })
    };
    (0..last).flat_map(span).chain([points[last]]).collect()
}
