//! Takes the place of the GPU rasteriser in a build without wgpu, as a machine without an adapter would.

use crate::facet::Facet;

const CAUSE: &str = "this program was built without the `wgpu` feature";

pub(crate) struct Gpu {
    pub(crate) adapter_name: String,
}

impl Gpu {
    pub(crate) fn on_a_card() -> Option<Self> {
        None
    }

    pub(crate) fn new() -> Result<Self, String> {
        Err(CAUSE.into())
    }

    pub(crate) fn nearest_ids(&self, _: &[Facet], _: [usize; 2]) -> Result<Vec<u32>, String> {
        Err(CAUSE.into())
    }
}
