//! A shape's own coordinates, which a pattern can follow.

use glam::DVec3;

use crate::geometry::Cell;

/// Where the model's cells lie on one shape.
pub(crate) struct Chart<'a> {
    pub(crate) locate: Box<dyn Fn(Cell) -> Charted + 'a>,
    /// How far the shape goes on each of its axes.
    pub(crate) extent: DVec3,
    /// Whether it has only a way across, x, and a way along, y. A pattern's z is then along too.
    pub(crate) is_long: bool,
}

pub(crate) struct Charted {
    pub(crate) place: DVec3,
    /// How far across the next cell is. Where a shape narrows, that is more than 1.
    pub(crate) stride: f64,
}

impl From<DVec3> for Charted {
    fn from(place: DVec3) -> Self {
        Self { place, stride: 1.0 }
    }
}
