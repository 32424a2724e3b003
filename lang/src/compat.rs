//! Released items that the compiler itself no longer needs.

pub use crate::eval::statement::group::Group;
