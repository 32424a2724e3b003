//! The primitives that all distance shapes are made of.

use std::f64::consts::{PI, TAU};

use glam::{DVec2, DVec3, Vec2Swizzles, Vec3Swizzles};

use super::outline::Outline;
use crate::geometry::TOLERANCE;

/// Keeps a cell centre that lies on an upper face out of the shape, so that boxes tile and keep their size.
pub(super) const OPEN: f64 = 3.0 * TOLERANCE;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Primitive {
    /// What lies within a box and behind some planes, each a unit normal and its distance from the origin.
    Convex { extent: [DVec3; 2], planes: Vec<(DVec3, f64)> },
    /// An ellipsoid about the origin. Any planes make it faceted; they are for one octant, and are mirrored to the
    /// rest.
    Ball { radii: DVec3, planes: Vec<(DVec3, f64)> },
    /// The hull of two balls.
    Rod { ends: [DVec3; 2], radii: [f64; 2] },
    /// A torus about y.
    Ring { radius: f64, tube: f64 },
    /// An outline of (radius, y), turned about y. With `sides`, the radius reaches the corners.
    Turned { profile: Outline, sides: Option<u32> },
    /// An outline of (x, z), from y = 0 up.
    Extruded { outline: Outline, height: f64 },
}

impl Primitive {
    /// Negative inside. Its size is never more than the true distance to the surface, give or take a cell.
    pub(super) fn distance(&self, point: DVec3) -> f64 {
        let behind = |planes: &[(DVec3, f64)], point: DVec3, least: f64| {
            planes.iter().fold(least, |most, (normal, distance)| most.max(normal.dot(point) - distance))
        };
        match self {
            Self::Convex { extent: [low, high], planes } => {
                behind(planes, point, (low - point).max(point - high + OPEN).max_element())
            }
            Self::Ball { radii, planes } if planes.is_empty() => ((point / radii).length() - 1.0) * radii.min_element(),
            Self::Ball { planes, .. } => behind(planes, point.abs(), f64::NEG_INFINITY),
            Self::Rod { ends: [from, to], radii: [first, last] } => {
                let way = (to - from).normalize_or_zero();
                let length = from.distance(*to);
                let along = (point - from).dot(way);
                let slope = (last - first) / length.max(1e-9);
                // The nearest ball lies further towards the thick end, the further the point is from the axis.
                let lead = (point - from - way * along).length() * slope / (1.0 - slope * slope).max(1e-18).sqrt();
                let along = if slope.abs() >= 1.0 { length * slope } else { along + lead }.clamp(0.0, length);
                point.distance(from + way * along) - if length > 0.0 { first + slope * along } else { first.max(*last) }
            }
            Self::Ring { radius, tube } => DVec2::new(point.xz().length() - radius, point.y).length() - tube,
            Self::Turned { profile, sides } => {
                let (reach, squeeze) = sides.map_or((point.xz().length(), 1.0), |sides| {
                    let sector = TAU / f64::from(sides);
                    let inset = libm::cos(PI / f64::from(sides));
                    let side = (libm::atan2(point.x.abs(), point.z) / sector).round() * sector;
                    ((point.x.abs() * libm::sin(side) + point.z * libm::cos(side)) / inset, inset)
                });
                profile.distance(DVec2::new(reach, point.y + OPEN)) * squeeze
            }
            Self::Extruded { outline, height } => outline.distance(point.xz()).max(beyond_ends(point.y, *height)),
        }
    }

    /// Says whether each point of a small block is inside. A prism's outline is measured once for each column.
    pub(super) fn membership(&self) -> impl FnMut(DVec3) -> bool {
        const COLUMNS: usize = 16;
        let mut columns = [(DVec2::NAN, false); COLUMNS];
        let mut count = 0;
        move |point| {
            let Self::Extruded { outline, height } = self else { return self.distance(point) <= TOLERANCE };
            if beyond_ends(point.y, *height) > TOLERANCE {
                return false;
            }
            if let Some(&(_, is_inside)) = columns.iter().find(|(column, _)| *column == point.xz()) {
                return is_inside;
            }
            let is_inside = outline.holds(point.xz());
            columns[count % COLUMNS] = (point.xz(), is_inside);
            count += 1;
            is_inside
        }
    }

    pub(super) fn extent(&self) -> [DVec3; 2] {
        match self {
            Self::Convex { extent, .. } => *extent,
            Self::Ball { radii, .. } => [-*radii, *radii],
            Self::Rod { ends: [from, to], radii: [first, last] } => {
                [(from - first).min(to - last), (from + first).max(to + last)]
            }
            Self::Ring { radius, tube } => {
                [-1.0, 1.0].map(|sign| DVec3::new(radius + tube, *tube, radius + tube) * sign)
            }
            Self::Turned { profile, .. } => {
                let [low, high] = profile.extent();
                [DVec3::new(-high.x, low.y, -high.x), high.xyx()]
            }
            Self::Extruded { outline, height } => {
                let [low, high] = outline.extent();
                [DVec3::new(low.x, 0.0, low.y), DVec3::new(high.x, *height, high.y)]
            }
        }
    }

    /// Steps of work for one distance.
    pub(super) fn steps(&self) -> u64 {
        3 + match self {
            Self::Convex { planes, .. } | Self::Ball { planes, .. } => planes.len() as u64 / 3,
            Self::Turned { profile: outline, .. } | Self::Extruded { outline, .. } => 2 * outline.points().len() as u64,
            _ => 2,
        }
    }
}

/// How far a height is below or above a prism.
fn beyond_ends(y: f64, height: f64) -> f64 {
    (-y).max(y - height + OPEN)
}
