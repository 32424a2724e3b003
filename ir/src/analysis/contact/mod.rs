//! Which parts touch or overlap in a pose, and by how much.

mod solid;
mod sweep;

pub(crate) use self::solid::{Placing, Solid, Solids, cell_size};
pub(crate) use self::sweep::{Reach, near_pairs};
