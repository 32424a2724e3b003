//! Released paths of items that have since been renamed. Nothing in this crate may use them.

#[doc(hidden)]
pub use crate::study::Posing as Motion;
