//! The old names of released items that have been renamed. Nothing in this crate may use them.

#[doc(hidden)]
pub use crate::study::Posing as Motion;
