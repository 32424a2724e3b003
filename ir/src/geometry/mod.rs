//! Cells, boxes, transforms and noise.

mod noise;
mod space;
mod transform;

pub use self::noise::Seed;
pub use self::space::{Axis, Bounds, Cell, Up, point};
pub(crate) use self::space::{beside, cell_at};
pub use self::transform::Transform;
pub(crate) use self::transform::{CellMap, TOLERANCE, enclose, snap, turn};
