//! The space that a model is sculpted in.

use super::color::Background;
use super::{Fineness, SPACE};
use crate::base::{Code, Diagnostic, limits};
use crate::geometry::{Bounds, Cell};

/// The space that a model is sculpted in. With neither `at` nor `size`, it keeps every cell.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Volume {
    /// Its lowest cell. With a `size`, the default is the origin.
    pub at: Option<Cell>,
    /// Cells along each axis; `None` to be as large as the contents.
    pub size: Option<Cell>,
    pub background: Background,
    pub voxels_per_metre: Option<f64>,
}

impl Volume {
    /// The scale of a model that states none.
    pub const USUAL_VOXELS_PER_METRE: f64 = 16.0;

    /// The side of a voxel in metres.
    pub fn voxel_size(&self) -> f64 {
        self.voxels_per_metre.unwrap_or(Self::USUAL_VOXELS_PER_METRE).recip()
    }

    /// Its box, if it has a size.
    pub fn declared(&self) -> Option<Bounds> {
        self.size.map(|size| Bounds::new(self.at.unwrap_or_default(), size))
    }

    /// The same space, counted in a part's own cells.
    pub(crate) fn refined(&self, fineness: Fineness) -> Self {
        let [at, size] = [self.at, self.size].map(|cell| cell.map(|cell| cell.map(|part| part * fineness.count())));
        Self { at, size, ..*self }
    }

    /// Its box when it holds voxels with these bounds.
    pub(crate) fn around(&self, contents: Option<Bounds>) -> Bounds {
        let corner = Bounds::new(self.at.unwrap_or_default(), [0; 3]);
        self.declared().unwrap_or(contents.map_or(corner, |contents| contents.union(corner)))
    }

    /// The cells that operations may write.
    pub(crate) fn clip(&self) -> Bounds {
        self.declared().or(self.at.map(|at| Bounds::new(at, [limits::EXTENT; 3]))).unwrap_or(SPACE)
    }

    /// Refuses a box that the volume would have to grow past the limit to hold.
    pub(crate) fn check_room_for(&self, reach: Bounds) -> Result<(), Diagnostic> {
        let kept = self.at.map_or(reach, |at| Bounds { min: [0, 1, 2].map(|i| reach.min[i].max(at[i])), ..reach });
        let is_too_wide = !kept.is_empty() && self.around(Some(kept)).size().iter().any(|&side| side > limits::EXTENT);
        if is_too_wide { Err(limits::too_wide()) } else { Ok(()) }
    }

    pub(crate) fn check(&self) -> Result<(), Diagnostic> {
        if self.at.into_iter().flatten().any(|place| place.unsigned_abs() > limits::VOLUME_PLACE as u64) {
            let limit = format!("{} cells from it on an axis", limits::grouped(limits::VOLUME_PLACE as u64));
            return Err(limits::exceeded("the volume is too far from the origin", limit));
        }
        self.size.map_or(Ok(()), Self::check_size)
    }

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
