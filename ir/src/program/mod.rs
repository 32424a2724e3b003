//! The builder, the program that it checks, and the model that the program compiles to.

mod alive;
mod allowance;
mod builder;
mod humanoid;
mod lattice;
mod model;
mod unfold;

pub use self::alive::Cost;
pub(crate) use self::allowance::Allowances;
pub use self::allowance::{Allowance, Declared};
pub(crate) use self::builder::Clash;
pub use self::builder::{Builder, Graft, Layering, Scion, Snapshot};
pub use self::humanoid::HumanParts;
pub(crate) use self::lattice::{Aligned, Lattice};
pub use self::model::{Model, Program};
