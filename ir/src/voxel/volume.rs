//! The space that a model is sculpted in.

use super::color::Background;
use crate::base::{Code, Diagnostic, limits};
use crate::geometry::Cell;

/// The space that a model is sculpted in.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Volume {
    /// Cells along each axis; `None` to be as large as the contents.
    pub size: Option<Cell>,
    /// What lies behind the model in pictures.
    pub background: Background,
    /// The real-world scale, if there is one.
    pub voxels_per_metre: Option<f64>,
}

impl Volume {
    /// Refuses extents that are below 1 or past the limit.
    pub fn check_size(size: Cell) -> Result<(), Diagnostic> {
        if size.iter().any(|&extent| extent > limits::EXTENT) {
            let limit = format!("{} cells on an axis", limits::grouped(limits::EXTENT as u64));
            Err(limits::exceeded("the volume is too large", limit))
        } else if size.iter().any(|&extent| extent < 1) {
            Err(Code::OutOfRange.error("the volume needs at least 1 cell on each axis"))
        } else {
            Ok(())
        }
    }
}
