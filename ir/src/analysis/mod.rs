//! Questions about a finished model: which statement made a voxel, how its feet move, and what is wrong with it.

pub mod footfalls;
pub mod lint;
pub mod status;

mod contact;
mod lowest;
mod replay;
mod trace;

pub use self::lowest::lowest_points;
pub use self::replay::Replay;
pub use self::trace::Trace;
