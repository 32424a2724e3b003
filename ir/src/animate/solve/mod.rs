//! The solver behind gaits, pins, aims, levels and springs. It finds the joint values that meet some goals at one moment.

mod cause;
mod descent;
mod goal;
mod linkage;
mod sparse;

pub(crate) use self::cause::Cause;
pub(super) use self::descent::largest;
pub(super) use self::goal::{Goal, VOXELS_PER_RADIAN, underside};
pub(super) use self::linkage::{Bond, Linkage, Variable};
