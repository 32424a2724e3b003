//! Cells that are known in advance: from a file, or worked out from the whole body.

use std::sync::Arc;

use super::change::{Change, Site};
use crate::geometry::{Bounds, Transform};
use crate::voxel::{Exhausted, Grid};

#[derive(Clone, Debug, Default)]
pub struct Patch {
    /// The cells to empty first. Only a patch without a transform has any.
    pub(crate) cleared: Grid,
    pub(crate) written: Grid,
    /// If its voxels were taken from another part: that part's index, and how many operations it had then.
    pub(crate) source: Option<[usize; 2]>,
}

impl Patch {
    pub fn writing(written: Grid) -> Arc<Self> {
        Arc::new(Self { written, ..Self::default() })
    }

    pub(crate) fn placed_bounds(&self, transform: &Transform) -> Option<Bounds> {
        self.written.bounds().map(|bounds| transform.bounds(&bounds))
    }

    pub(crate) fn change(&self, site: &Site) -> Result<Change, Exhausted> {
        let mut change = Change::clearing(self.cleared.clone());
        super::edit::place(&self.written, site.transform.forward(), &mut change, site).map(|()| change)
    }
}

/// Patches are shared and never changed, so one is equal only to itself.
impl PartialEq for Patch {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}
