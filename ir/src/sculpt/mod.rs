//! Operations on a part's voxels. Every one yields a change: the cells that it empties, and those that it writes.
//!
//! A lattice shape is a classic one, defined in whole cells. A distance shape has real measures, and is sampled. A
//! skin is a mesh of triangles through some points.

mod blend;
mod change;
mod classic;
mod distance;
mod edit;
mod filter;
mod lattice;
mod operation;
mod patch;
mod path;
mod paving;
mod rows;
mod scatter;
mod sculptor;
mod skin;
mod spine;
mod stamp;
mod stroke;
mod tally;

pub(crate) use self::change::{Change, Provenance, Site};
pub(crate) use self::classic::CellMove;
pub use self::distance::{DistanceShape, Outline, OutlineFault};
pub use self::edit::{Edit, Rearrangement};
pub use self::filter::Filter;
pub use self::lattice::LatticeShape;
pub use self::operation::{Action, Operation};
pub use self::patch::Patch;
pub use self::path::SurfacePath;
pub use self::scatter::{Scatter, Spot};
pub(crate) use self::sculptor::{Sculptor, Usage};
pub use self::skin::{Loft, LoftFault, Profile, Section, Skin};
pub use self::stamp::Stamp;
pub use self::stroke::{Form, Mode, Stroke};
pub use self::tally::Tally;
