//! Numbers and places, as the lints' messages give them.

use crate::geometry::Cell;
use glam::DVec3;

pub(super) fn cell_text([x, y, z]: Cell) -> String {
    format!("({x}, {y}, {z})")
}

pub(super) fn point_text(point: DVec3) -> String {
    format!("({}, {}, {})", short(point.x), short(point.y), short(point.z))
}

/// A number to two decimal places at most.
pub(super) fn short(value: f64) -> f64 {
    (value * 100.0).round() / 100.0 + 0.0
}
